#include "files/parts.hpp"

#include <algorithm>
#include <array>

#include "core/numbers.hpp"
#include "io/conversion.hpp"

namespace glconv::files {
namespace {

/// Every cell's pixel at (x, y).
template <class View>
View lattice_of(View image, Size cell, int x, int y) {
  const Strides strides = image.strides();
  return {image.address(x, y),
          {ceil_div(image.width() - x, cell.width), ceil_div(image.height() - y, cell.height)},
          image.format(),
          {strides.row * cell.height, strides.pixel * cell.width, strides.channel}};
}

/// These channels with the layer's alpha, which only a single one can be apart from.
template <class View>
View with_alpha(View image, const Layer& layer, int first, int count) {
  Strides strides = image.strides();
  if (count == 1) strides.channel *= *layer.alpha - first;
  return {image.address(0, 0, first),
          image.size(),
          {image.type(), count + 1, true, layer.premultiplied},
          strides};
}

std::vector<Part> pictures_in(const Meaning& meaning, ImageView input, MutableView output) {
  if (meaning.layers.empty()) return {{input, output}};
  std::vector<Part> parts;
  for (const Layer& layer : meaning.layers) {
    if (layer.role != Role::picture) continue;
    const int end = layer.first + layer.count;
    if (!layer.alpha) {
      parts.push_back(
          {input.channel_range(layer.first, layer.count), output.channel_range(layer.first, layer.count)});
      continue;
    }
    const int count = layer.count == 3 && layer.alpha == end ? 3 : 1;
    for (int first = layer.first; first < end; first += count)
      parts.push_back({with_alpha(input, layer, first, count), with_alpha(output, layer, first, count)});
  }
  return parts;
}

/// Subsampled pixels are taken to lie in the middle of those that they stand for.
Lattice lattice_at(const Meaning& meaning, Size page, Size size, int x, int y) {
  const Size cell = meaning.subsampling;
  return {meaning.picture_size.empty() ? page : meaning.picture_size,
          size,
          {cell.width * meaning.mosaic.width, cell.height * meaning.mosaic.height},
          x * cell.width + (cell.width - 1) / 2.0,
          y * cell.height + (cell.height - 1) / 2.0};
}

}  // namespace

Size result_size(const Pipeline& steps, const Meaning& meaning, Size input) {
  const Size cell = meaning.mosaic;
  if (cell.area() == 1 && meaning.subsampling.area() == 1) return steps.output_size(input);
  // Maps fit only the whole picture, and kernels have to fit the smallest lattice.
  const Size whole = meaning.picture_size.empty() ? input : meaning.picture_size;
  if (steps.reach())
    steps.output_size({std::max(input.width / cell.width, 1), std::max(input.height / cell.height, 1)});
  const Size grown = steps.output_size(whole);
  const Size size{input.width + (grown.width - whole.width) * cell.width,
                  input.height + (grown.height - whole.height) * cell.height};
  if (size.empty()) fail("the valid result is empty: the kernel does not fit inside each colour or field");
  return size;
}

std::vector<Part> parts_of(const Meaning& meaning, ImageView input, MutableView output) {
  const Size cell = meaning.mosaic;
  std::vector<Part> pictures = pictures_in(meaning, input, output);
  if (cell.area() == 1 && meaning.subsampling.area() == 1) return pictures;
  if (input.size() != output.size() && (input.width() < cell.width || input.height() < cell.height))
    fail("an image of {} lacks some of its colours or fields, so it cannot change size",
         to_string(input.size()));
  std::vector<Part> parts;
  for (const Part& picture : pictures) {
    for (int y = 0; y < std::min(cell.height, input.height()); ++y) {
      for (int x = 0; x < std::min(cell.width, input.width()); ++x) {
        const ImageView pixels = lattice_of(picture.input, cell, x, y);
        parts.push_back({pixels, lattice_of(picture.output, cell, x, y),
                         lattice_at(meaning, input.size(), pixels.size(), x, y)});
      }
    }
  }
  return parts;
}

void copy_other_layers(const Meaning& meaning, ImageView input, MutableView output) {
  for (const Layer& layer : meaning.layers) {
    if (layer.role != Role::picture && layer.role != Role::alpha)
      copy_centred(input.channel_range(layer.first, layer.count),
                   output.channel_range(layer.first, layer.count));
  }
}

void copy_centred(ImageView input, MutableView output) {
  if (input.type() != output.type()) return copy_centred(io::with_type(Image(input), output.type()), output);
  const int left = io::shift_of(output.width() - input.width());
  const int top = io::shift_of(output.height() - input.height());
  // The input and the eight pieces around it, in which a stride of zero repeats an edge.
  const auto ends = [](int shift, int inner, int outer) {
    return std::array{0, std::max(shift, 0), std::min(shift + inner, outer), outer};
  };
  const std::array columns = ends(left, input.width(), output.width());
  const std::array rows = ends(top, input.height(), output.height());
  for (std::size_t j = 0; j < 3; ++j) {
    for (std::size_t i = 0; i < 3; ++i) {
      const Rect piece{columns.at(i), rows.at(j), columns.at(i + 1) - columns.at(i),
                       rows.at(j + 1) - rows.at(j)};
      if (piece.size().empty()) continue;
      const Strides strides{j == 1 ? input.strides().row : 0, i == 1 ? input.strides().pixel : 0,
                            input.strides().channel};
      const std::byte* first = input.address(std::clamp(piece.x - left, 0, input.width() - 1),
                                             std::clamp(piece.y - top, 0, input.height() - 1));
      copy_pixels({first, piece.size(), input.format(), strides}, output.region(piece));
    }
  }
}

}  // namespace glconv::files
