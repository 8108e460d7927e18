#pragma once

#include "cli/steps.hpp"
#include "glconv/user_shader.hpp"

namespace glconv::cli {

/// The shader of a --shader step, with its --set.
UserShader shader_of(const StepText& step);

}  // namespace glconv::cli
