#pragma once

#include <glm/ext/vector_int3.hpp>

#include "tune/solver.hpp"

namespace glconv::conv {

/// A solver whose output may start anywhere in the result, and have any size.
class ShiftedSolver : public tuner::Solver {
 public:
  /// Added to the place of every pixel that is read.
  glm::ivec3 shift{};
};

}  // namespace glconv::conv
