#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "glconv/kernel.hpp"

/// Values that pipelines share with their user, who may change them between calls.
namespace glconv {

namespace user {
class ShaderState;
}

/// Weights that may change from call to call. Copies refer to the same weights. Nothing is compiled,
/// validated or timed again while the kernel stays in one size class: 3, 5, 7, 9, 13, 17, 25, 33, 49, ... a
/// side.
class LiveKernel {
 public:
  class State;

  /// Kernels up to `room` all count as being of that size, and take as long.
  explicit LiveKernel(Kernel kernel, Size room = {});

  void set(Kernel kernel);

  const std::shared_ptr<State>& state() const { return state_; }

 private:
  std::shared_ptr<State> state_;
};

/// Wider blurs are limited to this.
constexpr double largest_variable_sigma = 200;

/// The blur around a point. At a distance of d pixels, sigma = min(slope * max(d - radius, 0), max_sigma).
struct Gaze {
  /// The column and row looked at. They may lie outside the image.
  float x = 0;
  float y = 0;
  float radius = 0;
  float slope = 0.02F;
  float max_sigma = largest_variable_sigma;
};

/// A gaze that may change from call to call, with nothing compiled or validated again. Copies refer to the
/// same gaze, which any thread may set.
class LiveGaze {
 public:
  LiveGaze(Gaze gaze);

  /// These throw InvalidArgument, and change nothing, for a value that is not finite or a negative width.
  void set(Gaze gaze);
  void look_at(double x, double y);
  Gaze get() const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

/// A uniform that a user's shader declares: a float, an int, a bool, or a vector of one of these.
struct ShaderParameter {
  enum class Kind : std::uint8_t { real, integer, boolean };

  std::string name;
  Kind kind = Kind::real;
  int components = 1;
  /// One number for each component. Empty if it has no default and has not been set.
  std::vector<double> value = {};
};

/// GLSL 3.30 that defines `vec4 pixel(ivec2 at)`, the output at column at.x and row at.y, in the units
/// stored. It may call:
///
///     vec4 source(ivec2 at)    the previous step's result; channels that it lacks are 0
///     vec4 source(vec2 at)     the same, bilinear, with pixel centres at whole numbers
///     ivec2 source_size()
///     second(at), second_size()                 the same for the second image
///     vec4 keep_alpha(vec4 result, ivec2 at)    `result` with the source's alpha, if it has one
///
/// Its uniforms are its parameters. Copies refer to the same values, which any thread may set.
class UserShader {
 public:
  /// `name` stands for the text in error messages.
  explicit UserShader(std::string_view text, std::string name = "shader");
  static UserShader load(const std::filesystem::path& file);

  const std::string& name() const;
  /// In the order declared, with their present values.
  std::vector<ShaderParameter> parameters() const;

  /// Shows in the next call of every pipeline that holds the shader, and compiles nothing. One number fills a
  /// vector. A wrong name or value throws InvalidArgument and changes nothing.
  UserShader& set(std::string_view parameter, std::vector<double> value);
  UserShader& set(std::string_view parameter, double value) { return set(parameter, std::vector{value}); }

  const std::shared_ptr<user::ShaderState>& state() const { return state_; }

 private:
  std::shared_ptr<user::ShaderState> state_;
};

}  // namespace glconv
