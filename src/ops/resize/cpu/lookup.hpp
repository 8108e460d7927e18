#pragma once

#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "cpu/buffer.hpp"
#include "ops/resize/taps.hpp"

namespace glconv::resize {

/// Neighbouring outputs that one vector makes, by looking its inputs up in a table of neighbouring ones.
struct Group {
  /// Where the table starts among the inputs.
  int from = 0;
  int lanes = 0;
};

/// Where each output value's first input lies, given so many values to a pixel.
std::vector<int> first_values(const Taps& taps, int per_pixel);
/// Cuts the outputs into groups of at most `lanes`, whose first inputs lie within `table` of one another.
std::vector<Group> groups_of(std::span<const int> firsts, int lanes, int table);

/// Taps along a row of interleaved values, laid out for vectors.
template <class T>
struct Lookup {
  using Index = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

  Lookup(const Taps& all, int channel_count, int lanes);

  int channels;
  int taps;
  /// Whether a table is two vectors, and how many taps one serves.
  bool wide = false;
  int taps_per_table = 1;
  std::vector<Group> groups;
  /// A whole vector for each group.
  cpu::Buffer<Index> indices;
  /// For each group and tap, a weight for each lane in use.
  cpu::Buffer<T> weights;
  /// The values of a row that may be read or written.
  std::ptrdiff_t room = 0;
};

}  // namespace glconv::resize
