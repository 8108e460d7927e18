#pragma once

#include "graph/flow.hpp"

namespace glconv::graph {

/// Of the flow's first output.
Lineage lineage_of(const Flow& flow, std::span<const Size> sizes);

}  // namespace glconv::graph
