#pragma once

#include "graph/node.hpp"

namespace glconv::graph {

/// An image or a number of a graph, once the formats of its inputs and outputs are known.
struct Value {
  Format format;
  Extent extent = Extent::image;
  /// Null for what a call gives or gets, and for constants and parameters.
  ops::OperationPtr operation = nullptr;
  /// Earlier values.
  std::vector<int> inputs = {};
  /// Of a constant.
  double number = 0;
  /// A parameter's place among the call's numbers.
  int parameter = -1;
  /// Whether it is a host image that is the same in every call.
  bool is_fixed = false;
  /// What errors are laid at.
  const Node::State* node = nullptr;
};

/// One run of an operation, which makes values from others.
struct Task {
  ops::OperationPtr operation;
  std::vector<int> inputs;
  std::vector<int> outputs;
  /// How many of the user's steps it is reported as.
  int steps = 1;
};

struct Flow {
  /// The first `operands` are given by the call.
  std::vector<Value> values;
  int operands = 0;
  /// Each is made by some task, and no two are the same.
  std::vector<int> outputs;
  /// In an order in which they can run.
  std::vector<Task> tasks = {};
  /// What the user chose for the images between steps.
  std::optional<PixelType> intermediate_type = {};
};

/// The size of each value. Throws if the operands do not fit together. Outputs that have no operation of
/// their own take `output_size`.
std::vector<Size> sizes_of(const Flow& flow, std::span<const Layout> operands, Size output_size = {});

/// The inputs whose pixels a value needs.
std::vector<int> pixel_inputs(const Value& value);
/// Whether each value's pixels go into some output.
std::vector<bool> find_needed(const Flow& flow);

}  // namespace glconv::graph
