#pragma once

#include <array>
#include <vector>

#include "ops/operation.hpp"

namespace glconv::arrays {

/// How a window lies along one axis of an array.
struct Side {
  int axis = 0;
  int length = 1;
  /// The place that lies over the output.
  int anchor = 0;
  /// Its weights, if the window is the outer product of its sides.
  std::vector<double> factor = {};

  bool operator==(const Side&) const = default;
};

constexpr int most_sides = 3;

/// A correlation or a rank filter along up to three axes.
struct Window {
  std::vector<Side> sides;
  /// The last side's lie closest. Under a rank they are a footprint, and none means a box.
  std::vector<double> weights = {};
  std::optional<int> rank = {};
  Border border;
  Shape shape = Shape::same;
  Missing missing = Missing::spread;
  /// Multiplies the finished sums.
  double scale = 1;
};

/// Whether they are finite, and so small that their products and sums fit a float too.
bool are_usable_weights(std::span<const double> weights);

/// Borders are compared by their bits, since a value may be NaN.
bool are_equal(Border a, Border b);
bool operator==(const Window& a, const Window& b);

/// Which side goes along an image's x, y and z, or -1 for none.
using Placing = std::array<int, 3>;

ops::OperationPtr operation_for(const Window& window, Placing placing);

}  // namespace glconv::arrays
