#pragma once

#include "core/tiling.hpp"
#include "pipeline/chain.hpp"

namespace glconv::pipeline {

/// Runs a chain on a large host image in tiles, so that the image need not fit the device, and so that the
/// upload of one tile, the shaders of another and the download of a third overlap.
class Tiles {
 public:
  explicit Tiles(gl::Context& context);

  /// Whether the image is beyond the device's limits in one piece.
  bool too_large(Size image, Format format, Reach reach) const;
  /// The largest tile of this image. It is the image's size if that should go in one piece.
  Size tile_size(Size image, Format format, Reach reach) const;
  /// Makes later tiles smaller than this one, for a device that is short of memory. False if it cannot.
  bool shrink_below(Size tile);

  /// The views do not overlap. A reach that wraps is that of a single step.
  void run(Chain& chain, ImageView input, MutableView output, Reach reach, bool verify);

 private:
  double most_pixels(Format format) const;
  void run_tile(Chain& chain, ImageView tile, Size result_size, Rect kept, MutableView output, bool verify);

  gl::Context& context_;
  double memory_pixels_ = 1 << 26;
  std::array<gl::Store, 2> inputs_;
  std::array<gl::Store, 2> outputs_;
  std::size_t turn_ = 0;
};

}  // namespace glconv::pipeline
