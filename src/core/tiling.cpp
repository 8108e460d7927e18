#include "core/tiling.hpp"

#include "core/numbers.hpp"

namespace glconv {

void for_wrapped_pieces(Size image, Rect window, FunctionRef<void(Rect from, Rect to)> piece) {
  for (int top = 0; top < window.height;) {
    const int row = floor_mod(window.y + top, image.height);
    const int rows = std::min(image.height - row, window.height - top);
    for (int left = 0; left < window.width;) {
      const int column = floor_mod(window.x + left, image.width);
      const int columns = std::min(image.width - column, window.width - left);
      piece({column, row, columns, rows}, {left, top, columns, rows});
      left += columns;
    }
    top += rows;
  }
}

}  // namespace glconv
