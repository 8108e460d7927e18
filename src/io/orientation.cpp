#include "io/orientation.hpp"

#include <utility>

#include "io/xmp.hpp"

namespace glconv::io {

ImageView upright(ImageView stored, int orientation) {
  // Which stored axes run backwards, and whether they trade places.
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Size size = stored.size();
  Strides strides = stored.strides();
  const std::byte* origin =
      stored.address(from_right ? size.width - 1 : 0, from_bottom ? size.height - 1 : 0);
  if (from_right) strides.pixel = -strides.pixel;
  if (from_bottom) strides.row = -strides.row;
  if (swaps_axes(orientation)) {
    std::swap(size.width, size.height);
    std::swap(strides.pixel, strides.row);
  }
  return {origin, size, stored.format(), strides};
}

void describe_upright(Page& page) {
  const int orientation = page.metadata.turned = std::exchange(page.orientation, 1);
  if (orientation == 1) return;
  if (swaps_axes(orientation)) {
    std::swap(page.size.width, page.size.height);
    if (auto& resolution = page.metadata.resolution) std::swap(resolution->x, resolution->y);
  }
  for (Metadata::Item& item : page.metadata.items) {
    if (item.kind == Kind::xmp) item.bytes = upright_xmp(item.bytes);
  }
}

}  // namespace glconv::io
