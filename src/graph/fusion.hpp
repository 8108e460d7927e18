#pragma once

#include "graph/flow.hpp"

namespace glconv::graph {

/// Gives the flow a task for each operation. They say what is needed, but arithmetic cannot run so.
Flow without_fusion(Flow flow);

/// Gives the flow tasks that can run, with as few images between them as pays. Without `joins_filters`, every
/// convolution is left to its own variants.
Flow with_fusion(Flow flow, bool in_shaders, bool joins_filters);

}  // namespace glconv::graph
