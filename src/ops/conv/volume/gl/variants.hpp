#pragma once

#include "ops/conv/volume/spec.hpp"

namespace glconv::gl {
class Context;
}

namespace glconv::conv::volume {

std::vector<tuner::Variant> shader_variants(gl::Context& context, const SpecPtr& spec, Size input_size);

}  // namespace glconv::conv::volume
