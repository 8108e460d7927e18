#pragma once

#include "graph/node.hpp"

namespace glconv::graph {

/// A formula that Step::parse() turns into the same graph.
std::string formula_for(std::span<const Step::Output> outputs, ParameterValues parameters);

}  // namespace glconv::graph
