#pragma once

#include <array>

#include "core/interruption.hpp"
#include "cpu/buffer.hpp"
#include "ops/conv/cpu/fft/loops.hpp"

namespace glconv::conv {

/// A size for each tile of a pair, from its top left corner.
using Extents = std::array<Size, 2>;

/// Two real tiles of interleaved lanes, which ride through the transform as its real and imaginary parts.
/// Their rows alternate: line 2y + t is row y of tile t.
template <class T>
class TilePair {
 public:
  /// Its values are not set.
  void reshape(Size size, int lanes) {
    values_.reshape_unfilled(2 * size.height, std::ptrdiff_t{size.width} * lanes);
    scratch_.reshape(1, fft_line_values<T>(size.width, lanes));
    peaks_.reshape(1, std::ptrdiff_t{size.width} * lanes);
    size_ = size;
    lanes_ = lanes;
  }

  Size size() const { return size_; }
  int lanes() const { return lanes_; }
  int lines() const { return 2 * size_.height; }
  int line_values() const { return size_.width * lanes_; }
  std::ptrdiff_t pitch() const { return values_.pitch(); }
  T* line(int index) const { return values_.row(index); }
  T* row(int tile, int y) const { return line(2 * y + tile); }
  void clear() const { cpu::fill_with_zeros(line(0), lines() * pitch()); }
  void copy_to(const TilePair& other) const { std::copy(line(0), line(lines()), other.line(0)); }

  FftTile<T> along(const FftAxis<T>& across, const FftAxis<T>& down, bool find_peaks = false) const {
    stop_if_interrupted();
    return {values_.row(),
            values_.pitch(),
            lanes_,
            &across,
            &down,
            scratch_.row(),
            find_peaks ? peaks_.row() : nullptr};
  }
  /// The largest magnitude in one lane, after a transform that was to find it.
  double peak(int lane) const {
    T most = 0;
    for (int i = lane; i < line_values(); i += lanes_) most = std::max(most, peaks_.row()[i]);
    return most;
  }

 private:
  cpu::Buffer<T> values_;
  cpu::Buffer<T> scratch_;
  cpu::Buffer<T> peaks_;
  Size size_;
  int lanes_ = 1;
};

}  // namespace glconv::conv
