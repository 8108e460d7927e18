#include "ops/conv/cpu/fft/tile_filter.hpp"

#include <algorithm>
#include <cmath>

namespace glconv::conv {

template <class T>
TileFilter<T>::TileFilter(const Kernel& taps, Size tile, SpectrumRoom<T> room)
    : across_(tile.width),
      down_(tile.height),
      error_(taps, sizeof(T) == 8 ? PixelType::f64 : PixelType::f32),
      spectrum_(room.spectrum),
      centre_(room.centre),
      symmetry_(room.symmetry) {
  const double gain = 1.0 / static_cast<double>(tile.area());
  // Smaller weights vanish in the transform's rounding, and would slow it down as denormals.
  const double least = 0x1p-80 * taps.abs_sum();
  TilePair<T> own_scratch;
  TilePair<T>& kernel = room.scratch != nullptr ? *room.scratch : own_scratch;
  kernel.reshape(tile, 1);
  kernel.clear();
  for (int y = 0; y < taps.height(); ++y) {
    T* const row = kernel.row(0, y - centre_.y + (y < centre_.y ? tile.height : 0));
    for (int x = 0; x < taps.width(); ++x) {
      if (std::abs(taps.at(x, y)) >= least)
        row[x - centre_.x + (x < centre_.x ? tile.width : 0)] = taps.at(x, y) * gain;
    }
  }
  if (spectrum_ == nullptr) {
    own_spectrum_.reshape_unfilled(1, fft_spectrum_values(tile.width, tile.height, 1, symmetry_));
    spectrum_ = own_spectrum_.row();
  }
  if (symmetry_ == Symmetry::none) {
    loops_.transform(kernel.along(across_, down_), spectrum_);
  } else {
    loops_.transform_symmetric(kernel.along(across_, down_), symmetry_, spectrum_);
  }
}

template <class T>
void TileFilter<T>::scale(const TilePair<T>& tiles, T factor) const {
  if (factor == 1) return;
  for (int line = 0; line < tiles.lines(); ++line)
    pixel_loops_.scale(tiles.line(line), tiles.line_values(), factor);
}

template <class T>
void TileFilter<T>::correlate(const FftTile<T>& tile, int kept_pixels, const T* transformed) const {
  if (transformed == nullptr) return loops_.correlate(tile, spectrum_, kept_pixels);
  loops_.correlate_spectra(tile, transformed, spectrum_, symmetry_, kept_pixels);
}

template <class T>
void TileFilter<T>::transform(const TilePair<T>& values, const TilePair<T>& scratch,
                              const std::vector<Levels>& levels, cpu::Buffer<T>& transformed) const {
  transformed.reshape(1, fft_spectrum_values(across_.size, down_.size, values.lanes()));
  for (int line = 0; line < values.lines(); ++line) {
    const T* const from = values.line((line + 2 * centre_.y) % values.lines());
    std::rotate_copy(from, from + centre_.x * values.lanes(), from + values.line_values(),
                     scratch.line(line));
  }
  scale(scratch, gain_for<T>(peak_of(levels)));
  loops_.transform(scratch.along(across_, down_), transformed.row());
}

template <class T>
void TileFilter<T>::apply(const TilePair<T>& tiles, int kept_pixels, const T* transformed) const {
  correlate(tiles.along(across_, down_), kept_pixels, transformed);
}

template <class T>
Bounds TileFilter<T>::apply(const TilePair<T>& tiles, const std::vector<Levels>& levels,
                            const T* transformed) const {
  Bounds bounds(tiles.lanes());
  if (peak_of(levels) == 0) {
    if (transformed != nullptr) tiles.clear();
    return bounds;
  }
  const double gain = gain_for<T>(peak_of(levels));
  if (transformed == nullptr) scale(tiles, gain);
  // The sums that wrap around are not kept, but their errors spread like all others.
  correlate(tiles.along(across_, down_, true), across_.size, transformed);
  scale(tiles, 1 / gain);
  for (int lane = 0; lane < tiles.lanes(); ++lane) {
    if (levels[lane].peak > 0)
      bounds[lane] = error_.bound(levels[lane], tiles.peak(lane) / gain) + underflow_error<T>() / gain;
  }
  return bounds;
}

template class TileFilter<float>;
template class TileFilter<double>;

}  // namespace glconv::conv
