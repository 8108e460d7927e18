#pragma once

#include "graph/node.hpp"

namespace glconv::graph {

/// Surrounds each Wiener filter with what its `missing` asks for. That is known only once the pipeline's own
/// mode is, and is no part of the pipeline's text.
std::vector<Step::Output> with_wiener_stages(std::vector<Step::Output> outputs);

}  // namespace glconv::graph
