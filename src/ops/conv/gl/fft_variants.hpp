#pragma once

#include "gl/context.hpp"
#include "ops/conv/gl/fft_shape.hpp"
#include "tune/solver.hpp"

namespace glconv::conv {

/// Appends compute/fft-tile and compute/fft-passes, and for float32 sums compute/fft-fine, which transforms
/// in float64.
void add_fft_variants(std::vector<tuner::Variant>& variants, gl::Context& context, const SpecPtr& spec,
                      Size input_size);

/// One of those that have three passes, for taps of several planes. The input has as many as one run makes.
tuner::Variant fft_volume_variant(gl::Context& context, const SpecPtr& spec, FftShape shape, Size input_size);

struct FftChoice {
  FftShape shape;
  /// Infinite if no shape applies.
  double seconds = std::numeric_limits<double>::infinity();
  double build_seconds = 0;
};

/// Of the shapes that take three passes.
FftChoice fastest_fft_passes(gl::Context& context, const Spec& spec, Size input_size);

}  // namespace glconv::conv
