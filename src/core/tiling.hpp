#pragma once

#include <algorithm>

#include "core/parallel.hpp"
#include "glconv/image.hpp"

namespace glconv {

/// Cuts one axis of a filter into pieces. Each piece of the input is filtered as an image of its own, and the
/// outputs that its false edges spoil are dropped.
struct AxisCut {
  int input_length = 0;
  int output_length = 0;
  /// The filter's reach.
  int before = 0;
  int after = 0;
  bool wraps = false;
  /// The longest piece of input. It is the whole length, or at least shortest_piece().
  int longest = 0;

  struct Piece {
    /// With `wraps`, these may lie outside the image.
    int input_first;
    int input_length;
    int output_first;
    int output_length;
    /// Where the outputs that are kept start in the piece's own result.
    int kept_from;
  };

  static int shortest_piece(int halo) { return 2 * halo + 2; }

  int outputs_per_piece() const { return longest >= input_length ? output_length : longest - before - after; }

  Piece piece_from(int output_first) const {
    const int output_end = std::min(output_first + outputs_per_piece(), output_length);
    int first = output_first - before;
    int end = output_end + after;
    if (longest >= input_length) {
      first = 0;
      end = input_length;
    } else if (!wraps) {
      // A piece at a true edge has to hold all that the border mirrors.
      const int mirrored = shortest_piece(before + after) - 1;
      first = std::clamp(first, 0, input_length - mirrored);
      end = std::clamp(end, mirrored, input_length);
    }
    return {first, end - first, output_first, output_end - output_first, output_first - first};
  }
};

/// Cuts a window on an image that repeats in all directions into pieces. Each is given by where it lies in
/// the image, and where in the window.
void for_wrapped_pieces(Size image, Rect window, FunctionRef<void(Rect from, Rect to)> piece);

/// It may be empty.
inline Rect intersection(Rect a, Rect b) {
  const int x = std::max(a.x, b.x);
  const int y = std::max(a.y, b.y);
  return {x, y, std::min(a.x + a.width, b.x + b.width) - x, std::min(a.y + a.height, b.y + b.height) - y};
}

/// The least that holds both.
inline Rect bounds(Rect a, Rect b) {
  const int x = std::min(a.x, b.x);
  const int y = std::min(a.y, b.y);
  return {x, y, std::max(a.x + a.width, b.x + b.width) - x, std::max(a.y + a.height, b.y + b.height) - y};
}

inline bool contains(Rect outer, Rect inner) { return intersection(outer, inner) == inner; }

}  // namespace glconv
