#pragma once

#include <vector>

#include "ops/conv/cpu/fft/check_loops.hpp"
#include "ops/conv/cpu/fft/tile_pair.hpp"
#include "ops/conv/error_budget.hpp"

namespace glconv::conv {

/// One lane of a rectangle of a tile.
struct Cell {
  double peak = 0;
  double mean_magnitude = 0;
  double mean = 0;
};

/// A coarse map of one tile.
struct CellMap {
  const Cell& at(int x, int y, int lane) const { return cells[(y * count.width + x) * lanes + lane]; }

  Size count;
  int lanes = 1;
  std::vector<Cell> cells;
};

double peak_of(const std::vector<Levels>& lanes);

/// A power of two that brings values up to `peak` well inside T's range, squares and all. Mostly it is 1.
template <class T>
T gain_for(double peak);

/// Measures the magnitudes in pairs of tiles. One per thread.
template <class T>
class Gauge {
 public:
  /// Looks at the values inside the extents, in cells of about this size. The others have to be 0. Returns
  /// false, and measures nothing, if it meets a NaN or an Inf.
  bool measure(const TilePair<T>& tiles, const Extents& extents, Size cell);
  /// The same for all values. Low cells keep the rows in the cache.
  bool measure(const TilePair<T>& tiles) {
    return measure(tiles, {tiles.size(), tiles.size()}, {tiles.size().width, 32});
  }

  /// For each lane. No true level is higher.
  const std::vector<Levels>& levels() const { return levels_; }
  const CellMap& map(int tile) const { return maps_[tile]; }

 private:
  /// Returns false if a sum came out non-finite.
  bool measure_with(T gain, const TilePair<T>& tiles, const Extents& extents, Size wanted);
  void add_band(const Columns<T>& columns, CellMap& map, int width, Size cell, double unit);

  CheckLoops<T> loops_ = check_loops();
  cpu::Buffer<T> columns_;
  std::vector<Levels> levels_;
  std::array<CellMap, 2> maps_;
};

}  // namespace glconv::conv
