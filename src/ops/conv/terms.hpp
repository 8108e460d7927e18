#pragma once

#include "core/low_rank.hpp"

namespace glconv::conv {

/// What decides which parts of the accuracy rule apply to a kernel.
struct WeightKind {
  bool non_negative = false;
  bool whole = false;
};

WeightKind kind_of(const Kernel& kernel);
/// The least magnitude but 0, or else infinity.
double smallest_non_zero(std::span<const double> weights);

/// Outer products whose sums keep the accuracy rule in the kernel's place, on any image. One for a kernel of
/// rank 1; none where there are no such, or where they would not pay. At a zero weight they may be as large
/// as `negligible`.
std::vector<SeparableTerm> terms_of(const Kernel& kernel, WeightKind kind, PixelType arithmetic,
                                    double negligible);

/// The kernel with zeros for the weights below the arithmetic's normal range.
Kernel without_tiny_weights(const Kernel& kernel, PixelType arithmetic);

}  // namespace glconv::conv
