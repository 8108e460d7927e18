#include "files/parts.hpp"

#include <algorithm>

#include "core/numbers.hpp"

namespace glconv::files {
namespace {

Size picture_size_of(const io::Page& page) {
  return page.meaning().picture_size.empty() ? page.size : page.meaning().picture_size;
}

Size lattice_size(Size image, Size cell, int x, int y) {
  return {ceil_div(image.width - x, cell.width), ceil_div(image.height - y, cell.height), image.depth};
}

/// Every cell's pixel at (x, y).
template <class View>
View lattice_of(View image, Size cell, int x, int y) {
  const Strides strides = image.strides();
  return {image.address(x, y),
          lattice_size(image.size(), cell, x, y),
          image.format(),
          {strides.row * cell.height, strides.pixel * cell.width, strides.channel, strides.plane}};
}

Format format_of(const Layer& layer, PixelType type) {
  return layer.alpha ? Format{type, layer.count + 1, true, layer.premultiplied} : Format{type, layer.count};
}

/// The layer's channels with its alpha, which only a single one can be apart from.
template <class View>
View channels_of(View image, const Layer& layer) {
  Strides strides = image.strides();
  if (layer.alpha && layer.count == 1) strides.channel *= *layer.alpha - layer.first;
  return {image.address(0, 0, layer.first), image.size(), format_of(layer, image.type()), strides};
}

/// A further input with the same layers goes layer by layer, and any other goes whole with each.
bool shares_layers(const Pages& pages, std::size_t input) {
  const auto is_alike = [](const Layer& a, const Layer& b) {
    return a.count == b.count && a.alpha == b.alpha;
  };
  return std::ranges::equal(pages[input]->meaning().layers, pages[0]->meaning().layers, is_alike);
}

std::vector<Part> pictures_in(const Meaning& meaning) {
  if (meaning.layers.empty()) return {Part()};
  std::vector<Part> parts;
  for (Layer layer : meaning.layers) {
    if (layer.role != Role::picture) continue;
    const int end = layer.first + layer.count;
    if (layer.alpha && (layer.count != 3 || layer.alpha != end)) layer.count = 1;
    for (; layer.first < end; layer.first += layer.count) parts.push_back({layer});
  }
  return parts;
}

/// Subsampled pixels are taken to lie in the middle of those that they stand for.
Lattice lattice_at(const io::Page& page, int x, int y) {
  const Size cell = page.meaning().subsampling;
  const Size mosaic = page.meaning().mosaic;
  return {picture_size_of(page),
          lattice_size(page.size, mosaic, x, y),
          {cell.width * mosaic.width, cell.height * mosaic.height},
          x * cell.width + (cell.width - 1) / 2.0,
          y * cell.height + (cell.height - 1) / 2.0};
}

}  // namespace

ImageView Part::of_input(const Pages& pages, std::size_t input, ImageView pixels) const {
  if (channels && shares_layers(pages, input)) pixels = channels_of(pixels, *channels);
  // An image of another size, such as a table, is no map of the picture.
  if (!lattice || picture_size_of(*pages[input]) != lattice->picture) return pixels;
  const Meaning& meaning = pages[0]->meaning();
  if (pages[input]->meaning().subsampling.area() == 1) pixels = lattice_of(pixels, meaning.subsampling, 0, 0);
  return lattice_of(pixels, meaning.mosaic, x, y);
}

MutableView Part::of_result(const Meaning& meaning, MutableView result) const {
  return lattice_of(channels ? channels_of(result, *channels) : result, meaning.mosaic, x, y);
}

std::vector<Layout> Part::layouts_of(const Pages& pages) const {
  std::vector<Layout> layouts;
  for (const auto& page : pages) {
    const bool is_layer = channels && shares_layers(pages, layouts.size());
    layouts.push_back(
        {picture_size_of(*page), is_layer ? format_of(*channels, page->format.type) : page->format});
  }
  return layouts;
}

std::vector<Part> parts_of(const io::Page& page) {
  const Size cell = page.meaning().mosaic;
  std::vector<Part> pictures = pictures_in(page.meaning());
  if (!has_lattices(page.meaning())) return pictures;
  std::vector<Part> parts;
  for (const Part& picture : pictures) {
    for (int y = 0; y < std::min(cell.height, page.size.height); ++y) {
      for (int x = 0; x < std::min(cell.width, page.size.width); ++x)
        parts.push_back({picture.channels, lattice_at(page, x, y), x, y});
    }
  }
  return parts;
}

}  // namespace glconv::files
