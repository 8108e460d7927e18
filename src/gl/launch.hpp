#pragma once

#include <optional>
#include <span>

#include <glm/ext/vector_int2.hpp>

#include "gl/program.hpp"

namespace glconv::gl {

/// Sets up one use of a program and starts it.
class Launch {
 public:
  Launch(Context& context, Program& program);

  /// Binds a surface to the image that shader::declare_image() declared with this name and binding.
  void image(std::string_view name, int binding, const Surface& surface);
  void storage_buffer(int binding, GLuint buffer) const;
  void uniform_block(int binding, GLuint buffer) const;

  void set(std::string_view uniform, int value);
  void set(std::string_view uniform, glm::ivec2 value);
  /// A scalar or vector of one to four components, in f32 or f64.
  void set(std::string_view uniform, std::span<const double> value, PixelType type);
  void set_array(std::string_view uniform, std::span<const float> values);

  /// For a shader whose length nobody knows. The next dispatch() or draw() starts with a small band, and
  /// waits for each to size the one after it.
  void time_bands() { timed_work_per_pixel_ = 0; }
  /// What that found.
  double timed_work_per_pixel() const { return timed_work_per_pixel_.value_or(0); }

  /// Covers `size` with workgroups that each make `tile`, in as many dispatches as keep each one short. The
  /// shader finds where a dispatch starts in the uniform `first_pixel`, and for several planes in
  /// `first_plane`. Writes are visible to later shaders.
  void dispatch(Size size, Size tile, double work_per_pixel);
  /// One dispatch, of the size at the start of `buffer`.
  void dispatch_indirect(GLuint buffer);
  /// Draws every pixel of the target, in as many draws as keep each one short.
  void draw(const TextureView& target, double work_per_pixel);

 private:
  void in_bands(Size size, Size tile, double work_per_pixel, FunctionRef<void(Rect)> band);
  double timed_work(Rect rect, FunctionRef<void(Rect)> band);

  Context& context_;
  const GladGLContext& api_;
  Program& program_;
  std::optional<double> timed_work_per_pixel_;
};

}  // namespace glconv::gl
