#pragma once

#include <cstddef>

#include "cpu/targets.hpp"

namespace glconv::conv::missing {

/// Vector loops over rows of values.
template <class T>
struct Loops {
  /// NaN becomes 0.
  void (*keep_known)(T* values, std::ptrdiff_t count);
  /// NaN becomes 0, and all else 1.
  void (*flag_known)(T* values, std::ptrdiff_t count);
  /// results = sums * total / weights, and NaN where the weight is 0 or, if there are any, the centre is NaN.
  void (*reweight)(const T* sums, const T* weights, const T* centres, T total, T* results,
                   std::ptrdiff_t count);
};

cpu::ForBothReals<Loops> loops();

}  // namespace glconv::conv::missing
