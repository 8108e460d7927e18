#pragma once

#include "ops/conv/bank/groups.hpp"
#include "tune/solver.hpp"

namespace glconv::conv {

/// The spectra that a bank keeps between runs end here. Further ones are made anew for each batch of tiles.
constexpr std::int64_t bank_spectrum_bytes = 128 << 20;

/// cpu/bank, which takes strips for the kernels that they suit, and cpu/bank-fft, which transforms all.
std::vector<tuner::Variant> cpu_bank_variants(const std::vector<SpecPtr>& specs, Size size,
                                              std::int64_t spectrum_bytes = bank_spectrum_bytes);

}  // namespace glconv::conv
