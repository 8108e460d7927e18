#pragma once

#include "ops/conv/spec.hpp"
#include "tune/solver.hpp"

namespace glconv::conv {

/// Overlap-save for kernels that fit one frame, with an output for each. It keeps the spectra of the first
/// `kept` kernels between runs. `bank_kernels` counts those of all groups, whose outputs share the caches.
std::unique_ptr<tuner::Solver> make_group_solver(const Spec& frame, const std::vector<SpecPtr>& specs,
                                                 Size tile, int kept, int bank_kernels);

}  // namespace glconv::conv
