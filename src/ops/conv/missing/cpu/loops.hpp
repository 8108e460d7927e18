#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/targets.hpp"

namespace glconv::conv::missing {

/// A row's missing values are bits in words of this many.
constexpr int word_bits = 64;
/// A word with more is crowded, and its missing values are not listed one by one.
constexpr int most_listed = 8;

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

/// The weights that a missing value takes from the sums that it lies under.
template <class T>
struct Stamp {
  /// Rows of them, or the one row that `column` scales. A vector of zeros lies before and after each row.
  const T* weights;
  std::ptrdiff_t pitch;
  /// Null unless the kernel is separable. Both have zeros for a batch's rows above and below the kernel.
  const T* column;
  /// How many values lie between the first and the last weight of a row.
  int span;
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
  /// Makes those 0, adds each word to its tally, and returns the end of the list, which needs room for
  /// `most_listed` for each word.
  Gap* (*list_gaps)(T* values, int count, const std::uint64_t* words, int row, Tally* tallies, Gap* list);
  /// 0 for each bit that is set, and else 1.
  void (*expand_flags)(const std::uint64_t* words, int count, T* flags);
  /// Adds each gap's weights to the batch whose first taps lie over row `top`. It also writes up to the span
  /// and two vectors beyond both ends.
  void (*stamp)(std::span<const Gap> gaps, int top, const Stamp<T>& stamp, Rows<T> lost);
  /// Multiplies whole vectors of sums by total / (total - lost), and sets `lost` to 0. It does nothing, and
  /// returns false, if more than `most` is lost anywhere.
  bool (*make_up)(Rows<T> sums, Rows<T> lost, int count, T total, T most);
  /// The same, but it stores total - lost.
  bool (*subtract)(Rows<T> weights, Rows<T> lost, int count, T total, T most);
  /// Whole vectors.
  void (*fill)(Rows<T> rows, int count, T value);
  /// Multiplies by total / weights. NaN where the weight is 0 or, if there are any, the centre is NaN.
  void (*reweight)(T* sums, const T* weights, const T* centres, T total, std::ptrdiff_t count);
};

cpu::ForBothReals<Loops> loops();

}  // namespace glconv::conv::missing
