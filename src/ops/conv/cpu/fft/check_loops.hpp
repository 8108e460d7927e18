#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/targets.hpp"

namespace glconv::conv {

/// One value for each column of some rows.
template <class T>
struct Columns {
  T* peak;
  T* magnitude_sum;
  T* square_sum;
  T* sum;
};

/// A tap, as the distance from a sum to the value under it.
template <class T>
struct Witness {
  std::ptrdiff_t offset;
  T weight;
};

/// What clears each sum of a row of doubt: a witness as large as `peak`, and either a sum as large as `size`
/// or witnesses whose weighted magnitudes add up to `magnitudes`.
template <class T>
struct Demands {
  const T* peak;
  const T* size;
  const T* magnitudes;
};

/// Vector loops that look at a transform's values and mend them. Rows are aligned, and have room for whole
/// vectors. Bit i of a row's words stands for its value i.
template <class T>
struct CheckLoops {
  /// Of the values times `gain`.
  void (*measure)(const T* rows, std::ptrdiff_t pitch, int height, int count, T gain, Columns<T> columns);
  /// Marks the values whose magnitudes are not below their limits.
  void (*mark_reaching)(const T* values, const T* limits, int count, std::uint64_t* words);
  void (*mark_fractions)(const T* values, int count, std::uint64_t* words);
  /// Unmarks the sums that meet the demands. Returns how many it cleared, less those that it could not.
  int (*hear)(std::span<const Witness<T>> witnesses, const T* values, const T* sums,
              const Demands<T>& demands, int count, std::uint64_t* words);
  /// Copies the marked values, rounded if asked.
  void (*copy_marked)(const T* from, T* to, int count, const std::uint64_t* words, bool round);
  /// Puts zeros in place of the values that are not below their limits.
  void (*keep_below)(T* values, const T* limits, int count);
  /// Splits values into the nearest multiples of `quantum`, a power of two, and the rests.
  void (*split)(const T* values, T* multiples, T* rests, int count, T quantum);
  /// Adds the nearest such multiples of the values to the sums.
  void (*add_multiples)(const T* values, T* sums, int count, T quantum);
  /// Rounds the values that lie so close to an integer.
  void (*snap)(T* values, int count, T within);
};

cpu::ForBothReals<CheckLoops> check_loops();

/// Sets each bit whose counterpart `shift` places further on in `from` is set. `from` may be `to`, and has a
/// widest vector of zeros after its `words`.
void or_shifted(std::uint64_t* to, const std::uint64_t* from, std::ptrdiff_t words, std::ptrdiff_t shift);
std::int64_t count_bits(const std::uint64_t* words, std::ptrdiff_t count);

}  // namespace glconv::conv
