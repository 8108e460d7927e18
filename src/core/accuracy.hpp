#pragma once

#include <cfloat>

#include "core/values.hpp"

namespace glconv {

/// How far a convolution's sum may lie from the true one. docs/convolution.md states the rule.
struct AccuracyRule {
  /// Times Σ|w| and the largest |x| under a non-zero weight.
  double of_peak;
  /// Times Σ w·|x|, where no weight is negative.
  double of_sum;
  /// Integers under integer weights have an exact sum while Σ|w·x| is below this.
  double exact_below;
  double smallest_normal;
};

constexpr AccuracyRule accuracy_rule(PixelType arithmetic) {
  return arithmetic == PixelType::f64 ? AccuracyRule{1e-13, 1e-12, 0x1p53, DBL_MIN}
                                      : AccuracyRule{1e-5, 1e-4, 0x1p24, FLT_MIN};
}

/// The part of a level by which an integer output may also be off, before it is rounded.
constexpr double integer_slack = 0.002;

/// The type of the sums that lead from `input` to `output`.
constexpr PixelType sum_type(PixelType input, PixelType output) {
  return output == PixelType::f64 ? output : arithmetic_type(input);
}

}  // namespace glconv
