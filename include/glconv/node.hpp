#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "glconv/convolution.hpp"
#include "glconv/live.hpp"
#include "glconv/operand.hpp"

namespace glconv {

/// An image or a number that is yet to be computed: a leaf, or an operation on other nodes. It never changes,
/// and copies are cheap. docs/formulas.md defines the operations.
class Node {
 public:
  struct State;

  Node(double number);
  /// An image that the pipeline holds, such as a mask.
  Node(SideImage image);
  /// An image that each call gives. "in" is the pipeline's input, or the result of the step before.
  static Node input(std::string name = "in");
  /// A number that Pipeline::set() changes. Bounds are enforced, and can let a result keep an integer type.
  static Node parameter(std::string name, double value, double low = -INFINITY, double high = INFINITY);

  explicit Node(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  const State& state() const { return *state_; }

 private:
  std::shared_ptr<const State> state_;
};

/// What an operation can be given. A matrix or a list of numbers is a Kernel, and a choice is its name.
class Argument {
 public:
  using Value = std::variant<Node, std::string, Kernel, LiveKernel, LiveGaze, UserShader>;

  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  Argument(Number number) : value_(Node(static_cast<double>(number))) {}
  Argument(const char* text) : value_(std::string(text)) {}
  Argument(std::string text) : value_(std::move(text)) {}
  Argument(Node node) : value_(std::move(node)) {}
  Argument(Kernel matrix) : value_(std::move(matrix)) {}
  Argument(LiveKernel kernel) : value_(std::move(kernel)) {}
  Argument(LiveGaze gaze) : value_(std::move(gaze)) {}
  Argument(UserShader shader) : value_(std::move(shader)) {}

  const Value& value() const { return value_; }

 private:
  Value value_;
};

using NamedArguments = std::vector<std::pair<std::string, Argument>>;

/// Any function of the formulas, as in call("resize", {in}, {{"scale", 0.5}}). Throws InvalidArgument.
Node call(std::string_view function, const std::vector<Argument>& positional,
          const NamedArguments& named = {});

struct ParameterInfo {
  enum class Kind : std::uint8_t {
    image,    ///< An image or, in arithmetic, a number.
    images,   ///< Any number of further ones.
    number,   ///< It may depend on parameters.
    integer,  ///< The same, but whole.
    flag,
    word,     ///< A name, a size or another text.
    kernel,   ///< A generator, a matrix or a file.
    numbers,  ///< A number, or a matrix.
    shader,   ///< GLSL, or a file of it.
  };

  std::string_view name;
  Kind kind = Kind::image;
  /// As a formula writes it. It is empty if the argument is required, and "none" if it may be left out.
  std::string_view default_value = {};
  std::string_view summary = {};
  double low = -INFINITY;
  double high = INFINITY;
};

struct FunctionInfo {
  std::string_view name;
  std::string_view summary;
  /// Images come first.
  std::vector<ParameterInfo> parameters;

  /// As in "gaussian(image, sigma, border=replicate)".
  std::string signature() const;
};

/// Every function that call() and formulas know. A name has two rows if its images decide what it does.
std::vector<FunctionInfo> functions();

/// As in Python and NumPy. A comparison gives 1 or 0.
Node operator-(const Node& a);
Node operator+(const Node& a, const Node& b);
Node operator-(const Node& a, const Node& b);
Node operator*(const Node& a, const Node& b);
Node operator/(const Node& a, const Node& b);
Node operator%(const Node& a, const Node& b);
Node operator<(const Node& a, const Node& b);
Node operator<=(const Node& a, const Node& b);
Node operator>(const Node& a, const Node& b);
Node operator>=(const Node& a, const Node& b);
Node operator&(const Node& a, const Node& b);
Node operator|(const Node& a, const Node& b);
Node operator~(const Node& a);

/// The commonest functions.
namespace nodes {

Node abs(const Node& a);
Node sqrt(const Node& a);
Node exp(const Node& a);
Node log(const Node& a);
Node pow(const Node& a, const Node& b);
Node hypot(const Node& a, const Node& b);
Node min(const Node& a, const Node& b);
Node max(const Node& a, const Node& b);
Node clamp(const Node& a, const Node& low, const Node& high);
Node where(const Node& condition, const Node& a, const Node& b);
Node gaussian(const Node& image, const Node& sigma);
/// `size` is a number, or a text such as "5x5x3".
Node median(const Node& image, const Argument& size);
/// `kernel` is a Kernel, a LiveKernel or a generator's text.
Node convolve(const Node& image, const Argument& kernel, const ConvOptions& options = {});

}  // namespace nodes
}  // namespace glconv
