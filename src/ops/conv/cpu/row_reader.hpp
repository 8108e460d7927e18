#pragma once

#include "cpu/buffer.hpp"
#include "cpu/convert.hpp"
#include "ops/conv/cpu/lookahead.hpp"
#include "ops/conv/cpu/pixel_loops.hpp"
#include "ops/conv/spec.hpp"

namespace glconv::conv {

/// How many values the CPU's rows hold per pixel. An alpha that passes through is summed along with the
/// colour, which costs less than taking it out.
inline int row_lanes(const Spec& spec) {
  return spec.color == ColorMode::luma || spec.color == ColorMode::first ? 1 : spec.input.channels;
}

/// All that the variants know of the input: its type, border and colour mode end here. One per thread.
template <class T>
class RowReader {
 public:
  explicit RowReader(const Spec& spec) : spec_(spec) {}

  /// Later reads take at most `most_pixels`.
  void open(ImageView input, int most_pixels);

  /// The source's `row_lanes` values for each pixel from (x, y) on, which may lie outside the image.
  void read(int x, int y, int pixels, T* values) const;
  /// The same with every channel, before the colour mode.
  void read_channels(int x, int y, int pixels, T* values) const;

  /// The memory that reading a region will touch.
  Lookahead ahead(Rect region) const { return lookahead(input_, region); }

 private:
  void load(const std::byte* from, T* values, std::ptrdiff_t count) const;

  const Spec& spec_;
  cpu::Converter<T> converter_ = cpu::converter<T>(spec_.input.type);
  PixelLoops<T> loops_ = pixel_loops();
  ImageView input_;
  int fold_ = 0;
  std::ptrdiff_t pixel_bytes_ = static_cast<std::ptrdiff_t>(spec_.input.pixel_bytes());
  cpu::Buffer<T> channels_;
};

}  // namespace glconv::conv
