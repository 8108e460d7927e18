#pragma once

#include "ops/operation.hpp"

namespace glconv::fused {

/// Runs a program. `reach` is that of the operations that it was made from.
ops::OperationPtr operation_for(program::Program program, Reach reach);

}  // namespace glconv::fused
