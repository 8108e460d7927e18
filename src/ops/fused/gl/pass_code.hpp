#pragma once

#include "gl/cost.hpp"
#include "ops/fused/gl/passes.hpp"
#include "shader/source.hpp"

namespace glconv::fused {

/// A pass as a shader. Its images are called image0, image1, ... by their place among all.
struct PassCode {
  /// Each invocation of a compute shader makes four pixels of up to `most_rows` rows. 0 gives a fragment
  /// shader.
  PassCode(const Passes& passes, const Pass& pass, int most_rows, const gl::Capabilities& caps);

  shader::Source source;
  /// In the order of their bindings: its targets, then what it reads.
  std::vector<int> images;
  /// The call's numbers that it has as uniforms, each called parameter0, parameter1, ...
  std::set<int> parameters;
  gl::Work work;
};

}  // namespace glconv::fused
