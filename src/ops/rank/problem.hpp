#pragma once

#include "ops/rank/spec.hpp"

namespace glconv::rank {

std::unique_ptr<tuner::Problem> make_problem(Spec spec, Size size);

}  // namespace glconv::rank
