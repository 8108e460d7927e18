#pragma once

#include <memory>

#include "ops/conv/spec.hpp"
#include "tune/solver.hpp"

namespace glconv::conv {

/// `tile` is one that `choose_tiling` gave for this kernel.
std::unique_ptr<tuner::Solver> make_fft_solver(const SpecPtr& spec, Size tile);

}  // namespace glconv::conv
