#pragma once

#include <cstddef>

#include "cpu/targets.hpp"

namespace glconv::conv {

/// The rows of a sum down columns. It has two parts, so that neither takes many terms.
template <class T>
struct RunningSum {
  T* recent;
  T* earlier;
};

/// Each may go on to the end of a vector.
template <class T>
struct BoxLoops {
  /// Adds weight * row to the sum, and leaves the sum in the row.
  void (*add_and_keep)(RunningSum<T> sum, T* row, T weight, std::ptrdiff_t count);
  /// Adds weight * row to the sum, and writes the sum plus `kept` to `to`.
  void (*add_and_join)(RunningSum<T> sum, const T* row, T weight, const T* kept, T* to, std::ptrdiff_t count);
  /// to[i] = from[i] + from[i + stride] + ..., over so many terms, stored or added to what is there. More
  /// than four terms need a stride of whole vectors, and then take the same time however many they are.
  void (*comb)(const T* from, T* to, std::ptrdiff_t count, std::ptrdiff_t stride, int terms, bool add);
};

cpu::ForBothReals<BoxLoops> box_loops();

}  // namespace glconv::conv
