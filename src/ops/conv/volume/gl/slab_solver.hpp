#pragma once

#include <climits>

#include "gl/context.hpp"
#include "ops/conv/volume/spec.hpp"

namespace glconv::conv::volume {

/// What makes each slab of the output. Both build ShiftedSolvers, and one may be absent.
struct SlabStages {
  /// Runs first, on volumes that lie on their sides, so that their piles are columns.
  std::optional<tuner::Variant> on_side;
  std::optional<tuner::Variant> upright;
  int most_planes = INT_MAX;
};

/// The output's planes in each slab. A slab's unfinished sums fit one buffer.
int slab_depth(const Spec& spec, Size input, Size output, int most_planes, const gl::Capabilities& caps);

/// The stages' estimates are for one slab of slab_depth().
tuner::Variant slab_variant(std::string name, gl::Context& context, const SpecPtr& spec, Size input,
                            SlabStages stages);

}  // namespace glconv::conv::volume
