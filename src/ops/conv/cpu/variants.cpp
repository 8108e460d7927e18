#include "ops/conv/cpu/variants.hpp"

#include <cmath>

#include "ops/conv/cpu/fft/solver.hpp"
#include "ops/conv/cpu/fft/tiling.hpp"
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
  return {.name = name, .estimate = tiling.seconds, .build = [spec, tiling] {
            return make_fft_solver(spec, tiling.tile);
          }};
}

tuner::Variant reweighting_fft(const Spec& spec, Size input) {
  const auto plain = [&](const volume::SpecPtr& part) {
    return std::vector{fft({part, &part->plane}, spec.output_size(input))};
  };
  return missing::cpu_variants(missing::as_volume(spec), input, plain).front();
}

}  // namespace

std::vector<tuner::Variant> cpu_variants(const SpecPtr& spec, Size input_size) {
  const Size output = spec->output_size(input_size);
  return {in_strips("cpu/direct", spec, Summing::taps, output), separable(spec, output),
          low_rank(spec, output), spec->reweights() ? reweighting_fft(*spec, input_size) : fft(spec, output)};
}

}  // namespace glconv::conv
