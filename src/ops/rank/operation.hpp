#pragma once

#include "core/footprint.hpp"
#include "ops/table.hpp"

namespace glconv::rank {

ops::OperationPtr operation_for(Neighbourhood around, int rank);

/// The rank filters, and the morphology that is made of them.
ops::Definitions definitions();

}  // namespace glconv::rank
