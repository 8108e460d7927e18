#pragma once

#include "ops/conv/cpu/fft/marks.hpp"
#include "ops/conv/cpu/strip_layout.hpp"

namespace glconv::conv {

/// Rectangles of each tile of a pair, to be summed without a transform.
struct Patches {
  std::array<std::vector<Rect>, 2> of_tile;
  double seconds = 0;
};

/// Covers the marked sums, joining neighbours wherever that takes less time.
Patches cover(const Marks& sums, const Extents& kept, int lanes, const StripCosts& costs);
/// One patch for each tile.
Patches cover_all(const Extents& kept, const StripCosts& costs);

}  // namespace glconv::conv
