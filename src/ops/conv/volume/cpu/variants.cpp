#include "ops/conv/volume/cpu/variants.hpp"

#include "ops/conv/volume/cpu/fft/solver.hpp"
#include "ops/conv/volume/cpu/marching.hpp"

namespace glconv::conv::volume {

std::vector<tuner::Variant> cpu_variants(const SpecPtr& spec, Size input_size) {
  const Size output = spec->output_size(input_size);
  return {marching_variant("cpu/direct", spec, Summing::taps, output),
          spec->factors
              ? marching_variant("cpu/separable", spec, Summing::terms, output)
              : tuner::unsupported("cpu/separable", Storage::host, "the kernel is not an outer product"),
          fft_variant(spec, output)};
}

std::vector<tuner::Variant> likely_cpu_variants(const SpecPtr& spec, Size input_size) {
  // No transform is set up in less, or does better than so many products a pixel.
  constexpr double quickest_fft = 100e-6;
  constexpr int fewest_products = 125;
  const Size output = spec->output_size(input_size);
  const Size taps = spec->taps.size();
  std::vector variants{spec->factors ? marching_variant("cpu/separable", spec, Summing::terms, output)
                                     : marching_variant("cpu/direct", spec, Summing::taps, output)};
  const std::int64_t products = spec->factors ? taps.width + taps.height + taps.depth : taps.volume();
  if (variants.front().estimate > quickest_fft && products > fewest_products)
    variants.push_back(fft_variant(spec, output));
  return variants;
}

}  // namespace glconv::conv::volume
