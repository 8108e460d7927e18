#pragma once

#include "ops/conv/bank/groups.hpp"
#include "ops/conv/bank/solver.hpp"

namespace glconv::conv {

/// cpu/bank, which takes strips for the kernels that they suit, and cpu/bank-fft, which transforms all.
std::vector<tuner::Variant> cpu_bank_variants(const std::vector<SpecPtr>& specs, Size size,
                                              std::int64_t spectrum_bytes = bank_spectrum_bytes);

}  // namespace glconv::conv
