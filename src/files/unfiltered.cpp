#include "files/unfiltered.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "io/conversion.hpp"

namespace glconv::files {

// A tie goes to the earlier pixel, as it does for io::shift_of().
int nearest(int pixel, Placement::Line line, int first, int end) {
  return static_cast<int>(
      std::clamp<double>(std::ceil((pixel + 0.5 - line.shift) / line.scale) - 1, first, end - 1));
}

bool has_unfiltered_layers(const Meaning& meaning) {
  return !std::ranges::all_of(meaning.layers, is_filtered);
}

Rect rows_behind(Rect region, Size input, const Placement& placement) {
  const int first = nearest(region.y, placement.y, 0, input.height);
  return {0, first, input.width,
          nearest(region.y + region.height - 1, placement.y, 0, input.height) + 1 - first};
}

void copy_nearest(ImageView input, int input_row, const Layer& channels, const Placement& placement,
                  int first_row, MutableView output) {
  ImageView from = input.channel_range(channels.first, channels.count);
  const MutableView to = output.channel_range(channels.first, channels.count);
  const Image converted = from.type() == to.type() ? Image() : io::with_type(Image(from), to.type());
  if (from.type() != to.type()) from = converted;
  std::vector<int> columns(to.width());
  for (int x = 0; x < to.width(); ++x) columns[x] = nearest(x, placement.x, 0, from.width());
  const bool keeps_columns = placement.x == Placement::Line() && from.width() == to.width();
  const std::size_t pixel_bytes = to.format().pixel_bytes();
  for (int y = 0; y < to.height(); ++y) {
    const int row = nearest(first_row + y, placement.y, input_row, input_row + input.height()) - input_row;
    if (keeps_columns) {
      copy_pixels(from.region({0, row, from.width(), 1}), to.region({0, y, to.width(), 1}));
      continue;
    }
    for (int x = 0; x < to.width(); ++x)
      std::memcpy(to.address(x, y), from.address(columns[x], row), pixel_bytes);
  }
}

}  // namespace glconv::files
