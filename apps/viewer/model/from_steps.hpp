#pragma once

#include "cli/steps.hpp"
#include "viewer/model/design.hpp"

namespace glconv::viewer {

/// The command line's steps as one formula. Throws where `filter` would refuse them, except for a shader
/// that does not compile.
Design design_of(const cli::Steps& steps);

/// By its long option, as in "--kernel".
const cli::StepKind& step_kind(std::string_view option);

/// The call that convolves `in` with a generator, a literal or a file, as -k takes them.
std::string kernel_call(const std::string& kernel);

}  // namespace glconv::viewer
