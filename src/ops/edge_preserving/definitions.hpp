#pragma once

#include "ops/table.hpp"

namespace glconv::edge_preserving {

ops::Definitions bilateral_definitions();
ops::Definitions guided_definitions();

}  // namespace glconv::edge_preserving
