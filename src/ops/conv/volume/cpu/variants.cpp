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

}  // namespace glconv::conv::volume
