#pragma once

#include "core/footprint.hpp"

namespace glconv::rank {

/// The places that a footprint gains and loses with a step along one axis, from its new corner. There are as
/// many of each.
struct Edges {
  Edges(const Footprint& footprint, int axis) {
    glm::ivec3 step(0);
    step[axis] = 1;
    for (const glm::ivec3 place : footprint.places()) {
      if (!footprint.contains(place + step)) gained.push_back(place);
      if (!footprint.contains(place - step)) lost.push_back(place - step);
    }
  }

  std::vector<glm::ivec3> gained;
  std::vector<glm::ivec3> lost;
};

}  // namespace glconv::rank
