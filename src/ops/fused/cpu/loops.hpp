#pragma once

#include <array>
#include <cstddef>

#include "core/program.hpp"
#include "cpu/targets.hpp"
#include "ops/conv/cpu/sums.hpp"

namespace glconv::fused {

using conv::batch_rows;
/// The loops make a multiple of this many values in each row.
constexpr int run_length = 32;
/// The most taps that one loop sums.
constexpr int most_taps_at_once = 6;

/// An argument of a loop.
template <class T>
struct Rows {
  /// One for each row of the batch.
  const T* const* rows = nullptr;
  /// Where the loop starts in them.
  std::ptrdiff_t first = 0;
  /// It is applied to the index: all ones, or 0 for rows that hold one vector of the same value.
  std::ptrdiff_t mask = -1;
};

/// One instruction for a batch of rows.
template <class T>
struct Batch {
  std::array<Rows<T>, 3> arguments;
  T* results = nullptr;
  std::ptrdiff_t pitch = 0;
  /// The first column, counted from the strip's, and how many there are.
  int first = 0;
  int count = 0;
  /// Of the first result, in the whole image.
  glm::ivec2 position{};
  int plane = 0;
  const program::Instruction* instruction = nullptr;
  /// For `fetch`: the table's interleaved values.
  const T* table = nullptr;
  Size table_size;
  int table_channels = 1;
  conv::Fetcher* fetcher = nullptr;
};

template <class T>
struct Tap {
  int x;
  int y;
  T weight;
};

template <class T>
using Loop = void (*)(const Batch<T>&);

/// What the CPU does in one loop beside a program's own codes.
enum class Extra : std::uint8_t { copy, multiply_add, multiply_subtract, subtract_product };

template <class T>
struct Loops {
  /// Null for the codes that need none.
  Loop<T> (*for_code)(program::Code);
  Loop<T> (*for_extra)(Extra);
  /// Sums taps over the first argument, which has a row for every `y` of them, and stores or adds that.
  void (*sum_taps)(const Batch<T>& batch, std::span<const Tap<T>> taps, bool add);
  /// The same for an outer product of three taps each way, of which only the middle ones may be zero.
  void (*sum_square)(const Batch<T>& batch, const std::array<T, 3>& column, const std::array<T, 3>& row);
  /// The least or the greatest value under taps.
  void (*extreme_of_taps)(const Batch<T>& batch, std::span<const Tap<T>> taps, bool greatest);
  /// Between interleaved values and a row for each channel. Both go on to the end of a run.
  void (*split)(const T* from, std::span<T* const> to, int pixels);
  void (*merge)(std::span<T* const> from, T* to, int pixels);
};

cpu::ForBothReals<Loops> loops();

}  // namespace glconv::fused
