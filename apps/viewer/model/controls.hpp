#pragma once

#include "glconv/node.hpp"
#include "viewer/model/outline.hpp"
#include "viewer/model/slider.hpp"

// What the table of operations offers for the calls of a formula.
namespace glconv::viewer {

/// What suitable values depend on.
struct Scene {
  Size size{100, 100};
  /// From black to white.
  double span = 255;
};

struct Control {
  enum class Kind : std::uint8_t { number, flag, choice, kernel, file, expression };

  ParameterInfo info;
  Kind kind = Kind::expression;
  /// As it is written. Empty if it has its default.
  std::string value = {};
  /// It is seldom wanted, and has no value.
  bool is_minor = false;
  kernels::Parameter slider = {};
  std::vector<std::string> choices = {};
};

/// One for each parameter but the first image. None for a function that the table lacks.
std::vector<Control> controls_for(const Outline& outline, const Outline::Call& call, const Scene& scene);
/// The argument for a parameter, by name or by position, or null.
const Outline::Term* argument_for(const Outline::Call& call, std::string_view parameter);
/// The formula with that argument changed or added. An empty value takes it away.
std::string with_argument(const Outline& outline, const Outline::Call& call, std::string_view parameter,
                          const std::string& value);

/// Those that can be a step, each name once. Operators are left out.
const std::vector<FunctionInfo>& step_functions();
/// A call on `input` with all that it needs. It keeps the values that it shares with `present`.
std::string first_call(const FunctionInfo& function, const std::string& input, const Scene& scene,
                       const std::vector<Control>& present = {});

/// Whether it is convolve(), or a generator's function.
bool is_convolution(std::string_view function);
std::string_view function_for(const kernels::Generator& generator);

}  // namespace glconv::viewer
