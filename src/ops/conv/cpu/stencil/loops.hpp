#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "cpu/targets.hpp"

namespace glconv::conv {

constexpr int most_stencil_taps = 9;

/// The negative ones come first.
template <class T>
struct StencilWeights {
  std::array<T, most_stencil_taps> values{};
  int negatives = 0;
  int count = 0;
};

/// Where one output value lies in its row, and where each tap reads in its own.
struct StencilPlaces {
  static constexpr std::ptrdiff_t outside = -1;

  std::ptrdiff_t sum = 0;
  std::array<std::ptrdiff_t, most_stencil_taps> taps{};
};

/// They take a row of the input for each weight, round alike, and read no more than they need.
template <class T>
struct StencilLoops {
  /// For `count` values, from `first` on.
  void (*sum_run)(const T* const* rows, const StencilWeights<T>& weights, const StencilPlaces& first,
                  std::ptrdiff_t count, T* sums);
  void (*sum_each)(const T* const* rows, const StencilWeights<T>& weights,
                   std::span<const StencilPlaces> values, T outside, T* sums);
};

cpu::ForBothReals<StencilLoops> stencil_loops();

}  // namespace glconv::conv
