#include "ops/conv/missing/variants.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <deque>

#include <fmt/core.h>

#include "gl/store.hpp"
#include "ops/conv/cpu/costs.hpp"
#include "ops/conv/cpu/row_writer.hpp"
#include "ops/conv/missing/cpu/reweighter.hpp"

namespace glconv::conv::missing {
namespace {

struct Parts {
  tuner::Variant plain;
  tuner::Variant values;
  tuner::Variant flags;
  /// What the last takes for each pixel of the output.
  double flag_seconds;
};

/// Inf counts too, since a colour mode can make a NaN of it.
template <class T>
bool may_have_gaps(const Spec& spec, ImageView input) {
  if (std::isnan(spec.border.value)) return true;
  std::atomic<bool> found = false;
  parallel_rows(input.height() * input.depth(), input.row_bytes(), [&](int first, int end) {
    const std::ptrdiff_t count = std::ptrdiff_t{input.width()} * input.channels();
    const PixelLoops<T> scan = pixel_loops();
    std::vector<T> converted(input.type() == spec.arithmetic ? 0 : count);
    for (int row = first; row < end && !found.load(std::memory_order_relaxed); ++row) {
      const std::byte* from = input.plane(row / input.height()).row(row % input.height());
      if (!converted.empty()) cpu::converter<T>(input.type()).load(from, converted.data(), count);
      const T* values = converted.empty() ? reinterpret_cast<const T*>(from) : converted.data();
      if (scan.find_non_finite(values, count) < count) found = true;
    }
  });
  return found;
}

/// Sums the known values with a plain variant, and then divides by the known weights. Those are stamped, or
/// else a second sum.
template <class T>
class TwoSums final : public volume::Solver {
 public:
  TwoSums(volume::SpecPtr spec, const Parts& parts)
      : Solver(std::move(spec)),
        plain_(parts.plain.build()),
        values_(parts.values.build()),
        flags_(parts.flags.build()),
        flag_seconds_(parts.flag_seconds) {}

  std::string identity() const override {
    return fmt::format("{} by {}; {}; {}", to_string(plane().missing), plain_->identity(),
                       values_->identity(), flags_->identity());
  }

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    const ImageView input = inputs[0].host();
    const MutableView output = outputs[0].host();
    if (!may_have_gaps<T>(plane(), input)) return run_part(*plain_, *this, input, output);
    const MutableView sums = room_in(sums_, output.size());
    run_part(*values_, *this, input, sums);
    if (spec().taps.depth() == 1 && map_gaps(input, output.size())) return join_by_maps(input, sums, output);
    const MutableView weights = room_in(weights_, output.size());
    run_part(*flags_, *this, input, weights);
    parallel_rows(output.height() * output.depth(), sums.row_bytes(),
                  [&](int first, int end) { join(input, sums, weights, output, first, end); });
  }

 private:
  struct alignas(128) Band {
    explicit Band(const Spec& spec) : reader(spec), writer(spec) {}

    RowReader<T> reader;
    RowWriter<T> writer;
    typename Reweighter<T>::Worker worker;
    cpu::Buffer<T> row;
    int top = 0;
    int height = 0;
    double products = 0;
  };

  const Spec& plane() const { return spec().plane; }

  /// With whole batches around it.
  MutableView room_in(gl::Store& store, Size size) const {
    const Size batches{round_up(size.width, batch_pixels), round_up(size.height, batch_rows), size.depth};
    return store.shape(Storage::host, batches, {plane().arithmetic, row_lanes(plane())})
        .host()
        .region(Rect::all_of(size));
  }

