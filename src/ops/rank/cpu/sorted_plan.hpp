#pragma once

#include <array>

#include "ops/rank/cpu/block.hpp"
#include "ops/rank/edges.hpp"

namespace glconv::rank {

/// What the threads of the method of sorted tiles share.
struct SortedPlan {
  struct Box {
    glm::ivec3 first;
    glm::ivec3 end;
  };

  /// Throws Unsupported if the footprint is too large.
  explicit SortedPlan(SpecPtr given);

  SpecPtr spec;
  Size block;
  /// They overlap, and together are the footprint. There are none if their sets would take too long, or too
  /// much memory; each rank's place is then looked at.
  std::vector<Box> boxes;
  std::array<Edges, 3> edges;
  /// On one core, for each value of the output.
  double seconds = 0;
};

}  // namespace glconv::rank
