#pragma once

#include <cstdint>
#include <optional>

#include "gl/gpu_traits.hpp"
#include "gl/speed.hpp"
#include "glconv/device.hpp"

struct GladGLContext;

namespace glconv::gl {

/// What a context offers, lowered by the caps in GLCONV_GL_LIMITS.
struct Capabilities {
  DeviceInfo info;
  int uniform_block_bytes = 0;
  int fragment_uniform_vectors = 0;
  bool program_binaries = false;
  /// Software rendering is not held to it.
  ShaderBudget budget;
  /// The most multiply-adds in one dispatch: well under the 2 s after which desktops reset a busy GPU.
  double work_per_dispatch = 8e9;
  /// The same for work that cannot be cut up, by this device's own speed. It is measured when first needed.
  std::optional<double> longest_dispatch;

  std::int64_t largest_allocation = std::int64_t{1} << 50;
  /// For tests: the context is lost at this dispatch or draw.
  std::optional<std::int64_t> reset_at_launch;

  /// Of a hardware GPU. The tuner fills it in before it asks for variants, unless the cap `speed` has.
  Speed speed;
  bool knows_speed = false;

  bool software() const { return info.kind == DeviceKind::software; }
  bool is_zink() const { return info.renderer.starts_with("zink"); }
  /// Whether compute shaders have to go through shader::with_decoy_uniforms().
  bool needs_decoys() const { return is_zink() && renders_in_software(info.renderer); }
};

Capabilities query_capabilities(const GladGLContext& api);

}  // namespace glconv::gl
