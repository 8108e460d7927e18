#pragma once

#include <cstddef>

#include "core/reduction.hpp"
#include "cpu/targets.hpp"

namespace glconv::reduce {

/// Rows are a multiple of so many values long, on every instruction set, so that all add in one order.
constexpr int fold_lanes = 64;

template <class T>
struct Loops {
  /// Folds the numbers in each column of `rows` rows into `totals`, and adds up how many were NaN.
  using Fold = void (*)(const void* values, int rows, std::ptrdiff_t width, T* totals, T* nans);

  /// Null for a type of values that has to be converted to T first.
  Fold (*fold)(Statistic statistic, PixelType stored);
};

cpu::ForBothReals<Loops> loops();

}  // namespace glconv::reduce
