#pragma once

#include "ops/table.hpp"

namespace glconv::user {

ops::Definitions definitions();

}  // namespace glconv::user
