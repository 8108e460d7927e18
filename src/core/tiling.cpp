#include "core/tiling.hpp"

#include "core/numbers.hpp"

namespace glconv {

namespace {

/// Calls piece(from, to, length) along one axis.
void for_wrapped_spans(int image, int first, int length, FunctionRef<void(int, int, int)> piece) {
  for (int done = 0; done < length;) {
    const int from = floor_mod(first + done, image);
    const int count = std::min(image - from, length - done);
    piece(from, done, count);
    done += count;
  }
}

}  // namespace

void for_wrapped_pieces(Size image, Rect window, FunctionRef<void(Rect from, Rect to)> piece) {
  for_wrapped_spans(image.depth, window.z, window.depth, [&](int plane, int front, int planes) {
    for_wrapped_spans(image.height, window.y, window.height, [&](int row, int top, int rows) {
      for_wrapped_spans(image.width, window.x, window.width, [&](int column, int left, int columns) {
        piece({column, row, columns, rows, plane, planes}, {left, top, columns, rows, front, planes});
      });
    });
  });
}

void for_tiles(Size region, Size tile, FunctionRef<void(Rect)> use) {
  for (int z = 0; z < region.depth; z += tile.depth) {
    for (int y = 0; y < region.height; y += tile.height) {
      for (int x = 0; x < region.width; x += tile.width)
        use(intersection({x, y, tile.width, tile.height, z, tile.depth}, Rect::all_of(region)));
    }
  }
}

}  // namespace glconv
