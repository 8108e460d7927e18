#pragma once

#include "ops/table.hpp"

namespace glconv::blur {

ops::Definitions definitions();

}  // namespace glconv::blur
