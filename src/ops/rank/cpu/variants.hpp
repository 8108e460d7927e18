#pragma once

#include "ops/rank/spec.hpp"

namespace glconv::rank {

std::vector<tuner::Variant> cpu_variants(const SpecPtr& spec, Size size);

}  // namespace glconv::rank
