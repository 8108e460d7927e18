#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "glconv/step.hpp"

namespace glconv {

struct ShaderOptions {
  /// Of any size and type, with up to four channels.
  std::optional<SideImage> second = {};
  /// What lies outside each image.
  Border border = {};
  /// Further images, each under the name of the function that reads it.
  std::vector<std::pair<std::string, Node>> images = {};
};

namespace steps {

/// Runs in float32 on a GL device, on up to four channels. It has no reference, so it is not validated. If it
/// does not compile, Pipeline::then() throws with the file and line, and the pipeline stays as it was.
Step shader(const UserShader& shader, const ShaderOptions& options = {});

}  // namespace steps
}  // namespace glconv
