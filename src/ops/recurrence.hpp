#pragma once

#include <functional>
#include <map>

#include "glconv/step.hpp"

namespace glconv::ops {

/// An operation that is a series of formulas, one of which repeats. They read the operation's input as `in`,
/// and each other's outputs by name. Those are float32, and stay on the device. The last gives the result.
struct Recurrence {
  using Numbers = std::map<std::string, double>;

  /// One whose only output is a statistic measures: its greatest value in any plane and channel gets its
  /// name.
  std::vector<Step> before;
  /// Its outputs replace the images of the same names.
  Step repeated;
  int repeats = 0;
  Step after;
  /// The formulas' parameters for a repeat, counted from 1. For the others it is 0.
  std::function<Numbers(const Numbers& measured, int repeat)> numbers;
};

}  // namespace glconv::ops