  /// Returns whether the maps give the known weights sooner than a second sum.
  bool map_gaps(ImageView input, Size output) {
    if (!reweighter_) reweighter_.emplace(plane());
    const Size taps = plane().taps.size();
    const int wanted = std::clamp(output.height / (8 * taps.height), 1, 4) * thread_count();
    const int height = round_up(ceil_div(output.height, wanted), batch_rows);
    band_count_ = ceil_div(output.height, height);
    while (std::ssize(bands_) < band_count_) bands_.emplace_back(plane());
    parallel_for(band_count_, [&](int index) {
      Band& band = bands_[index];
      band.top = index * height;
      band.height = std::min(height, output.height - band.top);
      const int pixels = output.width + taps.width - 1;
      band.reader.open(input, pixels);
      band.row.reshape(1, std::ptrdiff_t{pixels} * row_lanes(plane()));
      reweighter_->start(band.worker, output.width);
      for (int y = 0; y < round_up(band.height, batch_rows) + taps.height - 1; ++y) {
        band.reader.read(-plane().origin.x, band.top + y - plane().origin.y, pixels, band.row.row());
        band.worker.gaps.take(band.row.row());
      }
      band.products = 0;
      for (int y = 0; y < band.height; y += batch_rows)
        band.products += reweighter_->products(band.worker, y);
    });
    double products = 0;
    for (int index = 0; index < band_count_; ++index) products += bands_[index].products;
    return products * Costs(plane(), output).product / std::min(band_count_, thread_count()) <
           flag_seconds_ * static_cast<double>(output.area());
  }

  void join_by_maps(ImageView input, MutableView sums, MutableView output) {
    const std::ptrdiff_t pitch = sums.strides().row / static_cast<std::ptrdiff_t>(sizeof(T));
    parallel_for(band_count_, [&](int index) {
      Band& band = bands_[index];
      band.writer.open(input, output, output.width());
      for (int y = 0; y < band.height; ++y) {
        T* const row = sums.template row<T>(band.top + y);
        if (y % batch_rows == 0) reweighter_->apply(band.worker, y, {row, pitch});
        band.writer.write(0, band.top + y, output.width(), row);
      }
    });
  }

  void join(ImageView input, MutableView sums, ImageView weights, MutableView output, int first,
            int end) const {
    const Loops<T> loop = loops();
    const auto total = static_cast<T>(spec().taps.sum());
    const int width = output.width();
    const std::ptrdiff_t count = std::ptrdiff_t{width} * sums.channels();
    const bool keeps = plane().missing == Missing::keep;
    RowReader<T> reader(plane());
    RowWriter<T> writer(plane());
    std::vector<T> centres(keeps ? count : 0);
    const glm::ivec2 shift = plane().anchor - plane().origin;
    for (int row = first; row < end; ++row) {
      const int y = row % output.height();
      const int z = row / output.height();
      const int under = plane_under_anchor(*this, z, input.depth());
      reader.open(input.plane(std::max(under, 0)), width);
      writer.open(input.plane(std::max(under, 0)), output.plane(z), width);
      if (keeps) reader.read(shift.x, under < 0 ? -1 : y + shift.y, width, centres.data());
      T* const own = sums.plane(z).template row<T>(y);
      loop.reweight(own, weights.plane(z).template row<T>(y), keeps ? centres.data() : nullptr, total, count);
      writer.write(0, y, width, own);
    }
  }

  std::unique_ptr<tuner::Solver> plain_;
  std::unique_ptr<tuner::Solver> values_;
  std::unique_ptr<tuner::Solver> flags_;
  double flag_seconds_;
  gl::Store sums_;
  gl::Store weights_;
  /// Made by the first run that has gaps.
  std::optional<Reweighter<T>> reweighter_;
  std::deque<Band> bands_;
  int band_count_ = 0;
};

}  // namespace

std::vector<tuner::Variant> cpu_variants(const volume::SpecPtr& spec, Size input_size, PlainVariants plain) {
  const int lanes = row_lanes(spec->plane);
  const auto values = plain(sum_of(Summand::known_values, *spec, lanes));
  const auto flags = plain(sum_of(Summand::known_flags, *spec, lanes));
  std::vector<tuner::Variant> variants = plain(spreading(*spec));
  for (tuner::Variant& variant : variants) {
    if (std::isinf(variant.estimate)) continue;
    const tuner::Variant& of_flags = counterpart(flags, variant);
    const Parts parts{variant, counterpart(values, variant), of_flags,
                      of_flags.estimate / static_cast<double>(spec->output_size(input_size).volume())};
    variant.build = [spec, parts]() -> std::unique_ptr<tuner::Solver> {
      if (spec->plane.arithmetic == PixelType::f64) return std::make_unique<TwoSums<double>>(spec, parts);
      return std::make_unique<TwoSums<float>>(spec, parts);
    };
  }
  return variants;
}

}  // namespace glconv::conv::missing
