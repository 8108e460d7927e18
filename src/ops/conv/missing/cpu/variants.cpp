#include "ops/conv/missing/variants.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include <fmt/core.h>

#include "core/parallel.hpp"
#include "core/program.hpp"
#include "gl/store.hpp"
#include "ops/conv/cpu/row_writer.hpp"
#include "ops/conv/cpu/variants.hpp"
#include "ops/conv/missing/cpu/loops.hpp"
#include "ops/conv/volume/cpu/variants.hpp"

namespace glconv::conv::missing {
namespace {

std::vector<tuner::Variant> plain_variants(const volume::SpecPtr& spec, Size input_size) {
  if (spec->taps.depth() > 1) return volume::cpu_variants(spec, input_size);
  return conv::cpu_variants({spec, &spec->plane}, input_size);
}

template <class T>
class TwoSums final : public volume::Solver {
 public:
  TwoSums(volume::SpecPtr spec, const std::array<tuner::Variant, 3>& parts)
      : Solver(std::move(spec)),
        plain_(parts[0].build()),
        values_(parts[1].build()),
        flags_(parts[2].build()) {}

  std::string identity() const override {
    return fmt::format("{} by {}; {}; {}", to_string(spec().plane.missing), plain_->identity(),
                       values_->identity(), flags_->identity());
  }

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    const ImageView input = inputs[0].host();
    const MutableView output = outputs[0].host();
    if (!may_have_gaps(input)) return run_part(*plain_, *this, input, output);
    const Format format{spec().plane.arithmetic, row_lanes(spec().plane)};
    const MutableView sums = sums_.shape(Storage::host, output.size(), format).host();
    const MutableView weights = weights_.shape(Storage::host, output.size(), format).host();
    run_part(*values_, *this, input, sums);
    run_part(*flags_, *this, input, weights);
    parallel_rows(output.height() * output.depth(), sums.row_bytes(),
                  [&](int first, int end) { join(input, sums, weights, output, first, end); });
  }

 private:
  bool may_have_gaps(ImageView input) const {
    if (std::isnan(spec().plane.border.value)) return true;
    std::atomic<bool> found = false;
    parallel_rows(input.height() * input.depth(), input.row_bytes(), [&](int first, int end) {
      const std::ptrdiff_t count = std::ptrdiff_t{input.width()} * input.channels();
      const PixelLoops<T> scan = pixel_loops();
      std::vector<T> converted(input.type() == spec().plane.arithmetic ? 0 : count);
      for (int row = first; row < end && !found.load(std::memory_order_relaxed); ++row) {
        const std::byte* from = input.plane(row / input.height()).row(row % input.height());
        if (!converted.empty()) cpu::converter<T>(input.type()).load(from, converted.data(), count);
        const T* values = converted.empty() ? reinterpret_cast<const T*>(from) : converted.data();
        if (scan.find_non_finite(values, count) < count) found = true;
      }
    });
    return found;
  }

  void join(ImageView input, MutableView sums, ImageView weights, MutableView output, int first,
            int end) const {
    const Spec& plane = spec().plane;
    const Loops<T> loop = loops();
    const auto total = static_cast<T>(spec().taps.sum());
    const int width = output.width();
    const std::ptrdiff_t count = std::ptrdiff_t{width} * sums.channels();
    const bool keeps = plane.missing == Missing::keep;
    RowReader<T> reader(plane);
    RowWriter<T> writer(plane);
    std::vector<T> centres(keeps ? count : 0);
    const glm::ivec2 shift = plane.anchor - plane.origin;
    for (int row = first; row < end; ++row) {
      const int y = row % output.height();
      const int z = row / output.height();
      const int under =
          program::bordered(z + first_plane() + spec().anchor_plane, input.depth(), plane.border.mode);
      reader.open(input.plane(std::max(under, 0)), width);
      writer.open(input.plane(std::max(under, 0)), output.plane(z), width);
      if (keeps) reader.read(shift.x, under < 0 ? -1 : y + shift.y, width, centres.data());
      T* const own = sums.plane(z).template row<T>(y);
      loop.reweight(own, weights.plane(z).template row<T>(y), keeps ? centres.data() : nullptr, total, own,
                    count);
      writer.write(0, y, width, own);
    }
  }

  std::unique_ptr<tuner::Solver> plain_;
  std::unique_ptr<tuner::Solver> values_;
  std::unique_ptr<tuner::Solver> flags_;
  gl::Store sums_;
  gl::Store weights_;
};

}  // namespace

std::vector<tuner::Variant> cpu_variants(const volume::SpecPtr& spec, Size input_size) {
  const int lanes = row_lanes(spec->plane);
  const auto values = plain_variants(sum_of(Summand::known_values, *spec, lanes), input_size);
  const auto flags = plain_variants(sum_of(Summand::known_flags, *spec, lanes), input_size);
  std::vector<tuner::Variant> variants = plain_variants(spreading(*spec), input_size);
  for (tuner::Variant& variant : variants) {
    if (std::isinf(variant.estimate)) continue;
    const std::array parts{variant, counterpart(values, variant), counterpart(flags, variant)};
    variant.build = [spec, parts]() -> std::unique_ptr<tuner::Solver> {
      if (spec->plane.arithmetic == PixelType::f64) return std::make_unique<TwoSums<double>>(spec, parts);
      return std::make_unique<TwoSums<float>>(spec, parts);
    };
  }
  return variants;
}

}  // namespace glconv::conv::missing
