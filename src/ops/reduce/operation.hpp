#pragma once

#include "ops/table.hpp"

namespace glconv::reduce {

ops::Definitions definitions();

}  // namespace glconv::reduce
