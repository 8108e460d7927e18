#pragma once

#include <vector>

#include "gl/context.hpp"
#include "ops/resize/spec.hpp"

namespace glconv::resize {

std::vector<tuner::Variant> shader_variants(gl::Context& context, const Spec& spec, const Place& place);

}  // namespace glconv::resize
