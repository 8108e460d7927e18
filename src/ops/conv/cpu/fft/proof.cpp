#include "ops/conv/cpu/fft/proof.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/accuracy.hpp"

namespace glconv::conv {
namespace {

enum Line : int { for_one_use, least_bright, least_magnitudes, zeros, line_count };

/// The value that one lane has all over both tiles, or else 0.
template <class T>
double flat_level(const Gauge<T>& gauge, int lane) {
  const double peak = gauge.levels()[lane].peak;
  for (const int tile : {0, 1}) {
    const CellMap& map = gauge.map(tile);
    for (std::size_t i = lane; i < map.cells.size(); i += map.lanes) {
      if (map.cells[i].mean < (1 - 1e-6) * peak) return 0;
    }
  }
  return peak;
}

}  // namespace

template <class T>
Proof<T>::Proof(Size tile, int lanes) : lanes_(lanes), line_values_(tile.width * lanes) {
  lines_.reshape(line_count, line_values_);
  doubtful_ = dim_ = given_up_ = whole_ = inexact_ = Marks(tile, lanes);
  spare_.fill(doubtful_);
}

template <class T>
void Proof<T>::start(const ProofBasis& basis, const TilePair<T>& values, const Gauge<T>& gauge,
                     const Extents& sources, const Extents& kept) {
  basis_ = &basis;
  sources_ = sources;
  kept_ = kept;
  doubtful_.fill(kept);
  given_up_.clear();
  zeros_written_ = false;
  const auto is_mixed = [](const Cell& cell) { return cell.mean != cell.mean_magnitude; };
  has_negative_values_ =
      std::ranges::any_of(gauge.map(0).cells, is_mixed) || std::ranges::any_of(gauge.map(1).cells, is_mixed);
  find_slacks(gauge);
  find_whole_sums(values);
}

template <class T>
void Proof<T>::find_slacks(const Gauge<T>& gauge) {
  const Spec& spec = basis_->spec;
  const ErrorBudget& budget = basis_->budget;
  if (spec.color != ColorMode::weighted) {
    slacks_.assign(lanes_, budget.slack);
    // An alpha that passes through is summed, but never used.
    if (spec.color == ColorMode::keep_alpha) slacks_.back() = INFINITY;
    return;
  }
  // Half, since cells do not show a few pixels that fall a little short.
  const double alpha = spec.weights.non_negative ? budget.weight * flat_level(gauge, lanes_ - 1) / 2 : 0;
  slacks_.assign(lanes_, alpha > 0 ? budget.slack * alpha : 0);
  slacks_.back() = 0;
}

template <class T>
void Proof<T>::find_whole_sums(const TilePair<T>& values) {
  any_whole_ = all_whole_ = basis_->spec.has_exact_sums();
  if (!any_whole_) return;
  whole_.fill(kept_);
  if (basis_->spec.source_is_whole()) return;
  auto& [fractions, reached, spare] = spare_;
  fractions.assign(sources_, [&](int line, int count, std::uint64_t* words) {
    loops_.mark_fractions(values.line(line), count, words);
  });
  const std::int64_t count = fractions.count();
  all_whole_ = count == 0;
  any_whole_ = (sources_[0].area() + sources_[1].area()) * lanes_ - count >= basis_->footprint.area();
  if (all_whole_ || !any_whole_) return;
  basis_->footprint.spread(fractions, reached, spare);
  whole_.remove(reached);
  any_whole_ = whole_.any();
}

template <class T>
template <class Limit>
const T* Proof<T>::limits(int line, const Limit& limit) {
  T* values = lines_.row(line);
  for (int lane = 0; lane < lanes_; ++lane) {
    // A positive limit has to stay so, or zeros would reach it.
    const double wanted = limit(lane);
    const T value = wanted > 0 ? std::max<T>(wanted, std::numeric_limits<T>::denorm_min()) : 0;
    for (int i = lane; i < line_values_; i += lanes_) values[i] = value;
  }
  return values;
}

template <class T>
void Proof<T>::mark_reaching(Marks& marks, const TilePair<T>& tiles, const Extents& extents,
                             const T* limits) const {
  marks.assign(extents, [&](int line, int count, std::uint64_t* words) {
    loops_.mark_reaching(tiles.line(line), limits, count, words);
  });
}

/// Without `from`, it copies zeros.
template <class T>
void Proof<T>::copy_marked(const Marks& marks, const TilePair<T>* from, const TilePair<T>& to,
                           bool round) const {
  for (int line = 0; line < 2 * std::max(kept_[0].height, kept_[1].height); ++line) {
    loops_.copy_marked(from != nullptr ? from->line(line) : lines_.row(zeros), to.line(line), line_values_,
                       marks.line(line), round);
  }
}

template <class T>
const Marks& Proof<T>::non_zero(const TilePair<T>& values) {
  mark_reaching(spare_[0], values, sources_,
                limits(for_one_use, [](int) { return std::numeric_limits<T>::denorm_min(); }));
  return spare_[0];
}

template <class T>
bool Proof<T>::is_lit(const TilePair<T>& values, const Gauge<T>& gauge, const Footprint& taps, double share) {
  auto& [bright, lit, unlit] = spare_;
  mark_reaching(bright, values, sources_,
                limits(for_one_use, [&](int lane) { return share * gauge.levels()[lane].peak; }));
  taps.spread(bright, lit, unlit);
  unlit.fill(kept_);
  unlit.remove(lit);
  return !unlit.any();
}

template <class T>
void Proof<T>::accept_non_finite(const TilePair<T>& sums) {
  mark_reaching(spare_[0], sums, kept_, limits(for_one_use, [](int) { return INFINITY; }));
  doubtful_.remove(spare_[0]);
}

template <class T>
void Proof<T>::round_whole_sums(const TilePair<T>& sums, const Bounds& bounds) {
  inexact_ = whole_;
  inexact_.intersect(doubtful_);
  if (std::ranges::max(bounds) < roundable_error) {
    copy_marked(inexact_, &sums, sums, true);
    doubtful_.remove(inexact_);
    return inexact_.clear();
  }
  const double exact_below = accuracy_rule(basis_->spec.arithmetic).exact_below;
  mark_reaching(spare_[0], sums, kept_, limits(for_one_use, [&](int lane) {
                  return bounds[lane] <= slacks_[lane] ? 0 : exact_below + 2 * bounds[lane];
                }));
  inexact_.remove(spare_[0]);
}

// A sum is no larger than Σ|w·x|, which in turn is no larger than Σ|w| times the largest |x|. So most sums
// prove themselves by their size. The others need a bright value under the kernel and, for the second part of
// the rule, a tenth of that size.
template <class T>
void Proof<T>::judge(const TilePair<T>& sums, const Bounds& bounds, Source source) {
  const ErrorBudget& budget = basis_->budget;
  Bounds excesses(lanes_);
  for (int lane = 0; lane < lanes_; ++lane)
    excesses[lane] = bounds[lane] > slacks_[lane] ? bounds[lane] - slacks_[lane] : 0;
  const auto least_sizes = [&](double allowed) {
    return limits(for_one_use, [&](int lane) {
      return excesses[lane] > 0 && std::isfinite(allowed) ? bounds[lane] + excesses[lane] / allowed : 0;
    });
  };
  const auto clear_large = [&](double allowed) {
    if (!doubtful_.any()) return;
    mark_reaching(spare_[0], sums, kept_, least_sizes(allowed));
    doubtful_.remove(spare_[0]);
  };
  const T* bright =
      limits(least_bright, [&](int lane) { return excesses[lane] / (budget.of_peak * budget.weight); });

  if (any_whole_) round_whole_sums(sums, bounds);
  clear_large(budget.of_peak);
  const bool bounded = std::isfinite(std::ranges::max(bounds));
  if (has_negative_values_ && bounded && doubtful_.any()) {
    const T* magnitudes = limits(least_magnitudes, [&](int lane) { return excesses[lane] / budget.of_sum; });
    hear_witnesses(sums, source(), {bright, least_sizes(budget.of_sum), magnitudes});
  }
  dim_ = doubtful_;
  if (bounded && doubtful_.any()) {
    mark_reaching(spare_[0], source(), sources_, bright);
    basis_->footprint.spread(spare_[0], spare_[1], spare_[2]);
    dim_.remove(spare_[1]);
    doubtful_.remove(dim_);
    if (std::isinf(budget.of_sum)) doubtful_.clear();
    clear_large(budget.of_sum);
    doubtful_.add(dim_);
  }
  if (any_whole_) doubtful_.add(inexact_);
  if (!zeros_written_ && dim_.any()) write_zeros(sums, source());
  doubtful_.add(given_up_);
}

/// Where values of both signs cancel, a sum's size says too little.
template <class T>
void Proof<T>::hear_witnesses(const TilePair<T>& sums, const TilePair<T>& values, const Demands<T>& demands) {
  std::vector<Witness<T>> witnesses;
  witnesses.reserve(basis_->witnesses.size());
  for (const Tap& tap : basis_->witnesses)
    witnesses.push_back({2 * tap.y * values.pitch() + tap.x * lanes_, static_cast<T>(std::abs(tap.weight))});
  // Once most fail, a finer transform costs less than going on.
  int patience = 4 * line_values_;
  for (int line = 0; patience > 0 && line < 2 * std::max(kept_[0].height, kept_[1].height); ++line)
    patience += loops_.hear(witnesses, values.line(line), sums.line(line), demands, line_values_,
                            doubtful_.line(line));
}

template <class T>
void Proof<T>::write_zeros(const TilePair<T>& sums, const TilePair<T>& values) {
  zeros_written_ = true;
  auto& [zero_sums, reached, spare] = spare_;
  if (non_zero(values).count() == (sources_[0].area() + sources_[1].area()) * lanes_) return;
  basis_->footprint.spread(spare_[0], reached, spare);
  zero_sums = dim_;
  zero_sums.remove(reached);
  copy_marked(zero_sums, nullptr, sums, false);
  dim_.remove(zero_sums);
  doubtful_.remove(zero_sums);
}

template <class T>
const Marks& Proof<T>::not_dim() {
  spare_[0] = doubtful_;
  spare_[0].remove(dim_);
  return spare_[0];
}

template <class T>
void Proof<T>::keep_below(const TilePair<T>& values, const T* limits) const {
  for (int line = 0; line < values.lines(); ++line)
    loops_.keep_below(values.line(line), limits, line_values_);
}

template <class T>
void Proof<T>::keep_finite(const TilePair<T>& values) {
  keep_below(values, limits(for_one_use, [](int) { return INFINITY; }));
}

template <class T>
void Proof<T>::keep_dim(const TilePair<T>& values) const {
  keep_below(values, lines_.row(least_bright));
}

template <class T>
void Proof<T>::take_over(const TilePair<T>& better, const TilePair<T>& sums, bool only_dim) {
  if (only_dim) {
    given_up_ = not_dim();
    doubtful_ = dim_;
  }
  copy_marked(doubtful_, &better, sums, false);
}

template class Proof<float>;
template class Proof<double>;

}  // namespace glconv::conv
