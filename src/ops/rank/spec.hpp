#pragma once

#include <memory>

#include "core/footprint.hpp"
#include "ops/neighbourhood/operation.hpp"

/// Medians, minima, maxima and the ranks between.
namespace glconv::rank {

struct Spec {
  Neighbourhood around;
  /// How many values under the footprint are smaller than the result.
  int rank = 0;
  Format input;
  PixelType output = input.type;

  int count() const { return around.footprint.count(); }
  bool is_minimum() const { return rank == 0 && count() > 1; }
  bool is_extreme() const { return rank == 0 || rank == count() - 1; }
  /// The type that values are compared in.
  PixelType values() const;
  bool may_have_gaps() const { return !is_integer(values()); }
  /// Equal for filters that do the same.
  std::string text() const;
};

using SpecPtr = std::shared_ptr<const Spec>;

/// The input's type if that holds the border's constant, and else floats.
PixelType type_that_holds(PixelType input, Border border);

}  // namespace glconv::rank
