#pragma once

#include <vector>

#include "ops/resize/spec.hpp"

namespace glconv::resize {

std::vector<tuner::Variant> cpu_variants(const Spec& spec, const Place& place);

}  // namespace glconv::resize
