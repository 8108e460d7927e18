#pragma once

#include "cli/steps.hpp"
#include "glconv/user_shader.hpp"

namespace glconv::cli {

/// The shader of a --shader step, with its --set.
UserShader shader_of(const StepText& step);

/// Whether it is a --gaze-blur that follows a file. Its place is then the pipeline's to set, with look_at().
bool follows_gaze_trace(const StepText& step);
void look_at(Pipeline& pipeline, const GazeTrace::Sample& sample);

}  // namespace glconv::cli
