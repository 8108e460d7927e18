#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/targets.hpp"

namespace glconv::conv::missing {

/// A row's missing values are bits in words of this many.
constexpr int word_bits = 64;
/// A word with more is crowded, and its missing values are not listed one by one.
constexpr int most_listed = 12;

/// Where a missing value lies.
struct Gap {
  int index;
  int row;
};

/// Of some words.
struct Tally {
  int missing = 0;
  int crowded = 0;
};

/// For each block of two vectors of sums, the gaps that reach it. A ring holds the latest of them.
struct GapRings {
  Gap* gaps;
  std::ptrdiff_t pitch;
  /// One less than a ring's length, which is a power of two.
  unsigned mask;
  /// For each ring, how many gaps had been added before the batch's first row, and how many have been in all.
  const unsigned* starts;
  unsigned* ends;
};

/// The weights that a missing value takes from the sums that it lies under.
template <class T>
struct Stamp {
  /// Rows of them, or the one row that `column` scales. A block of zeros lies before and after each row.
  const T* weights;
  std::ptrdiff_t pitch;
  /// Null unless the kernel is separable. Both have zeros for a batch's rows above and below the kernel.
  const T* column;
  /// How many values lie between the first and the last weight of a row.
  int span;
  /// Of all weights.
  T total;
};

/// `batch_rows` aligned rows.
template <class T>
struct Rows {
  T* first;
  std::ptrdiff_t pitch;

  T* operator[](int row) const { return first + row * pitch; }
  Rows operator+(std::ptrdiff_t values) const { return {first + values, pitch}; }
};

/// Vector loops over rows of values.
template <class T>
struct Loops {
  /// NaN becomes 0.
  void (*keep_known)(T* values, std::ptrdiff_t count);
  /// NaN becomes 0, and all else 1.
  void (*flag_known)(T* values, std::ptrdiff_t count);
  /// Sets a bit for each NaN, and returns whether there is any.
  bool (*find_gaps)(const T* values, int count, std::uint64_t* words);
  /// Makes those 0, and adds each word to its tally in `before` to give that in `after`. The list needs room
  /// for `most_listed` for each word. Returns how many it got, and how many words are crowded.
  Tally (*list_gaps)(T* values, int count, std::span<const std::uint64_t> words, int row, const Tally* before,
                     Tally* after, Gap* list);
  /// 0 for each bit that is set, and else 1.
  void (*expand_flags)(const std::uint64_t* words, int count, T* flags);
  /// NaN for each bit that is set.
  void (*mark_missing)(std::uint64_t word, T* values);
  /// How many values a block has.
  int block;
  /// Adds each to the rings of the blocks that it reaches, which may begin up to the span before the first.
  void (*sort_gaps)(std::span<const Gap> gaps, int span, const GapRings& rings);
  /// Finds what the blocks from the value `first` on have lost to their gaps, in the batch whose first taps
  /// lie over row `top`, and multiplies their sums by total / (total - lost). It stops at `end`, or before a
  /// block that has lost more than `most`, and returns where.
  int (*make_up)(const Stamp<T>& stamp, const GapRings& rings, int top, int first, int end, T most,
                 Rows<T> sums);
  /// The same, but it stores total - lost.
  int (*subtract)(const Stamp<T>& stamp, const GapRings& rings, int top, int first, int end, T most,
                  Rows<T> weights);
  /// Whole vectors.
  void (*fill)(Rows<T> rows, int count, T value);
  /// Multiplies by total / weights. NaN where the weight is 0 or, if there are any, the centre is NaN.
  void (*reweight)(T* sums, const T* weights, const T* centres, T total, std::ptrdiff_t count);
};

cpu::ForBothReals<Loops> loops();

}  // namespace glconv::conv::missing
