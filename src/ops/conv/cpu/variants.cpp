#include "ops/conv/cpu/variants.hpp"

#include <cmath>

#include "ops/conv/cpu/box/solver.hpp"
#include "ops/conv/cpu/fft/solver.hpp"
#include "ops/conv/cpu/fft/tiling.hpp"
#include "ops/conv/cpu/folding.hpp"
#include "ops/conv/cpu/integer/solver.hpp"
#include "ops/conv/cpu/stencil/solver.hpp"
#include "ops/conv/cpu/strips.hpp"
#include "ops/conv/error_budget.hpp"
#include "ops/conv/missing/variants.hpp"

namespace glconv::conv {
namespace {

tuner::Variant in_strips(const char* name, const SpecPtr& spec, Summing summing, Size output) {
  return {.name = name, .estimate = lay_out_strips(*spec, summing, output).seconds, .build = [spec, summing] {
            return make_strip_solver(spec, summing);
          }};
}

tuner::Variant separable(const SpecPtr& spec, Size output) {
  constexpr const char* name = "cpu/separable";
  if (spec->terms.size() != 1)
    return tuner::unsupported(name, Storage::host, "the kernel is not an outer product");
  return in_strips(name, spec, Summing::terms, output);
}

tuner::Variant low_rank(const SpecPtr& spec, Size output) {
  constexpr const char* name = "cpu/low-rank";
  if (spec->terms.size() == 1)
    return tuner::unsupported(name, Storage::host, "the kernel is a single outer product");
  if (spec->terms.empty())
    return tuner::unsupported(name, Storage::host, "the kernel is not a sum of a few outer products");
  return in_strips(name, spec, Summing::terms, output);
}

tuner::Variant fft(const SpecPtr& spec, Size output) {
  constexpr const char* name = "cpu/fft";
  // No transform can take such weights, so all of every tile would be patched.
  if (!spectrum_fits(*spec)) return in_strips(name, spec, cheapest_summing(*spec, output), output);
  const Tiling tiling = choose_tiling(*spec, output);
  if (std::isinf(tiling.seconds))
    return tuner::unsupported(name, Storage::host, "a tile for this kernel would take too much memory");
  return {.name = name,
          .estimate = tiling.seconds,
          .build_estimate = 4 * transform_seconds(*spec, Costs(*spec, output), tiling.tile) +
                            30e-9 * static_cast<double>(spec->taps.size().area()) + 30e-6,
          .build = [spec, tiling] { return make_fft_solver(spec, tiling.tile); }};
}

tuner::Variant reweighting_fft(const Spec& spec, Size input) {
  const auto plain = [&](const volume::SpecPtr& part) {
    return std::vector{fft({part, &part->plane}, spec.output_size(input))};
  };
  return missing::cpu_variants(missing::as_volume(spec), input, plain).front();
}

tuner::Variant or_left_out(const char* name, std::optional<tuner::Variant> variant, const char* reason) {
  if (variant) return *std::move(variant);
  tuner::Variant refused = tuner::unsupported(name, Storage::host, reason);
  refused.concerns_problem = false;
  return refused;
}

tuner::Variant any_fft(const SpecPtr& spec, Size input) {
  return spec->reweights() ? reweighting_fft(*spec, input) : fft(spec, folded_size(*spec, input));
}

}  // namespace

std::vector<tuner::Variant> cpu_variants(const SpecPtr& spec, Size input_size) {
  const Size output = folded_size(*spec, input_size);
  return {in_strips("cpu/direct", spec, Summing::taps, output),
          separable(spec, output),
          low_rank(spec, output),
          or_left_out("cpu/box", box_variant(spec, input_size), "the weights are not all equal"),
          or_left_out("cpu/integer", integer_variant(spec, input_size), "the sums are not exact in 16 bits"),
          or_left_out("cpu/stencil", stencil_variant(spec, input_size),
                      "there are too many weights, or the values need converting"),
          any_fft(spec, input_size)};
}

std::vector<tuner::Variant> likely_cpu_variants(const SpecPtr& spec, Size input_size) {
  // No transform is set up in less, or does better than so many products a pixel.
  constexpr double quickest_fft = 40e-6;
  constexpr int fewest_products = 80;
  const Size output = folded_size(*spec, input_size);
  const Size taps = spec->taps.size();
  const bool is_dense = spec->terms.empty() || cheapest_summing(*spec, output) == Summing::taps;
  std::vector<tuner::Variant> variants;
  variants.reserve(4);
  variants.push_back(is_dense                  ? in_strips("cpu/direct", spec, Summing::taps, output)
                     : spec->terms.size() == 1 ? separable(spec, output)
                                               : low_rank(spec, output));
  const std::int64_t products = is_dense ? taps.area() : std::ssize(spec->terms) * (taps.width + taps.height);
  if (variants.front().estimate > quickest_fft && products > fewest_products)
    variants.push_back(any_fft(spec, input_size));
  for (const auto special : {box_variant, integer_variant, stencil_variant}) {
    if (std::optional<tuner::Variant> variant = special(spec, input_size))
      variants.push_back(*std::move(variant));
  }
  return variants;
}

}  // namespace glconv::conv
