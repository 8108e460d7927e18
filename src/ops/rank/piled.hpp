#pragma once

#include "ops/rank/network.hpp"
#include "ops/rank/spec.hpp"

namespace glconv::rank {

/// A footprint as the network for a pile of outputs sees it.
struct Piled {
  /// The outputs lie along `axis`, which is y or z.
  Piled(const Footprint& footprint, int axis, int outputs, int rank);

  /// Where an input lies, from the corner of the first output's footprint.
  glm::ivec3 place_of(int input) const {
    return row_places[input % pile.breadth] + input / pile.breadth * step;
  }

  glm::ivec3 step{};
  std::vector<glm::ivec3> row_places;
  Pile pile;
};

/// About how many exchanges an output takes, without making the network.
double exchanges_per_output(const Spec& spec, int axis, int outputs);

}  // namespace glconv::rank
