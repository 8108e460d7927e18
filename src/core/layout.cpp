#include "core/layout.hpp"

#include "core/fail.hpp"

namespace glconv {

void check_layout(Size size, Format format) {
  // Values in a row are counted in int, with room for borders.
  constexpr std::int64_t max_row_values = 1 << 30;
  if (size.width < 0 || size.height < 0 || size.depth < 0)
    fail<InvalidArgument>("an image cannot be {}", to_string(size));
  if (format.channels < 1) fail<InvalidArgument>("an image cannot have {} channels", format.channels);
  if (format.alpha && format.channels != 2 && format.channels != 4) {
    fail<InvalidArgument>("an image with alpha has 2 or 4 channels, not {}", format.channels);
  }
  if (std::int64_t{size.width} * format.channels > max_row_values ||
      std::int64_t{size.height} * size.depth > max_row_values) {
    fail<InvalidArgument>("an image of {} and {} is too large", to_string(size), to_string(format));
  }
}

void check_inside(Rect rect, Size size) {
  if (rect.x < 0 || rect.y < 0 || rect.width > size.width - rect.x || rect.height > size.height - rect.y ||
      rect.z < 0 || rect.depth > size.depth - rect.z) {
    fail<InvalidArgument>("a region of {} at {},{}{} does not lie inside an image of {}",
                          to_string(rect.size()), rect.x, rect.y,
                          rect.z != 0 ? fmt::format(",{}", rect.z) : "", to_string(size));
  }
}

}  // namespace glconv
