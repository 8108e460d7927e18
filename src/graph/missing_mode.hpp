#pragma once

#include "glconv/step.hpp"

namespace glconv::graph {

/// With this mode for every function whose parameter `missing` is left at auto. Throws if one refuses it.
std::vector<Step::Output> with_missing_mode(std::vector<Step::Output> outputs, Missing mode);

}  // namespace glconv::graph
