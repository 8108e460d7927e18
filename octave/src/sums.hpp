#pragma once

#include "arrays/array_filter.hpp"
#include "core/parallel.hpp"
#include "value.hpp"

// What the functions on arrays share. Arrays are filtered as they lie, so their columns are glconv's rows.
namespace glconv::octave {

/// Keeps the plans of all of them.
arrays::ArrayFilter& array_filter();

/// A side of a window along one of `rank` dimensions, centred as MATLAB centres it.
arrays::Side side_along(int dimension, int rank, std::ptrdiff_t length);

struct Weights {
  /// Flipped, they convolve. Else they correlate.
  Weights(const Value& array, Lengths sides, bool flips);
  /// A real pair, whose outer product convolves.
  Weights(const Value& column, const Value& row);

  /// Whether they are finite and not huge, and run along three dimensions at most.
  bool are_usable() const;

  Lengths lengths;
  /// The real parts, and then any imaginary ones. For a pair, its two vectors.
  std::vector<std::vector<double>> parts;
  bool is_pair = false;
};

/// The weighted sums over a readable image, in a new array of this type. Integers round half away from zero.
Value sums(const Value& image, const Weights& weights, Border border, Shape shape, PixelType type);

/// Of their result.
Lengths result_lengths(Lengths image, Lengths weights, Shape shape);

/// Filters the image at once, or part by part where the imaginary parts need another border than the real
/// ones.
void with_real_border(const Value& image, const Lengths& lengths, Border border, const arrays::ArrayView& to,
                      FunctionRef<void(const arrays::ArrayView&, Border, const arrays::ArrayView&)> filter);

}  // namespace glconv::octave
