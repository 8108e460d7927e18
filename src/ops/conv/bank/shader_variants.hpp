#pragma once

#include "gl/context.hpp"
#include "ops/conv/bank/solver.hpp"
#include "ops/conv/spec.hpp"

namespace glconv::conv {

/// compute/bank, which shares forward passes where that pays; compute/bank-fft, which always does; and
/// fragment/bank. A kernel that shares nothing takes its own first choice.
std::vector<tuner::Variant> shader_bank_variants(gl::Context& context, const std::vector<SpecPtr>& specs,
                                                 Size size,
                                                 std::int64_t spectrum_bytes = bank_spectrum_bytes);

}  // namespace glconv::conv
