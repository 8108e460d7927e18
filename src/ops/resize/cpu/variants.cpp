#include "ops/resize/cpu/variants.hpp"

#include <cmath>

#include <fmt/core.h>

#include "core/parallel.hpp"
#include "cpu/targets.hpp"
#include "ops/resize/cpu/resampler.hpp"
#include "ops/resize/taps.hpp"

namespace glconv::resize {
namespace {

class CpuSolver final : public Solver {
 public:
  CpuSolver(const Spec& spec, int strip_values)
      : Solver(spec),
        nearest_(make_nearest(spec)),
        halves_(make_halves(spec)),
        strips_(make_strips(spec, strip_values)) {}

  std::string identity() const override {
    return fmt::format("resize of {} to {} by {} {} on {}", to_string(spec().input), to_string(spec().output),
                       to_string(spec().method), spec().antialias, cpu::target().name);
  }

 private:
  void prepare(const Place& place) override {
    const bool halves =
        halves_ && place.output == halved(place.input) && (place.input.width | place.input.height) % 2 == 0;
    chosen_ = (copies(spec(), place) ? nearest_ : halves ? halves_ : strips_).get();
    chosen_->prepare(place);
  }
  void resample(const Surface& input, const Surface& output) override {
    chosen_->run(input.host(), output.host());
  }

  std::unique_ptr<Resampler> nearest_;
  std::unique_ptr<Resampler> halves_;
  std::unique_ptr<Resampler> strips_;
  Resampler* chosen_ = nullptr;
};

double seconds(const Spec& spec, const Place& place) {
  constexpr double bytes_per_second = 3e10;
  constexpr double vector_taps_per_second = 2e9;
  const auto [input, output, input_window, output_window] = place;
  const double bytes = static_cast<double>(input.area() * spec.input.pixel_bytes() +
                                           output.area() * spec.input.with(spec.output).pixel_bytes());
  const double taps = (down(spec, place).axis.most_taps() + 2.0) * output.height *
                          (goes_down_first(place) ? input : output).width +
                      (across(spec, place).axis.most_taps() + 2.0) * std::min(input.height, output.height) *
                          std::max(input.width, output.width);
  const double vectors = taps * spec.input.channels * static_cast<double>(size_of(arithmetic(spec))) /
                         (4.0 * cpu::target().float_lanes);
  return 1e-6 +
         std::hypot(bytes / bytes_per_second, copies(spec, place) ? 0 : vectors / vector_taps_per_second) /
             thread_count();
}

}  // namespace

std::vector<tuner::Variant> cpu_variants(const Spec& spec, const Place& place) {
  const auto variant = [&](std::string name, int strip_values, double factor) {
    return tuner::Variant{
        .name = std::move(name), .estimate = factor * seconds(spec, place), .build = [spec, strip_values] {
          return std::make_unique<CpuSolver>(spec, strip_values);
        }};
  };
  if (spec.method == Method::nearest) return {variant("cpu/nearest", 1, 1)};
  // A ring of filtered rows should fit the first-level cache. Without one, long rows stream better.
  const double best = goes_down_first(place) ? 8192 : 2048;
  std::vector<tuner::Variant> variants;
  for (const int values : {1024, 2048, 8192})
    variants.push_back(
        variant(fmt::format("cpu/strips:{}", values), values, 1 + 0.05 * std::abs(std::log2(values / best))));
  return variants;
}

}  // namespace glconv::resize
