#pragma once

#include <optional>

#include "ops/conv/spec.hpp"
#include "tune/solver.hpp"

namespace glconv::conv {

/// For a few non-zero weights on floats that need no conversion: the sums go straight from the input to the
/// output. Nothing for any other problem.
std::optional<tuner::Variant> stencil_variant(const SpecPtr& spec, Size input);

}  // namespace glconv::conv
