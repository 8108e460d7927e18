#include "ops/conv/error_budget.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/accuracy.hpp"

namespace glconv::conv {
namespace {

double euclidean_norm(const Kernel& taps) {
  const double weight = taps.abs_sum();
  if (weight == 0) return 0;
  double squares = 0;
  for (int y = 0; y < taps.height(); ++y) {
    for (int x = 0; x < taps.width(); ++x) squares += std::pow(taps.at(x, y) / weight, 2);
  }
  return weight * std::sqrt(squares);
}

}  // namespace

// The factors are measured, and lie 1.3 times or more above the least that held on 45,000 hostile pairs of
// tiles. They stand for errors that repeat along with a periodic input and so add up, for those that do not,
// and for the ghosts that rounded twiddle factors make of the largest sums.
TransformError::TransformError(const Kernel& taps, PixelType transform) {
  const double roundoff = transform == PixelType::f64 ? 0x1p-53 : 0x1p-24;
  of_input_mean = 2.2 * roundoff * taps.abs_sum();
  of_input_rms = 19 * roundoff * euclidean_norm(taps);
  of_output_peak = 22 * roundoff;
}

double TransformError::bound(const Levels& input, double output_peak) const {
  return std::hypot(of_input_mean * input.mean, of_input_rms * input.rms, of_output_peak * output_peak);
}

ErrorBudget::ErrorBudget(const Spec& spec, const Kernel& taps, WeightKind kind)
    : weight(taps.abs_sum()), slack(spec.slack()) {
  // The rest of the rule is for what loading and storing lose.
  constexpr double share = 0.85;
  const AccuracyRule rule = accuracy_rule(spec.arithmetic);
  of_peak = share * rule.of_peak;
  of_sum = kind.non_negative ? share * rule.of_sum : INFINITY;
}

bool needs_proof(const Spec& spec) {
  const double slack = spec.relative_slack();
  return slack == 0 ||
         TransformError(spec.taps, spec.arithmetic).bound({2, std::numbers::sqrt2}, spec.taps.abs_sum()) >
             slack;
}

std::vector<Tap> witness_taps(const Kernel& taps, std::size_t most) {
  // Among equals, a scrambled order spreads the choice over the kernel.
  const auto rank = [](const Tap& tap) {
    return std::pair(std::abs(tap.weight), tap.x * 0xc13fa9a9U + tap.y * 0x91e10da5U);
  };
  const auto heavier = [&](const Tap& a, const Tap& b) { return rank(a) > rank(b); };
  std::vector<Tap> heaviest;
  for (int y = 0; y < taps.height(); ++y) {
    for (int x = 0; x < taps.width(); ++x) {
      const Tap tap{x, y, taps.at(x, y)};
      if (tap.weight == 0 || (heaviest.size() == most && !heavier(tap, heaviest.back()))) continue;
      heaviest.insert(std::ranges::upper_bound(heaviest, tap, heavier), tap);
      if (heaviest.size() > most) heaviest.pop_back();
    }
  }
  return heaviest;
}

bool spectrum_fits(const Kernel& taps, PixelType arithmetic) {
  const double most = arithmetic == PixelType::f64 ? 1e100 : 1e15;
  const double weight = taps.abs_sum();
  return weight >= 1 / most && weight <= most;
}

}  // namespace glconv::conv
