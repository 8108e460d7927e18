#include "pipeline/tiles.hpp"

#include <cmath>

#include "gl/staging.hpp"
#include "gl/transfer.hpp"

namespace glconv::pipeline {
namespace {

/// The most pixels that a row in a buffer is padded by.
constexpr int padding = 128;

Size halo_of(Reach reach) { return {reach.left + reach.right, reach.above + reach.below}; }

/// The pixels of the largest image that a chain can make of this input.
double footprint(Size input, Size halo) {
  return (1.0 * input.width + halo.width + padding) * (input.height + halo.height);
}

}  // namespace

Tiles::Tiles(gl::Context& context)
    : context_(context),
      inputs_{gl::Store(&context), gl::Store(&context)},
      outputs_{gl::Store(&context), gl::Store(&context)} {}

double Tiles::most_pixels(Format format) const {
  if (context_.native_storage() != Storage::buffer) return memory_pixels_;
  const auto widest = static_cast<double>(format.with(PixelType::f64).pixel_bytes());
  return std::min(memory_pixels_, static_cast<double>(context_.caps().info.limits.buffer_bytes) / widest);
}

bool Tiles::too_large(Size image, Format format, Reach reach) const {
  const Size halo = halo_of(reach);
  return std::max(image.width + halo.width, image.height + halo.height) >
             context_.caps().info.limits.texture_size ||
         footprint(image, halo) > most_pixels(format);
}

Size Tiles::tile_size(Size image, Format format, Reach reach) const {
  // Enough to fill a large GPU, and few enough that a 4K frame makes several.
  constexpr double overlapping_pixels = 1 << 21;
  const Size halo = halo_of(reach);
  const double wanted_rows = std::max(overlapping_pixels / image.width, 16.0) + 8.0 * halo.height;
  const bool worth_overlapping =
      context_.native_storage() == Storage::buffer && !reach.wraps && image.height > 1.5 * wanted_rows;
  if (!worth_overlapping && !too_large(image, format, reach)) return image;

  const int side = context_.caps().info.limits.texture_size;
  const double pixels = most_pixels(format);
  const double widest = std::max(std::sqrt(pixels), pixels / (5.0 * halo.height + 16)) - halo.width - padding;
  const auto fit = [](double wanted, int length, int axis_halo) {
    return static_cast<int>(
        std::min<double>(std::max<double>(wanted, AxisCut::shortest_piece(axis_halo)), length));
  };
  const int width = fit(std::min<double>(widest, side - halo.width), image.width, halo.width);
  const double rows = std::min<double>(pixels / (width + halo.width + padding), side) - halo.height;
  return {width,
          fit(std::min(rows, std::max(wanted_rows, overlapping_pixels / width)), image.height, halo.height)};
}

bool Tiles::shrink_below(Size tile) {
  constexpr double fewest_pixels = 1 << 16;
  memory_pixels_ = std::min(memory_pixels_, static_cast<double>(tile.area())) / 4;
  return memory_pixels_ >= fewest_pixels;
}

void Tiles::run(Chain& chain, ImageView input, MutableView output, Reach reach, bool verify) {
  const Size largest = tile_size(input.size(), input.format(), reach);
  const AxisCut across{input.width(), output.width(), reach.left, reach.right, reach.wraps, largest.width};
  const AxisCut down{input.height(), output.height(), reach.above, reach.below, reach.wraps, largest.height};
  gl::Store gathered;
  context_.run([&] {
    const gl::Staging::Downloads downloads(context_.staging());
    for (int top = 0; top < output.height(); top += down.outputs_per_piece()) {
      for (int left = 0; left < output.width(); left += across.outputs_per_piece()) {
        const AxisCut::Piece x = across.piece_from(left);
        const AxisCut::Piece y = down.piece_from(top);
        const Rect read{x.input_first, y.input_first, x.input_length, y.input_length};
        const MutableView wrapped =
            reach.wraps ? gathered.shape(Storage::host, read.size(), input.format()).host() : MutableView();
        if (reach.wraps) copy_wrapped(input, read.x, read.y, wrapped);
        const Size result{read.width + output.width() - input.width(),
                          read.height + output.height() - input.height()};
        run_tile(chain, reach.wraps ? ImageView(wrapped) : input.region(read), result,
                 {x.kept_from, y.kept_from, x.output_length, y.output_length},
                 output.region({left, top, x.output_length, y.output_length}), verify);
      }
    }
    context_.staging().drain();
  });
}

void Tiles::run_tile(Chain& chain, ImageView tile, Size result_size, Rect kept, MutableView output,
                     bool verify) {
  turn_ ^= 1;
  const bool overlapped = chain.stays_in_buffers() && !verify;
  const Surface result =
      outputs_[turn_].shape(overlapped ? Storage::buffer : Storage::host, result_size, output.format());
  const Surface source =
      overlapped ? inputs_[turn_].shape(Storage::buffer, tile.size(), tile.format()) : tile;
  if (overlapped) gl::start_copy(context_, tile, source);
  chain.run(source, result, verify);
  gl::start_copy(context_, result.region(kept), output);
}

}  // namespace glconv::pipeline
