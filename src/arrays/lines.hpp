#pragma once

#include "arrays/array_filter.hpp"

namespace glconv::arrays {

/// A correlation along one axis. Its side has a factor.
struct Line {
  Side side;
  Border border;
};

/// A Gaussian whose samples within the radius sum to 1, or its derivative. Tails that add nothing to that sum
/// in float64 are left off.
Side gaussian_side(int axis, double sigma, int order, std::int64_t radius);
Side mean_side(int axis, int length, int anchor);

/// Applies the lines one after another, with no rounding to the output's type in between. Those that can
/// share a pass do. Throws Unsupported if missing values are to be kept and they cannot all share one.
void run_lines(ArrayFilter& filter, const ArrayView& input, std::vector<Line> lines, Missing missing,
               const ArrayView& output);

}  // namespace glconv::arrays
