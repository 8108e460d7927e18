#include "ops/conv/cpu/fft/forecast.hpp"

#include <algorithm>
#include <cmath>

#include "core/accuracy.hpp"

namespace glconv::conv {
namespace {

int cell_side(int taps) { return std::max(16, taps / 2); }

/// The four cells from this one on, as one. That is about what a kernel covers.
Cell block_at(const CellMap& map, int x, int y, int lane) {
  Cell block;
  for (const int row : {y, std::min(y + 1, map.count.height - 1)}) {
    for (const int column : {x, std::min(x + 1, map.count.width - 1)}) {
      const Cell& cell = map.at(column, row, lane);
      block = {std::max(block.peak, cell.peak), block.mean_magnitude + cell.mean_magnitude / 4,
               block.mean + cell.mean / 4};
    }
  }
  return block;
}

template <class T, class Visit>
void for_each_cell(const Gauge<T>& gauge, int lane, const Visit& visit) {
  for (const int tile : {0, 1}) {
    const CellMap& map = gauge.map(tile);
    for (int y = 0; y < map.count.height; ++y) {
      for (int x = 0; x < map.count.width; ++x) visit(map.at(x, y, lane), block_at(map, x, y, lane));
    }
  }
}

}  // namespace

template <class T>
Forecaster<T>::Forecaster(const ProofBasis& basis)
    : basis_(basis),
      error_(basis.spec.taps, basis.spec.arithmetic),
      cell_{cell_side(basis.spec.taps.width()), cell_side(basis.spec.taps.height())} {
  for (const Tap& tap : basis.witnesses) witness_weight_ += tap.weight;
}

template <class T>
double Forecaster<T>::likely_bound(const Gauge<T>& gauge, int lane) const {
  const double weight = basis_.budget.weight;
  const double over_a_cell = std::abs(basis_.witnesses.front().weight) * static_cast<double>(cell_.area());
  const auto level = [&](const Cell& cell) {
    return basis_.spec.weights.non_negative ? std::abs(cell.mean) : cell.mean_magnitude / 2;
  };
  double peak = 0;
  for_each_cell(gauge, lane, [&](const Cell& cell, const Cell& block) {
    if (cell.mean_magnitude == 0) return;
    // A narrow kernel gives more than a cell's level only where a few pixels outshine the rest.
    const double contrast = std::max(1.0, cell.peak / (4 * cell.mean_magnitude));
    peak = std::max({peak, weight * level(block), std::min(over_a_cell, weight * contrast) * level(cell)});
  });
  return error_.bound(gauge.levels()[lane], peak);
}

template <class T>
Forecast Forecaster<T>::forecast(const Gauge<T>& gauge, const Proof<T>& proof) const {
  const ErrorBudget& budget = basis_.budget;
  const double exact_below = accuracy_rule(basis_.spec.arithmetic).exact_below;
  constexpr double surely_roundable = 0.8 * roundable_error;
  double cells = 0;
  Forecast sum{0, 0};
  for (int lane = 0; lane < std::ssize(gauge.levels()); ++lane) {
    const double bound = likely_bound(gauge, lane);
    const double excess = proof.all_whole() && bound < surely_roundable ? 0 : bound - proof.slack(lane);
    const bool inexact = proof.any_whole() && bound >= surely_roundable;
    const auto is_doubtful = [&](const Cell& cell, double peak) {
      const double size = budget.weight * std::abs(cell.mean);
      if (inexact && (size < exact_below || std::isinf(budget.of_sum))) return true;
      const double shown = std::max(size, witness_weight_ * cell.mean_magnitude * 0.6);
      return budget.of_peak * budget.weight * peak < excess ||
             (std::isfinite(budget.of_sum) && budget.of_sum * shown < excess);
    };
    for_each_cell(gauge, lane, [&](const Cell& cell, const Cell& block) {
      ++cells;
      if (block.peak == 0) return;
      ++sum.non_zero;
      if (cell.peak > 0) sum.filled += cell.mean_magnitude / cell.peak;
      if (excess > 0 && is_doubtful(cell, block.peak)) ++sum.doubtful;
    });
  }
  return {sum.non_zero / cells, sum.doubtful / cells, sum.filled / cells};
}

template class Forecaster<float>;
template class Forecaster<double>;

}  // namespace glconv::conv
