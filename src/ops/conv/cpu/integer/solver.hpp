#pragma once

#include <optional>

#include "ops/conv/spec.hpp"
#include "tune/solver.hpp"

namespace glconv::conv {

/// For 8-bit pixels under an outer product of small integers, times any number: its sums are exact in 16
/// bits. Nothing for any other problem.
std::optional<tuner::Variant> integer_variant(const SpecPtr& spec, Size input);

}  // namespace glconv::conv
