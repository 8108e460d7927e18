#pragma once

#include <array>

#include "cpu/targets.hpp"
#include "ops/resize/cpu/lookup.hpp"

namespace glconv::resize {

/// So many rows share the loads of weights and indices.
constexpr int rows_at_once = 4;

/// Rows to add up.
template <class T>
struct Terms {
  std::array<const void*, longest_sum> rows;
  /// None is zero.
  std::array<T, longest_sum> weights;
  int count = 0;
};

/// Where the next sum goes to memory, in bytes from this one. A strip's rows are too short for the CPU to
/// see that coming.
struct Lookahead {
  std::ptrdiff_t source = 0;
  /// So many of the last rows are new to it.
  int rows = 0;
  std::ptrdiff_t target = 0;
};

/// Each sum is made tap by tap and leaves zero weights out, so no value depends on its lane or window.
template <class T>
struct Loops {
  using Down = void (*)(const Terms<T>& terms, void* to, std::ptrdiff_t count, Lookahead ahead);

  int lanes;
  /// One of the two types is T. Null where the other needs a conversion of its own.
  Down (*down)(PixelType from, PixelType to);
  /// Filters rows_at_once rows, which lie `pitch` apart on both sides.
  void (*across)(const Lookup<T>& lookup, const T* from, T* to, std::ptrdiff_t pitch);
};

cpu::ForBothReals<Loops> loops();

/// Makes `count` values, each the mean of 2×2 pixels of at most four channels, in the type that they have.
using Halver = void (*)(const std::byte* upper, const std::byte* lower, std::byte* to, std::ptrdiff_t count,
                        int channels);
/// Null for the types that have none.
Halver halver(PixelType type);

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
