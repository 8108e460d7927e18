#pragma once

#include "glconv/length.hpp"
#include "ops/table.hpp"

namespace glconv {

namespace graph {

/// What a value varies over.
enum class Extent : std::uint8_t {
  /// Nothing: it is known before any image is.
  number,
  /// It is one pixel, which goes with images of any size.
  statistic,
  image,
};

}  // namespace graph

struct Node::State {
  enum class Kind : std::uint8_t { constant, parameter, input, held_image, call };

  State() = default;
  State(const State&) = default;
  State& operator=(const State&) = delete;
  ~State();

  Kind kind = Kind::constant;
  graph::Extent extent = graph::Extent::number;
  /// Of a parameter or an input, or what a formula called it.
  std::string name;
  /// Of a constant or a parameter.
  double value = 0;
  double low = 0;
  double high = 0;
  std::optional<SideImage> image;

  /// Of a call, and of a held image that a function stands for.
  const ops::Definition* definition = nullptr;
  std::vector<Node> images;
  /// The other arguments that it was given.
  NamedArguments given;
  /// For its parameters' first values.
  ops::OperationPtr operation;
  /// Where a formula has it, as in "formula:2:7".
  std::string place;

  /// A copy of the node, with a change.
  static Node changed(const Node& node, FunctionRef<void(State&)> change);
};

namespace graph {

using NodeKind = Node::State::Kind;
/// Gives a parameter's value.
using ParameterValues = FunctionRef<double(const Node::State& parameter)>;

/// All that these nodes are made of, each once, and after what it is made of.
std::vector<Node> in_order(std::span<const Node> roots);
std::vector<Node> in_order(std::span<const Step::Output> outputs);

/// Builds the outputs anew from the leaves up. `replace` is given each node as it was, and with its arguments
/// replaced.
std::vector<Step::Output> rewritten(std::vector<Step::Output> outputs,
                                    FunctionRef<Node(const Node& original, Node updated)> replace);
/// With this node wherever they have the named input.
std::vector<Step::Output> with_input(std::vector<Step::Output> outputs, std::string_view name,
                                     const Node& node);

/// For a node whose extent is `number`.
double evaluate(const Node& number, ParameterValues parameters);
/// The arguments of a call, for its definition. Without a pixel size, kernels that need one are stand-ins.
ops::Arguments arguments_of(const Node::State& call, ParameterValues parameters,
                            const PixelSize* pixel_size = nullptr);

/// Runs the task, and puts the node's place and function before the message of what it throws.
void blaming(const Node::State& node, FunctionRef<void()> task);

}  // namespace graph
}  // namespace glconv
