#pragma once

#include "cpu/targets.hpp"
#include "ops/resize/cpu/lookup.hpp"

namespace glconv::resize {

/// So many rows share the loads of weights and indices.
constexpr int rows_at_once = 4;

/// Each sum is made tap by tap and leaves zero weights out, so no value depends on its lane or window.
template <class T>
struct Loops {
  /// Sums `count` values of each of `taps` rows. No weight is zero.
  using Down = void (*)(const void* const* rows, const T* weights, int taps, void* to, std::ptrdiff_t count);

  int lanes;
  /// One of the two types is T. Null where the other needs a conversion of its own.
  Down (*down)(PixelType from, PixelType to);
  /// Filters rows_at_once rows, which lie `pitch` apart on both sides.
  void (*across)(const Lookup<T>& lookup, const T* from, T* to, std::ptrdiff_t pitch);
};

cpu::ForBothReals<Loops> loops();

/// Copies units of a row, group by group. It reads whole tables and writes whole vectors.
struct Picker {
  int unit_bytes;
  int lanes;
  int table;
  /// `indices` holds a vector of units for each group.
  void (*pick)(std::span<const Group> groups, const std::byte* indices, const std::byte* from, std::byte* to);
};

Picker picker(std::size_t pixel_bytes);

}  // namespace glconv::resize
