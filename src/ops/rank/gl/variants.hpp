#pragma once

#include "gl/context.hpp"
#include "ops/rank/spec.hpp"

namespace glconv::rank {

std::vector<tuner::Variant> shader_variants(gl::Context& context, const SpecPtr& spec, Size size);

}  // namespace glconv::rank
