#pragma once

#include "ops/operation.hpp"

namespace glconv::conv {

/// It has an output for each kernel.
ops::OperationPtr bank_operation(std::vector<Kernel> kernels, const ConvOptions& options, Reach reach);

}  // namespace glconv::conv
