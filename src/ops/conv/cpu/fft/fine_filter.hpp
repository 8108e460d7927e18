#pragma once

#include "ops/conv/cpu/fft/tile_filter.hpp"

namespace glconv::conv {

/// A TileFilter with many more digits than T has, for tiles of high dynamic range. It takes values that a
/// gauge has measured, and may use that gauge again. The sums may take the place of the values.
template <class T>
class FineFilter;

/// It transforms in double.
template <>
class FineFilter<float> {
 public:
  /// In transforms of float.
  static constexpr double cost = 2.1;

  FineFilter(const Kernel& taps, Size tile) : filter_(taps, tile) {}

  /// The bounds leave out that a float cannot hold every sum.
  Bounds apply(const TilePair<float>& values, Gauge<float>& gauge, const TilePair<float>& sums,
               TilePair<double>& scratch) const;

 private:
  TileFilter<double> filter_;
};

/// It splits both the values and the weights into leading bits and the rest. The leading bits are so few that
/// rounding makes their sums exact, and the two sums that involve a rest are small, and so are their errors.
template <>
class FineFilter<double> {
 public:
  static constexpr double cost = 2.6;

  FineFilter(const Kernel& taps, Size tile);

  Bounds apply(const TilePair<double>& values, Gauge<double>& gauge, const TilePair<double>& sums,
               TilePair<double>& scratch) const;

 private:
  int value_bits_;
  double weight_quantum_;
  TileFilter<double> whole_;
  TileFilter<double> leading_;
  TileFilter<double> rest_;
};

}  // namespace glconv::conv
