#pragma once

#include "ops/table.hpp"

namespace glconv::resize {

ops::Definitions definitions();

}  // namespace glconv::resize
