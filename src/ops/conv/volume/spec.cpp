#include "ops/conv/volume/spec.hpp"

#include <algorithm>
#include <cmath>

#include "core/accuracy.hpp"
#include "core/color_mode.hpp"
#include "core/fail.hpp"

namespace glconv::conv::volume {
namespace {

std::vector<double> copied(std::span<const double> weights) { return {weights.begin(), weights.end()}; }

/// The planes and rows against the columns, and then the planes against the rows.
std::optional<Kernel> factors_of(const Kernel& taps, WeightKind kind, PixelType arithmetic) {
  const Size size = taps.size();
  const Kernel rows =
      taps.is_pair()
          ? Kernel::separable(
                Kernel::separable(copied(taps.pile_factor()), copied(taps.column_factor())).weights(),
                copied(taps.row_factor()))
          : Kernel({size.width, size.height * size.depth}, taps.weights());
  const std::vector<SeparableTerm> outer = terms_of(rows, kind, arithmetic, 0);
  if (outer.size() != 1) return std::nullopt;
  const Kernel columns({size.height, size.depth}, outer.front().column);
  const WeightKind inner_kind = kind_of(columns);
  const std::vector<SeparableTerm> inner = terms_of(columns, inner_kind, arithmetic, 0);
  if (inner.size() != 1) return std::nullopt;
  return Kernel::separable(inner.front().row, outer.front().row, inner.front().column);
}

/// Then NaN and Inf reach the same sums through either.
bool have_same_signs(const Kernel& factors, const Kernel& taps) {
  const auto sign = [](double weight) { return (weight > 0 ? 1 : 0) - (weight < 0 ? 1 : 0); };
  if (!taps.is_pair()) return std::ranges::equal(factors.weights(), taps.weights(), {}, sign, sign);
  const auto zeros = [](const Kernel& kernel) {
    return std::ranges::count(kernel.row_factor(), 0.0) + std::ranges::count(kernel.column_factor(), 0.0) +
           std::ranges::count(kernel.pile_factor(), 0.0);
  };
  return zeros(factors) == zeros(taps);
}

}  // namespace

Geometry pile_geometry(int depth, const ConvOptions& options) {
  ConvOptions along{.shape = options.shape, .correlate = options.correlate};
  if (options.anchor_plane) {
    if (*options.anchor_plane < 0 || *options.anchor_plane >= depth)
      fail<InvalidArgument>("the anchor's plane {} lies outside a kernel of {}", *options.anchor_plane,
                            depth);
    along.anchor = {*options.anchor_plane, 0};
  }
  return make_geometry({depth, 1}, along);
}

Size Spec::output_size(Size input) const {
  const Size size = plane.output_size(input);
  return {size.width, size.height, input.depth + added_planes};
}

Spec make_spec(const Kernel& kernel, const ConvOptions& options, Format input, PixelType output) {
  if (resolve_color_mode(options.color, input, kernel) != ColorMode::each)
    fail<InvalidArgument>("a 3-D kernel filters all channels alike, alpha too; ask for the color mode each");
  const PixelType arithmetic = sum_type(input.type, output);
  Kernel taps = options.correlate ? kernel : kernel.flipped();
  if (options.normalize) taps = taps.normalized();
  if (taps.abs_sum() > highest_value(arithmetic))
    fail<InvalidArgument>("the kernel's weights are too large for {} arithmetic", to_string(arithmetic));

  Spec spec;
  spec.weights = kind_of(taps);
  spec.taps = without_tiny_weights(taps, arithmetic);
  spec.factors = factors_of(spec.taps, spec.weights, arithmetic);
  if (spec.factors && !have_same_signs(*spec.factors, spec.taps)) spec.factors.reset();
  const Kernel plane =
      spec.factors
          ? Kernel::separable(copied(spec.factors->column_factor()), copied(spec.factors->row_factor()))
          : Kernel::separable(std::vector(taps.height(), 1.0), std::vector(taps.width(), 1.0));
  ConvOptions in_plane = options;
  in_plane.color = ColorMode::each;
  in_plane.normalize = false;
  in_plane.missing = Missing::spread;
  spec.plane = conv::make_spec(options.correlate ? plane : plane.flipped(), in_plane, input, output);
  const Geometry pile = pile_geometry(taps.depth(), options);
  spec.planes_before = pile.origin.x;
  spec.added_planes = pile.growth.x;
  spec.anchor_plane = pile.anchor.x;
  spec.plane.missing = missing_for(taps, options, input);
  return spec;
}

}  // namespace glconv::conv::volume
