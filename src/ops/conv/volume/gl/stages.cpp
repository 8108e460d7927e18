#include "ops/conv/volume/gl/stages.hpp"

#include <algorithm>
#include <cmath>

#include "core/accuracy.hpp"
#include "ops/conv/missing/parts.hpp"

namespace glconv::conv::volume {
namespace {

bool has_zeros(std::span<const double> weights) { return std::ranges::count(weights, 0.0) > 0; }

std::vector<double> scaled(std::span<const double> weights, int exponent) {
  std::vector<double> result;
  result.reserve(weights.size());
  for (const double weight : weights) result.push_back(std::ldexp(weight, exponent));
  return result;
}

conv::Spec with_taps(const Spec& spec, const Kernel& taps) {
  conv::Spec stage = spec.plane;
  stage.taps = taps;
  stage.weights = spec.weights;
  stage.terms.clear();
  stage.has_zero_taps = taps.is_pair() ? has_zeros(taps.row_factor()) || has_zeros(taps.column_factor()) ||
                                             has_zeros(taps.pile_factor())
                                       : has_zeros(taps.weights());
  return stage;
}

conv::Spec with_factors(const Spec& spec, const Kernel& factors) {
  conv::Spec stage = with_taps(spec, factors);
  stage.terms.push_back({scaled(factors.column_factor(), 0), scaled(factors.row_factor(), 0)});
  return stage;
}

conv::Spec with_pile(const Spec& spec, const std::vector<double>& pile) {
  conv::Spec stage = with_taps(spec, Kernel::separable(pile, {1}));
  static_cast<Geometry&>(stage) = {};
  return stage;
}

conv::SpecPtr shared(conv::Spec stage) { return std::make_shared<const conv::Spec>(std::move(stage)); }

}  // namespace

conv::SpecPtr whole_stage(const Spec& spec) { return shared(with_taps(spec, spec.taps)); }

conv::SpecPtr factored_stage(const Spec& spec) { return shared(with_factors(spec, *spec.factors)); }

conv::SpecPtr pile_stage(const Spec& spec) { return shared(with_pile(spec, spec.taps.weights())); }

std::optional<TwoStages> two_stages(const Spec& spec) {
  const Kernel& factors = *spec.factors;
  const PixelType arithmetic = spec.plane.arithmetic;
  // A power of two goes from the pile to the column.
  const double pile_sum = Kernel::separable({1}, scaled(factors.pile_factor(), 0)).abs_sum();
  const int moved = std::ilogb(std::max(pile_sum, 0.5)) + 1;
  const std::vector<double> weights = scaled(factors.pile_factor(), -moved);
  if (smallest_non_zero(weights) < accuracy_rule(arithmetic).smallest_normal) return std::nullopt;

  conv::Spec pile = with_pile(spec, weights);
  pile.output = pile.input.with(arithmetic);
  pile.scale = 1;
  pile.offset = 0;
  conv::Spec planes = with_factors(
      spec, Kernel::separable(scaled(factors.column_factor(), moved), scaled(factors.row_factor(), 0)));
  planes.input = pile.output;
  planes.summand = Summand::values;
  planes.border.value = 0;
  const double outside = missing::summand_of(pile.summand, pile.border.value);
  for (const double weight : weights) planes.border.value += weight != 0 ? weight * outside : 0;
  return TwoStages{shared(std::move(pile)), shared(std::move(planes))};
}

}  // namespace glconv::conv::volume
