#pragma once

#include "ops/table.hpp"

namespace glconv::deconv {

ops::Definitions richardson_lucy_definitions();

}  // namespace glconv::deconv
