#include "reference/conv.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/color_mode.hpp"
#include "core/fail.hpp"
#include "core/missing.hpp"
#include "core/numbers.hpp"
#include "core/parallel.hpp"

namespace glconv::reference {
namespace {

/// Neumaier's compensated sum.
class CarefulSum {
 public:
  void add(double term) {
    const double next = sum_ + term;
    lost_ += std::abs(sum_) >= std::abs(term) ? (sum_ - next) + term : (term - next) + sum_;
    sum_ = next;
  }
  double value() const { return std::isfinite(sum_) ? sum_ + lost_ : sum_; }

 private:
  double sum_ = 0;
  double lost_ = 0;
};

Image evaluate(const Convolution& convolution, Format format) {
  Image result(convolution.size(), format.with(PixelType::f64));
  parallel_for(result.height() * result.depth(), [&](int row) {
    const int y = row % result.height();
    const int z = row / result.height();
    for (int x = 0; x < result.width(); ++x) {
      const std::vector<Answer> pixel = convolution.at(x, y, z);
      for (int channel = 0; channel < format.channels; ++channel)
        result.set(x, y, z, channel, pixel[channel].value);
    }
  });
  return result;
}

}  // namespace

Convolution::Convolution(ImageView image, const Kernel& kernel, const ConvOptions& options,
                         PixelType arithmetic, std::optional<double> least_magnitude)
    : image_(image),
      kernel_(options.correlate ? kernel.flipped() : kernel),
      options_(options),
      rule_(accuracy_rule(arithmetic)),
      roundoff_(2 * (arithmetic == PixelType::f64 ? DBL_EPSILON : FLT_EPSILON)),
      least_magnitude_(least_magnitude) {
  if (options.normalize) kernel_ = kernel_.normalized();
  options_.color = resolve_color_mode(options.color, image.format(), kernel_);
  options_.missing = resolve_missing(options.missing, kernel_);
  total_weight_ = kernel_.abs_sum();

  const glm::ivec3 last(kernel.width() - 1, kernel.height() - 1, kernel.depth() - 1);
  anchor_ = (last + 1) / 2;
  const auto turned = [&](int place, int end) { return options.correlate ? end - place : place; };
  if (options.anchor)
    anchor_ = {turned(options.anchor->x, last.x), turned(options.anchor->y, last.y), anchor_.z};
  if (options.anchor_plane) anchor_.z = turned(*options.anchor_plane, last.z);
  size_ = image.size();
  if (options.shape == Shape::same) start_ = anchor_;
  if (options.shape == Shape::full)
    size_ = {size_.width + last.x, size_.height + last.y, size_.depth + last.z};
  if (options.shape == Shape::valid) {
    size_ = {size_.width - last.x, size_.height - last.y, size_.depth - last.z};
    start_ = last;
  }
  if (size_.empty() || image.size().empty()) fail("the result is empty");
}

int Convolution::inside(int index, int length) const {
  if (index >= 0 && index < length) return index;
  switch (options_.border.mode) {
    case BorderMode::constant: return -1;
    case BorderMode::replicate: return index < 0 ? 0 : length - 1;
    case BorderMode::wrap: return floor_mod(index, length);
    case BorderMode::symmetric:
      index = floor_mod(index, 2 * length);
      return index < length ? index : 2 * length - 1 - index;
    case BorderMode::reflect101: break;
  }
  if (length == 1) return 0;
  index = floor_mod(index, 2 * length - 2);
  return index < length ? index : 2 * length - 2 - index;
}

double Convolution::input(glm::ivec3 place, int channel) const {
  if (place.x < 0 || place.y < 0 || place.z < 0) return options_.border.value;
  return image_.plane(place.z).at(place.x, place.y, channel);
}

Convolution::Source Convolution::source(glm::ivec3 place, int channel) const {
  const int alpha = image_.format().color_channels();
  const ColorMode mode = channel == alpha ? ColorMode::each : options_.color;
  if (mode == ColorMode::luma) {
    const double red = 0.3 * input(place, 0);
    const double green = 0.59 * input(place, 1);
    const double blue = 0.11 * input(place, 2);
    return {red + green + blue, std::abs(red) + std::abs(green) + std::abs(blue)};
  }
  double value = input(place, mode == ColorMode::first ? 0 : channel);
  if (mode == ColorMode::weighted) value *= input(place, alpha);
  return {value, std::abs(value)};
}

bool Convolution::is_missing(glm::ivec3 place, int channel) const {
  if (options_.color != ColorMode::weighted) return std::isnan(source(place, channel).value);
  for (int any = 0; any < image_.channels(); ++any) {
    if (std::isnan(source(place, any).value)) return true;
  }
  return false;
}

glm::ivec3 Convolution::centre(glm::ivec3 pixel) const {
  const glm::ivec3 place = pixel + start_ - anchor_;
  return {inside(place.x, image_.width()), inside(place.y, image_.height()), inside(place.z, image_.depth())};
}

template <class Term>
Answer Convolution::sum_of(glm::ivec3 pixel, bool may_be_exact, double least, const Term& term) const {
  // Factors of the kernel may meet a value before the rest of its weight does.
  const double smallest_product = rule_.smallest_normal * std::max(1.0, 2 * total_weight_);
  CarefulSum total;
  double peak = 0;
  double magnitudes = 0;
  double underflow = 0;
  bool non_negative = true;
  bool whole = may_be_exact;
  for (int line = 0; line < kernel_.height() * kernel_.depth(); ++line) {
    const int j = line % kernel_.height();
    const int k = line / kernel_.height();
    const int row = inside(pixel.y + start_.y - j, image_.height());
    const int plane = inside(pixel.z + start_.z - k, image_.depth());
    for (int i = 0; i < kernel_.width(); ++i) {
      const double weight = kernel_.at(i, j, k);
      if (weight == 0) continue;
      non_negative = non_negative && weight > 0;
      whole = whole && weight == std::rint(weight);
      const std::optional<Source> taken = term({inside(pixel.x + start_.x - i, image_.width()), row, plane});
      if (!taken) continue;
      const auto [value, magnitude] = *taken;
      const double product = std::abs(weight) * std::max(magnitude, least);
      whole = whole && value == std::rint(value);
      // What lies below the normal range may count as zero, or as itself.
      if (std::abs(weight) < rule_.smallest_normal) {
        if (std::isfinite(product)) underflow += 2 * product;
        continue;
      }
      if (product < smallest_product || magnitude < rule_.smallest_normal) underflow += product;
      total.add(weight * value);
      peak = std::max({peak, magnitude, least});
      magnitudes += product;
    }
  }
  if (whole && magnitudes < rule_.exact_below) return {total.value(), 0};
  const double by_peak = rule_.of_peak * total_weight_ * peak;
  return {total.value(), (non_negative ? std::min(by_peak, rule_.of_sum * magnitudes) : by_peak) + underflow};
}

Answer Convolution::sum(glm::ivec3 pixel, int channel) const {
  const bool reweights = options_.missing != Missing::spread;
  if (options_.missing == Missing::keep && is_missing(centre(pixel), channel)) return {NAN};
  const bool may_be_exact = !least_magnitude_ && options_.color != ColorMode::luma;
  const Answer known = sum_of(pixel, may_be_exact, least_magnitude_.value_or(0), [&](glm::ivec3 place) {
    return reweights && is_missing(place, channel) ? std::nullopt : std::optional(source(place, channel));
  });
  if (!reweights) return known;
  const Answer weight = sum_of(pixel, total_weight_ < rule_.exact_below, 0, [&](glm::ivec3 place) {
    return is_missing(place, channel) ? std::nullopt : std::optional(Source{1, 1});
  });
  // Weights below the normal range may count or not.
  if (weight.value < 2 * weight.tolerance) return {known.value / weight.value * total_weight_, 0, true};
  if (weight.value == 0) return {NAN};
  if (weight.value == total_weight_ && weight.tolerance == 0) return known;
  const Answer mean = unweighted(known, weight);
  return {mean.value * total_weight_,
          (mean.tolerance + 2 * roundoff_ * std::abs(mean.value)) * total_weight_};
}

Answer Convolution::scaled(Answer sum) const {
  if (options_.scale == 1 && options_.offset == 0) return sum;
  const double product = options_.scale * sum.value;
  return {
      product + options_.offset,
      std::abs(options_.scale) * sum.tolerance + roundoff_ * (std::abs(product) + std::abs(options_.offset)),
      sum.is_open};
}

std::vector<Answer> Convolution::at(int x, int y, int z) const {
  const bool each = options_.color == ColorMode::each;
  const bool weighted = options_.color == ColorMode::weighted;
  const int colors = each ? image_.channels() : image_.format().color_channels();
  std::vector<Answer> pixel(image_.channels());
  if (weighted) {
    pixel.back() = sum({x, y, z}, colors);
  } else if (colors < image_.channels()) {
    pixel.back().value = input(centre({x, y, z}), colors);
  }
  for (int channel = 0; channel < colors; ++channel) {
    Answer color = sum({x, y, z}, channel);
    if (weighted) {
      const Answer alpha = pixel.back();
      color = unweighted(color, alpha);
      color.is_open = alpha.is_open;
      color.tolerance += roundoff_ * std::abs(color.value);
      // Dividing by an alpha that cancels to within its tolerance can give anything.
      if (std::abs(alpha.value) < 2 * alpha.tolerance) color.tolerance = INFINITY;
    }
    pixel[channel] = scaled(color);
  }
  return pixel;
}

Image convolve(ImageView image, const Kernel& kernel, const ConvOptions& options) {
  return evaluate(Convolution(image, kernel, options, PixelType::f64), image.format());
}

Image conv2(ImageView image, const Kernel& kernel, Shape shape) {
  return reference::convolve(image, kernel,
                             {.border = Border::zero(), .shape = shape, .color = ColorMode::each});
}

}  // namespace glconv::reference
