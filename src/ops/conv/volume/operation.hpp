#pragma once

#include "ops/operation.hpp"

namespace glconv::conv::volume {

/// For a kernel of several planes.
ops::OperationPtr operation_for(Kernel kernel, const ConvOptions& options);

}  // namespace glconv::conv::volume
