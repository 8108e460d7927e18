#pragma once

#include <optional>

#include "ops/conv/spec.hpp"
#include "tune/solver.hpp"

namespace glconv::conv {

/// For kernels whose weights are all equal, in a time that does not grow with them. Nothing for any other.
std::optional<tuner::Variant> box_variant(const SpecPtr& spec, Size input);

}  // namespace glconv::conv
