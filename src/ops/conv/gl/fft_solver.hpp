#pragma once

#include "gl/context.hpp"
#include "ops/conv/gl/fft_shape.hpp"
#include "tune/solver.hpp"

namespace glconv::conv {

/// How many pairs of tiles go through the passes together, in each of the planes that `output_planes` need.
/// Throws Unsupported if no buffer holds even one.
int fft_batch(const Spec& spec, const FftLayout& layout, const FftTiling& tiling, int output_planes,
              const gl::Capabilities& caps);
/// The most output planes that one run may have.
int fft_most_planes(const Spec& spec, FftShape shape, const gl::Capabilities& caps);

/// Overlap-save. The sums that cannot be proven to keep the accuracy rule are repaired. It is a
/// ShiftedSolver, and takes taps of several planes in the shapes that have three passes.
std::unique_ptr<tuner::Solver> make_fft_shader_solver(gl::Context& context, SpecPtr spec, FftShape shape);

/// The same in passes, for kernels that fit one frame and share the way forward. It has an output for each.
std::unique_ptr<tuner::Solver> make_fft_bank_solver(gl::Context& context, const Spec& frame,
                                                    const std::vector<SpecPtr>& specs, FftShape shape);

}  // namespace glconv::conv
