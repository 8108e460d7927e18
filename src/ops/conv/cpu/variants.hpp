#pragma once

#include <vector>

#include "ops/conv/spec.hpp"
#include "tune/solver.hpp"

namespace glconv::conv {

/// The `cpu/` variants. `input_size` only sets their estimates: the solvers take any size.
std::vector<tuner::Variant> cpu_variants(const SpecPtr& spec, Size input_size);

/// Only those that may be the quickest.
std::vector<tuner::Variant> likely_cpu_variants(const SpecPtr& spec, Size input_size);

}  // namespace glconv::conv
