#pragma once

#include <numbers>

#include "core/accuracy.hpp"
#include "ops/neighbourhood/operation.hpp"
#include "reference/neighbourhood.hpp"

namespace glconv::gl {
class Context;
}

namespace glconv::edge_preserving {

/// A bilateral filter. Variants take a weight as 2 to the power of minus the sum of squares of scaled
/// distances.
struct Spec {
  Neighbourhood around;
  reference::BilateralWidths sigma;
  Format input;
  PixelType output = input.type;

  /// Lighter taps count as zero, which also keeps infinite differences out of the sums.
  static constexpr double least_exponent = -100;
  static double scale_for(double width) { return std::sqrt(std::numbers::log2e / 2) / width; }

  PixelType arithmetic() const { return sum_type(input.type, output); }
  int colors() const { return input.channels - (input.alpha ? 1 : 0); }
  /// Equal for filters that differ only in their widths.
  std::string text() const;
};

using SpecPtr = std::shared_ptr<const Spec>;

std::unique_ptr<tuner::Problem> make_problem(Spec spec, Size size);
std::vector<tuner::Variant> cpu_variants(const SpecPtr& spec, Size size);
std::vector<tuner::Variant> shader_variants(gl::Context& context, const SpecPtr& spec, Size size);

}  // namespace glconv::edge_preserving
