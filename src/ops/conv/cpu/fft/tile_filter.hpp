#pragma once

#include <cmath>
#include <limits>

#include "ops/conv/cpu/fft/gauge.hpp"
#include "ops/conv/cpu/pixel_loops.hpp"

namespace glconv::conv {

/// For each lane, the most that a sum can be off by.
using Bounds = std::vector<double>;

/// The most that denormal numbers can add to a sum's error, in tiles whose gain_for() is 1.
template <class T>
double underflow_error() {
  return std::sqrt(std::numeric_limits<T>::min()) * std::numeric_limits<T>::epsilon();
}

/// What a bank gives its filters. These can only be applied to values that one of them has transformed.
template <class T>
struct SpectrumRoom {
  /// Aligned, for `fft_spectrum_values`. It is lent, since fresh pages cost more than the transforms.
  T* spectrum = nullptr;
  /// Only for as long as the filter is being made.
  TilePair<T>* scratch = nullptr;
  /// Taps and values are both shifted cyclically by this much, so that symmetry about it halves a spectrum.
  glm::ivec2 centre{};
  Symmetry symmetry = Symmetry::none;
};

/// Multiplies tiles by a kernel's spectrum. The sum whose first tap lies over a pixel is left at that pixel.
template <class T>
class TileFilter {
 public:
  TileFilter(const Kernel& taps, Size tile, SpectrumRoom<T> room = {});

  /// For values whose gain_for() is 1, with no bound. Only the first `kept_pixels` of each row come out
  /// right. Here and below, `transformed` stands for the values, if given.
  void apply(const TilePair<T>& tiles, int kept_pixels, const T* transformed = nullptr) const;
  /// For any finite values, given their levels.
  Bounds apply(const TilePair<T>& tiles, const std::vector<Levels>& levels,
               const T* transformed = nullptr) const;
  /// The first half of either, which is the same for all kernels.
  void transform(const TilePair<T>& values, const TilePair<T>& scratch, const std::vector<Levels>& levels,
                 cpu::Buffer<T>& transformed) const;

  const FftAxis<T>& across() const { return across_; }
  const FftAxis<T>& down() const { return down_; }
  const T* spectrum() const { return spectrum_; }
  const TransformError& error() const { return error_; }

 private:
  void scale(const TilePair<T>& tiles, T factor) const;
  void correlate(const FftTile<T>& tile, int kept_pixels, const T* transformed) const;

  FftAxis<T> across_;
  FftAxis<T> down_;
  TransformError error_;
  FftLoops<T> loops_ = fft_loops();
  PixelLoops<T> pixel_loops_ = pixel_loops();
  cpu::Buffer<T> own_spectrum_;
  T* spectrum_;
  glm::ivec2 centre_;
  Symmetry symmetry_;
};

}  // namespace glconv::conv
