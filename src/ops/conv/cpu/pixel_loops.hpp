#pragma once

#include <cstddef>

#include "cpu/targets.hpp"

namespace glconv::conv {

/// Vector loops over rows of interleaved pixels. Where there is alpha, it is the last of 2 or 4 channels.
template <class T>
struct PixelLoops {
  /// Makes one value of each pixel: its luma, or its first channel.
  void (*gather)(const T* values, T* greys, std::ptrdiff_t pixels, int channels, bool luma);
  /// Copies one value to all the channels of each pixel.
  void (*spread)(const T* greys, T* values, std::ptrdiff_t pixels, int channels);
  /// Multiplies colour by alpha.
  void (*premultiply)(T* values, std::ptrdiff_t count, int channels);
  /// Colour becomes scale * colour / alpha + offset, with 0 for the quotient where alpha is 0.
  void (*unpremultiply)(T* values, std::ptrdiff_t count, int channels, T scale, T offset);
  /// Colour becomes scale * colour + offset, and alpha that of `original`.
  void (*restore_alpha)(T* values, const T* original, std::ptrdiff_t count, int channels, T scale, T offset);
  /// The index of the first NaN or Inf, or else `count`.
  std::ptrdiff_t (*find_non_finite)(const T* values, std::ptrdiff_t count);
  /// The same for the first value that is not NaN.
  std::ptrdiff_t (*find_number)(const T* values, std::ptrdiff_t count);
  void (*scale)(T* values, std::ptrdiff_t count, T factor);
  void (*add_constant)(T* values, std::ptrdiff_t count, T constant);
  void (*add_scaled)(T* sums, const T* values, std::ptrdiff_t count, T factor);
};

cpu::ForBothReals<PixelLoops> pixel_loops();

}  // namespace glconv::conv
