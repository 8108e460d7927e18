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
