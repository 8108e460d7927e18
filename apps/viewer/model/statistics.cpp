#include "viewer/model/statistics.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

namespace glconv::viewer {
namespace {

template <class Stored>
void widen(const std::byte* from, std::ptrdiff_t stride, std::vector<double>& to) {
  for (double& value : to) {
    Stored stored;
    std::memcpy(&stored, from, sizeof stored);
    value = stored;
    from += stride;
  }
}

/// Reads one channel of one row at a time, as doubles.
class Rows {
 public:
  explicit Rows(ImageView image) : image_(image), values_(image.width()) {}

  const std::vector<double>& read(int y, int channel) {
    const std::byte* start = image_.address(0, y, channel);
    const std::ptrdiff_t stride = image_.strides().pixel;
    switch (image_.type()) {
      case PixelType::u8: widen<std::uint8_t>(start, stride, values_); break;
      case PixelType::u16: widen<std::uint16_t>(start, stride, values_); break;
      case PixelType::f32: widen<float>(start, stride, values_); break;
      case PixelType::f64: widen<double>(start, stride, values_); break;
      default:
        for (int x = 0; x < image_.width(); ++x) values_[x] = image_.at(x, y, channel);
    }
    return values_;
  }

 private:
  ImageView image_;
  std::vector<double> values_;
};

Summary including(Summary summary, const std::vector<double>& values) {
  for (const double value : values) {
    if (!std::isfinite(value)) {
      ++summary.non_finite;
      continue;
    }
    summary.min = std::min(summary.min, value);
    summary.max = std::max(summary.max, value);
    summary.sum += value;
    ++summary.finite;
  }
  return summary;
}

Summary without_counts(const Summary& summary) {
  return {.dark = summary.dark, .bright = summary.bright, .negative_share = summary.negative_share};
}

void count_colors(Statistics& statistics) {
  Summary& all = statistics.colors = without_counts(statistics.colors);
  for (const Summary& one : std::span(statistics.channels).first(statistics.format.color_channels())) {
    all.min = std::min(all.min, one.min);
    all.max = std::max(all.max, one.max);
    all.sum += one.sum;
    all.finite += one.finite;
    all.non_finite += one.non_finite;
  }
}

Summary shape_of(std::vector<double> values) {
  if (values.empty()) return {};
  double negative = 0;
  double total = 0;
  for (const double value : values) {
    negative += std::max(-value, 0.0);
    total += std::abs(value);
  }
  const auto tail = static_cast<std::ptrdiff_t>(values.size() / 200);
  const auto ranked = [&](std::ptrdiff_t rank) {
    std::ranges::nth_element(values, values.begin() + rank);
    return values[rank];
  };
  return {.dark = ranked(tail),
          .bright = ranked(std::ssize(values) - 1 - tail),
          .negative_share = total > 0 ? negative / total : 0};
}

/// One pixel out of each of so many equal runs, at a place that no pattern in the image can keep step with.
Image sample_of(ImageView image, int count) {
  Image sample = Image::uninitialized({count, 1}, image.format());
  const double run = static_cast<double>(image.size().area()) / count;
  const std::size_t bytes = image.format().pixel_bytes();
  std::byte* to = sample.view().data();
  for (int i = 0; i < count; ++i, to += bytes) {
    const double jitter = (static_cast<std::uint32_t>(i) * 0x9E3779B9U >> 8) / double{1 << 24};
    const auto pixel = static_cast<std::int64_t>((i + jitter) * run);
    std::memcpy(to, image.address(pixel % image.width(), pixel / image.width()), bytes);
  }
  return sample;
}

int floor_half(int value) { return value >> 1; }

}  // namespace

Statistics estimate(ImageView image) {
  constexpr int most_values = 1 << 15;
  if (!image.has_packed_rows()) return estimate(Image(image));
  const int count =
      std::min<std::int64_t>(image.size().area(), std::max(most_values / image.channels(), 4096));
  const Image sample = sample_of(image, count);
  Statistics found{.format = image.format(), .is_exact = count == image.size().area()};
  Rows rows(sample);
  std::vector<double> colors;
  for (int c = 0; c < image.channels(); ++c) {
    const std::vector<double>& values = rows.read(0, c);
    std::vector<double>& finite = found.samples.emplace_back(values);
    std::erase_if(finite, [](double value) { return !std::isfinite(value); });
    found.channels.push_back(including(shape_of(finite), values));
    if (c < found.format.color_channels()) colors.insert(colors.end(), finite.begin(), finite.end());
  }
  found.colors = found.format.color_channels() == 1 ? found.channels[0] : shape_of(std::move(colors));
  count_colors(found);
  return found;
}

Statistics made_exact(Statistics estimated, ImageView image) {
  if (std::exchange(estimated.is_exact, true)) return estimated;
  std::ranges::transform(estimated.channels, estimated.channels.begin(), without_counts);
  Rows rows(image);
  for (int y = 0; y < image.height(); ++y) {
    for (int c = 0; c < image.channels(); ++c)
      estimated.channels[c] = including(estimated.channels[c], rows.read(y, c));
  }
  count_colors(estimated);
  return estimated;
}

Histogram histogram_of(const Statistics& statistics, int channel, double low, double high) {
  constexpr int most_bins = 128;
  Histogram histogram{low, high / most_bins - low / most_bins, std::vector<int>(most_bins)};
  if (is_integer(statistics.format.type)) {
    // Bins that held unequal numbers of levels would look like a comb.
    const double levels = std::floor(high) - std::ceil(low) + 1;
    const double width = std::max(std::ceil(levels / most_bins), 1.0);
    histogram = {std::ceil(low) - 0.5, width, std::vector<int>(static_cast<int>(std::ceil(levels / width)))};
  }
  const auto bins = static_cast<double>(histogram.counts.size());
  for (const double value : statistics.samples.at(channel)) {
    const double place = (value - histogram.low) / histogram.bin_width;
    if (place >= 0 && place <= bins && bins > 0)
      ++histogram.counts[static_cast<int>(std::min(place, bins - 1))];
  }
  return histogram;
}

std::vector<double> profile(ImageView image, glm::ivec2 from, glm::ivec2 to, std::optional<int> channel) {
  const int steps = std::max({std::abs(to.x - from.x), std::abs(to.y - from.y), 1});
  const bool is_one = channel.value_or(image.channels()) < image.channels();
  const int first = is_one ? channel.value_or(0) : 0;
  const int count = is_one ? 1 : image.format().color_channels();
  std::vector<double> values(steps + 1, NAN);
  for (int i = 0; i <= steps; ++i) {
    const auto x = static_cast<int>(std::lround(std::lerp(1.0 * from.x, to.x, 1.0 * i / steps)));
    const auto y = static_cast<int>(std::lround(std::lerp(1.0 * from.y, to.y, 1.0 * i / steps)));
    if (x < 0 || y < 0 || x >= image.width() || y >= image.height()) continue;
    values[i] = 0;
    for (int c = 0; c < count; ++c) values[i] += image.at(x, y, first + c) / count;
  }
  return values;
}

glm::ivec2 result_origin(Size original, Size result) {
  return {floor_half(original.width - result.width), floor_half(original.height - result.height)};
}

Image subtract_original(ImageView result, ImageView original) {
  Image difference = Image::uninitialized(result.size(), result.format().with(PixelType::f64));
  const glm::ivec2 origin = result_origin(original.size(), result.size());
  const int first = std::max(0, -origin.x);
  const int end = std::min(result.width(), original.width() - origin.x);
  const std::ptrdiff_t stride = result.channels();
  Rows minuends(result);
  Rows subtrahends(original);
  for (int y = 0; y < result.height(); ++y) {
    for (int c = 0; c < result.channels(); ++c) {
      double* out = difference.view().row<double>(y) + c;
      const auto& minuend = minuends.read(y, c);
      for (int x = 0; x < result.width(); ++x) out[x * stride] = minuend[x];
      if (y + origin.y < 0 || y + origin.y >= original.height()) continue;
      const auto& subtrahend = subtrahends.read(y + origin.y, c);
      for (int x = first; x < end; ++x) out[x * stride] -= subtrahend[x + origin.x];
    }
  }
  return difference;
}

Discrepancy compare(ImageView result, ImageView reference) {
  Discrepancy found{Image::uninitialized(result.size(), result.format().with(PixelType::f32))};
  const std::ptrdiff_t stride = result.channels();
  Rows results(result);
  Rows references(reference);
  for (int y = 0; y < result.height(); ++y) {
    for (int c = 0; c < result.channels(); ++c) {
      const auto& got = results.read(y, c);
      const auto& wanted = references.read(y, c);
      float* out = found.error.view().row<float>(y) + c;
      for (int x = 0; x < result.width(); ++x) {
        const bool same = got[x] == wanted[x] || (std::isnan(got[x]) && std::isnan(wanted[x]));
        const double error = same ? 0 : got[x] - wanted[x];
        out[x * stride] = static_cast<float>(error);
        const double size = std::isnan(error) ? INFINITY : std::abs(error);
        if (size <= found.worst_error) continue;
        found.worst_error = size;
        found.worst_pixel = {x, y};
      }
    }
  }
  return found;
}

}  // namespace glconv::viewer
