#pragma once

#include "ops/conv/volume/spec.hpp"

namespace glconv::conv::volume {

/// The shaders for images also take volumes. These are the specs that they are given.

/// All taps at once.
conv::SpecPtr whole_stage(const Spec& spec);
/// The same for a separable kernel, as its factors and one term.
conv::SpecPtr factored_stage(const Spec& spec);

/// A kernel of one pile, as a column. It is for volumes that lie on their sides.
conv::SpecPtr pile_stage(const Spec& spec);

/// A separable kernel's pile, as above, and then its planes. Sums lie between the two.
struct TwoStages {
  conv::SpecPtr pile;
  conv::SpecPtr planes;
};

/// Empty if no pile both fits the arithmetic and keeps those sums from overflowing.
std::optional<TwoStages> two_stages(const Spec& spec);

}  // namespace glconv::conv::volume
