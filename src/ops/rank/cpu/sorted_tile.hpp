#pragma once

#include <array>

#include "ops/rank/cpu/block.hpp"

namespace glconv::rank {

/// Packs a place into one word, with a spare bit above each coordinate. Subtracting two places then compares
/// all three at once.
struct Packing {
  explicit Packing(Size size);

  std::uint32_t of(glm::ivec3 place) const {
    return static_cast<std::uint32_t>(place.x) | static_cast<std::uint32_t>(place.y) << shifts.y |
           static_cast<std::uint32_t>(place.z) << shifts.z;
  }
  template <bool IsDeep>
  glm::ivec3 place(std::uint32_t word) const {
    if constexpr (IsDeep) return {word & x_bits, (word & plane_bits) >> shifts.y, word >> shifts.z};
    return {word & x_bits, word >> shifts.y, 0};
  }

  glm::ivec3 shifts;
  std::uint32_t x_bits;
  std::uint32_t plane_bits;
  std::uint32_t spare_bits;
};

struct KeyRange {
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  /// The bits that are not the same in all keys.
  std::uint64_t varying = 0;
};

/// One channel of a block's source, sorted. A set of its pixels is a row of words, with a bit for each rank.
class SortedTile {
 public:
  static constexpr int word_bits = 64;
  /// Sets are looked through so many words at a time, and have as many empty ones at each end.
  static constexpr int span = 4;
  /// Words are numbered from here, so that 16 signed bits hold their numbers.
  static constexpr int first_word = INT16_MIN;
  /// That of a gap that is skipped.
  static constexpr int no_word = INT16_MAX;

  static std::int64_t words_for(Size size) {
    return round_up<std::int64_t>(ceil_div<std::int64_t>(size.volume(), word_bits), span) + span + span;
  }

  void sort(Block keys, int key_bytes, Size size, KeyRange range, bool skips_gaps);
  /// Makes, for each axis and coordinate, the set of the pixels that have just that coordinate.
  void find_lines();

  const Packing& packing() const { return packing_; }
  /// Packed, by rank, from the first empty word on. Ranks that no pixel has lie outside the tile.
  const std::uint32_t* places() const { return places_.row(); }
  /// Of each pixel, the number of the word that holds its rank.
  Block words() const { return words_; }
  /// Row 0 is empty, and that of a coordinate is the next after it.
  const cpu::Buffer<std::uint64_t>& lines(int axis) const { return lines_[axis]; }

 private:
  template <class Key>
  void sort_keys(Block keys, KeyRange range, bool skips_gaps);
  template <bool IsDeep>
  void mark_words();
  template <bool IsDeep>
  void mark_lines();

  Size size_;
  Packing packing_{{1, 1}};
  /// How many pixels have a rank.
  int count_ = 0;
  cpu::Buffer<std::uint32_t> places_;
  cpu::Buffer<std::byte> word_memory_;
  Block words_;
  std::array<cpu::Buffer<std::uint64_t>, 3> lines_;
  /// Two lists of entries, which the digits' passes go back and forth between.
  cpu::Buffer<std::uint64_t> entries_;
  std::vector<std::uint32_t> counts_;
};

}  // namespace glconv::rank
