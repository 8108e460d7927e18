#include "ops/conv/cpu/fft/gauge.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace glconv::conv {
namespace {

/// About `wanted`, but so that no sliver is left of `length`.
int even_part(int length, int wanted) {
  return std::max(ceil_div(length, std::max((length + wanted / 2) / wanted, 1)), 1);
}

}  // namespace

double peak_of(const std::vector<Levels>& lanes) { return std::ranges::max(lanes, {}, &Levels::peak).peak; }

template <class T>
T gain_for(double peak) {
  constexpr int most = std::numeric_limits<T>::max_exponent - 2;
  const int exponent = peak > 0 ? std::ilogb(peak) : 0;
  return std::abs(exponent) <= most / 4 ? 1 : std::ldexp(T{1}, -std::clamp(exponent, -most, most));
}

template <class T>
bool Gauge<T>::measure(const TilePair<T>& tiles, const Extents& extents, Size cell) {
  const bool finite = measure_with(1, tiles, extents, cell);
  if (!std::isfinite(peak_of(levels_))) return false;
  const T gain = gain_for<T>(peak_of(levels_));
  return gain == 1 ? finite : measure_with(gain, tiles, extents, cell);
}

template <class T>
bool Gauge<T>::measure_with(T gain, const TilePair<T>& tiles, const Extents& extents, Size wanted) {
  const int lanes = tiles.lanes();
  levels_.assign(lanes, {});
  columns_.reshape(4, tiles.line_values());
  const Columns<T> columns{columns_.row(0), columns_.row(1), columns_.row(2), columns_.row(3)};
  const double unit = 1.0 / gain;
  for (const int tile : {0, 1}) {
    const Size extent = extents[tile];
    CellMap& map = maps_[tile];
    const Size cell{even_part(extent.width, wanted.width), even_part(extent.height, wanted.height)};
    map.count = {ceil_div(extent.width, cell.width), ceil_div(extent.height, cell.height)};
    map.lanes = lanes;
    map.cells.clear();
    for (int y = 0; y < extent.height; y += cell.height) {
      const int height = std::min(cell.height, extent.height - y);
      loops_.measure(tiles.row(tile, y), 2 * tiles.pitch(), height, extent.width * lanes, gain, columns);
      add_band(columns, map, extent.width, {cell.width, height}, unit);
    }
  }
  const auto area = static_cast<double>(tiles.size().area());
  bool finite = true;
  for (Levels& level : levels_) {
    finite = finite && std::isfinite(level.rms);
    if (level.peak == 0) continue;
    // The second term stands for the squares that were too small for T.
    level.rms = std::sqrt(level.rms / area + 2 * std::numeric_limits<T>::min()) * unit;
    level.mean = level.mean / area * unit;
    level.peak *= unit;
  }
  return finite;
}

/// Until all bands are added, the levels hold sums.
template <class T>
void Gauge<T>::add_band(const Columns<T>& columns, CellMap& map, int width, Size cell, double unit) {
  const int lanes = map.lanes;
  for (int x = 0; x < width; x += cell.width) {
    const int end = std::min(x + cell.width, width);
    const double to_mean = unit / ((end - x) * cell.height);
    for (int lane = 0; lane < lanes; ++lane) {
      T peak = 0;
      T magnitudes = 0;
      T squares = 0;
      T sum = 0;
      for (int i = x * lanes + lane; i < end * lanes; i += lanes) {
        peak = std::max(peak, columns.peak[i]);
        magnitudes += columns.magnitude_sum[i];
        squares += columns.square_sum[i];
        sum += columns.sum[i];
      }
      map.cells.push_back({peak * unit, magnitudes * to_mean, sum * to_mean});
      Levels& level = levels_[lane];
      level = {level.mean + magnitudes, level.rms + squares, std::max<double>(level.peak, peak)};
    }
  }
}

template float gain_for(double);
template double gain_for(double);
template class Gauge<float>;
template class Gauge<double>;

}  // namespace glconv::conv
