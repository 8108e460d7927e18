#pragma once

#include <cstdint>

#include "ops/conv/cpu/costs.hpp"

namespace glconv::conv {

/// Cuts the output into the parts that one tile each yields. Tiles are transformed in pairs.
struct Tiling {
  /// Empty beyond the last.
  Rect part(std::int64_t index) const;
  std::int64_t pairs() const;

  Size output;
  Size tile;
  /// The size of a whole part.
  Size step;
  int threads = 1;
  /// The cost model's time for them all.
  double seconds = 0;
};

/// For taking one pair of tiles there and back.
double transform_seconds(const Spec& spec, const Costs& costs, Size tile);

/// Here and below, several `kernels` are a bank's, which share the transform of each pair.
Tiling tiling_with(const Spec& spec, Size output, Size tile, int kernels = 1);

/// The one that the cost model finds fastest. Its time is infinite if no tile is both large enough for the
/// kernel and small enough for memory.
Tiling choose_tiling(const Spec& spec, Size output, int kernels = 1);

}  // namespace glconv::conv
