#pragma once

#include <vector>

#include "glconv/kernel.hpp"

namespace glconv {

/// One outer product: weight(x, y) = column[y] * row[x].
struct SeparableTerm {
  std::vector<double> column;
  std::vector<double> row;
};

int numerical_rank(const Kernel& kernel);

/// Takes outer products out of a kernel, the heaviest first. It is elimination with full pivoting, not an
/// SVD: that costs one pass over the kernel per term, keeps zeros exact, and factors integers into integers.
class Elimination {
 public:
  explicit Elimination(const Kernel& kernel) : size_(kernel.size()), rest_(kernel.weights()) {}

  /// The absolute sum of what the terms so far leave of the kernel.
  double left() const;
  /// Something has to be left.
  SeparableTerm take_term();

 private:
  Size size_;
  std::vector<double> rest_;
};

}  // namespace glconv
