#pragma once

#include <algorithm>

#include "core/parallel.hpp"
#include "glconv/image.hpp"

namespace glconv {

/// Cuts a window on an image that repeats in all directions into pieces. Each is given by where it lies in
/// the image, and where in the window.
void for_wrapped_pieces(Size image, Rect window, FunctionRef<void(Rect from, Rect to)> piece);

/// It may be empty.
inline Rect intersection(Rect a, Rect b) {
  const int x = std::max(a.x, b.x);
  const int y = std::max(a.y, b.y);
  const int z = std::max(a.z, b.z);
  return {x,
          y,
          std::min(a.x + a.width, b.x + b.width) - x,
          std::min(a.y + a.height, b.y + b.height) - y,
          z,
          std::min(a.z + a.depth, b.z + b.depth) - z};
}

/// The least that holds both.
inline Rect bounds(Rect a, Rect b) {
  const int x = std::min(a.x, b.x);
  const int y = std::min(a.y, b.y);
  const int z = std::min(a.z, b.z);
  return {x,
          y,
          std::max(a.x + a.width, b.x + b.width) - x,
          std::max(a.y + a.height, b.y + b.height) - y,
          z,
          std::max(a.z + a.depth, b.z + b.depth) - z};
}

/// The same pixels, counted from the corner of `frame`.
inline Rect relative_to(Rect frame, Rect rect) {
  return {rect.x - frame.x, rect.y - frame.y, rect.width, rect.height, rect.z - frame.z, rect.depth};
}

/// The other way round.
inline Rect placed_in(Rect frame, Rect rect) {
  return {rect.x + frame.x, rect.y + frame.y, rect.width, rect.height, rect.z + frame.z, rect.depth};
}

/// Cuts a region into tiles, counted from its corner. The last along each axis may be smaller.
void for_tiles(Size region, Size tile, FunctionRef<void(Rect)> use);

inline bool contains(Rect outer, Rect inner) { return intersection(outer, inner) == inner; }

}  // namespace glconv
