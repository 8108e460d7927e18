#pragma once

#include "gl/context.hpp"
#include "ops/conv/spec.hpp"
#include "tune/solver.hpp"

namespace glconv::conv {

/// Appends compute/fft-tile and compute/fft-passes, and for float32 sums compute/fft-fine, which transforms
/// in float64.
void add_fft_variants(std::vector<tuner::Variant>& variants, gl::Context& context, const SpecPtr& spec,
                      Size input_size);

}  // namespace glconv::conv
