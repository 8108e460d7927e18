#include "ops/conv/terms.hpp"

#include <algorithm>
#include <cmath>

#include "core/accuracy.hpp"

namespace glconv::conv {
namespace {

using Terms = std::vector<SeparableTerm>;

/// What the terms leave out of the kernel may use up this much of the rule. The rest is for rounding.
constexpr double residual_share = 0.2;
/// Terms that cancel one another multiply the rounding error by as much as they cancel.
constexpr double most_cancellation = 6;

bool is_whole(double weight) { return weight == std::rint(weight); }

bool has_whole_factors(std::span<const double> column, std::span<const double> row) {
  return std::ranges::all_of(column, is_whole) && std::ranges::all_of(row, is_whole);
}

template <class Test>
bool all_weights(const Kernel& kernel, const Test& passes) {
  for (int z = 0; z < kernel.depth(); ++z) {
    for (int y = 0; y < kernel.height(); ++y) {
      for (int x = 0; x < kernel.width(); ++x) {
        if (!passes(kernel.at(x, y, z))) return false;
      }
    }
  }
  return true;
}

/// True if any weight changed.
bool flush_below(double limit, std::vector<double>& weights) {
  if (smallest_non_zero(weights) >= limit) return false;
  std::ranges::replace_if(
      weights, [&](double weight) { return std::abs(weight) < limit; }, 0.0);
  return true;
}

/// Moves a power of two from the row to the column, so that filtering along the rows cannot overflow. Returns
/// whether that left weights too small for the arithmetic, which become zeros.
bool balance(SeparableTerm& term, const AccuracyRule& rule) {
  const double row_sum = Kernel::separable({1}, term.row).abs_sum();
  if (row_sum == 0) return false;
  const int shift = std::ilogb(row_sum) + 1;
  for (double& weight : term.column) weight = std::ldexp(weight, shift);
  for (double& weight : term.row) weight = std::ldexp(weight, -shift);
  const bool column_lost = flush_below(rule.smallest_normal, term.column);
  return flush_below(rule.smallest_normal, term.row) || column_lost;
}

/// One pixel may outshine all others under the kernel, so the terms have to be right at each weight by
/// itself.
bool keep_the_rule(const Terms& terms, const Kernel& kernel, WeightKind kind, const AccuracyRule& rule,
                   double negligible) {
  double total_spread = 0;
  for (int y = 0; y < kernel.height(); ++y) {
    for (int x = 0; x < kernel.width(); ++x) {
      const double weight = std::abs(kernel.at(x, y));
      double residual = kernel.at(x, y);
      double spread = 0;
      for (const SeparableTerm& term : terms) {
        residual -= term.column[y] * term.row[x];
        spread += std::abs(term.column[y] * term.row[x]);
      }
      total_spread += spread;
      bool good = spread > 0;
      if (weight < rule.smallest_normal) {
        good = spread <= 1.5 * weight + negligible;
      } else if (kind.whole) {
        good = residual == 0 && spread == weight;
      } else if (kind.non_negative) {
        good = std::abs(residual) <= residual_share * rule.of_sum * weight &&
               spread <= most_cancellation * weight;
      }
      if (!good) return false;
    }
  }
  return total_spread <= most_cancellation * kernel.abs_sum();
}

}  // namespace

double smallest_non_zero(std::span<const double> weights) {
  double smallest = INFINITY;
  for (const double weight : weights) {
    if (weight != 0) smallest = std::min(smallest, std::abs(weight));
  }
  return smallest;
}

WeightKind kind_of(const Kernel& kernel) {
  if (!kernel.is_pair()) {
    return {all_weights(kernel, [](double weight) { return weight >= 0; }), all_weights(kernel, is_whole)};
  }
  const auto [left, right] = std::ranges::minmax(kernel.row_factor());
  const auto [top, bottom] = std::ranges::minmax(kernel.column_factor());
  const auto [front, back] = std::ranges::minmax(kernel.pile_factor());
  const auto [low, high] = std::minmax({left * top, left * bottom, right * top, right * bottom});
  return {std::min({low * front, low * back, high * front, high * back}) >= 0,
          (has_whole_factors(kernel.column_factor(), kernel.row_factor()) &&
           std::ranges::all_of(kernel.pile_factor(), is_whole)) ||
              all_weights(kernel, is_whole)};
}

Terms terms_of(const Kernel& kernel, WeightKind kind, PixelType arithmetic, double negligible) {
  const AccuracyRule rule = accuracy_rule(arithmetic);
  if (kernel.is_pair()) {
    if (kind.whole && !has_whole_factors(kernel.column_factor(), kernel.row_factor()))
      return terms_of({kernel.size(), kernel.weights()}, kind, arithmetic, negligible);
    Terms pair{{{kernel.column_factor().begin(), kernel.column_factor().end()},
                {kernel.row_factor().begin(), kernel.row_factor().end()}}};
    return !balance(pair[0], rule) || keep_the_rule(pair, kernel, kind, rule, negligible) ? pair : Terms();
  }
  constexpr int most_terms = 8;
  const int paying = static_cast<int>(kernel.size().area() / (kernel.width() + kernel.height()));
  const double close_enough = residual_share * rule.of_peak * kernel.abs_sum();
  Terms terms;
  Elimination rest(kernel);
  for (double left = rest.left(); std::ssize(terms) < std::clamp(paying, 1, most_terms) && left > 0;) {
    SeparableTerm& term = terms.emplace_back(rest.take_term());
    if (kind.whole && !has_whole_factors(term.column, term.row)) break;
    balance(term, rule);
    left = rest.left();
    if (left <= close_enough && keep_the_rule(terms, kernel, kind, rule, negligible)) return terms;
  }
  return {};
}

Kernel without_tiny_weights(const Kernel& kernel, PixelType arithmetic) {
  const double limit = accuracy_rule(arithmetic).smallest_normal;
  if (kernel.is_pair() && smallest_non_zero(kernel.column_factor()) * smallest_non_zero(kernel.row_factor()) *
                                  smallest_non_zero(kernel.pile_factor()) >=
                              limit) {
    return kernel;
  }
  std::vector<double> weights = kernel.weights();
  flush_below(limit, weights);
  return {kernel.size(), std::move(weights)};
}

}  // namespace glconv::conv
