#pragma once

#include <cstddef>
#include <span>

#include "cpu/targets.hpp"
#include "glconv/convolution.hpp"

namespace glconv::edge_preserving {

/// The loops go on to a multiple of so many pixels.
constexpr int pixels_at_once = 64;

template <class T>
struct Tap {
  /// From the pixel's own value.
  std::ptrdiff_t offset;
  /// Of its weight by distance, to base 2.
  T exponent;
};

/// A row of pixels whose channels lie apart, and what is summed for them: the weighted differences of each
/// colour, and then the weights. Those lie as far apart.
template <class T>
struct Row {
  T* source;
  T* sums;
};

enum class Summing : std::uint8_t {
  /// Differences are scaled first, and those without weight are left out, so they may be anything.
  guarded,
  /// All values are finite, and close enough for their squares.
  differences,
  /// The same, and the values themselves are summed, which rounds more.
  values
};

/// What all rows of a block share.
template <class T>
struct Layout {
  std::ptrdiff_t channel_step;
  int pixels;
  int colors;
  /// Multiplies differences.
  T scale;
  Summing summing;
  /// For one row of weights to each pixel of a chord.
  T* weights;
  std::ptrdiff_t weight_step;
};

/// Pixels side by side, as steps along x from another.
template <class T>
struct Chord {
  int first;
  /// Of their weights by distance, to base 2.
  std::span<const T> exponents;
};

template <class T>
struct Loops {
  /// Two pixels have the same weight for each other. So this adds to the sums of both rows, for each pixel of
  /// `own` and those of the chord in `other`. It goes beyond the ends of the rows by twice the chord's reach
  /// and `pixels_at_once`.
  void (*add_pairs)(const Layout<T>& layout, Row<T> own, Row<T> other, Chord<T> chord);
  /// Puts the results in place of the sums. Missing pixels have had no weight, and stay missing.
  void (*finish)(const Layout<T>& layout, Row<T> row);
  /// Afterwards, for the other two modes. The taps are all but the pixel's own.
  void (*treat_gaps)(const Layout<T>& layout, Row<T> row, std::span<const Tap<T>> taps, Missing missing);
  /// NaN if there is one.
  T (*largest_magnitude)(const T* values, std::ptrdiff_t count);
};

cpu::ForBothReals<Loops> bilateral_loops();

}  // namespace glconv::edge_preserving
