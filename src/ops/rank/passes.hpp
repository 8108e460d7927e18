#pragma once

#include "core/footprint.hpp"

namespace glconv::rank {

/// One step towards the maximum under a footprint. The table starts as the source.
struct Pass {
  enum class Target : std::uint8_t {
    /// The table gets the largest of its own values at the offsets.
    table,
    /// The result does.
    result,
    /// The result's own value counts too.
    more_of_result
  };

  Target target = Target::table;
  std::vector<glm::ivec3> offsets;
  /// How much larger than the result the target has to be.
  glm::ivec3 margin{};
};

/// A box goes axis by axis, in steps that each multiply the length that is covered. Any other footprint goes
/// by chords, from the shortest to the longest (Urbach and Wilkinson, 2008).
std::vector<Pass> passes_for(const Footprint& footprint, int most_offsets);

/// How many values they read for each output, if that has no margins.
double reads_of(const std::vector<Pass>& passes);

}  // namespace glconv::rank
