#pragma once

#include "core/parallel.hpp"
#include "ops/conv/cpu/fft/marks.hpp"
#include "ops/conv/cpu/fft/tile_filter.hpp"

namespace glconv::conv {

/// What every proof needs to know of a convolution.
struct ProofBasis {
  /// Hearing many more would take as long as a fine transform.
  static constexpr int most_witnesses = 24;

  explicit ProofBasis(const Spec& convolution)
      : spec(convolution),
        budget(spec),
        footprint(spec.taps),
        witnesses(witness_taps(spec.taps, most_witnesses)) {}

  const Spec& spec;
  ErrorBudget budget;
  Footprint footprint;
  std::vector<Tap> witnesses;
};

/// Shows which sums of a pair of tiles keep the accuracy rule, given a bound for their errors. Those that
/// have to be exact, it makes so. One per thread.
template <class T>
class Proof {
 public:
  /// Gives the pair's finite values again, and zeros for the others. Most pairs never need that.
  using Source = FunctionRef<const TilePair<T>&()>;

  Proof(Size tile, int lanes);

  /// Starts on a pair whose values `gauge` has measured. All of its sums are in doubt.
  void start(const ProofBasis& basis, const TilePair<T>& values, const Gauge<T>& gauge,
             const Extents& sources, const Extents& kept);
  /// Marks the values that are not 0.
  const Marks& non_zero(const TilePair<T>& values);
  /// After start(), whether each sum has a value of this share of its lane's peak under one of these taps.
  bool is_lit(const TilePair<T>& values, const Gauge<T>& gauge, const Footprint& taps, double share);
  /// Takes the non-finite sums, which no error can change, out of doubt.
  void accept_non_finite(const TilePair<T>& sums);
  /// Judges the doubtful sums. An infinite bound leaves all in doubt but the zeros.
  void judge(const TilePair<T>& sums, const Bounds& bounds, Source source);

  const Marks& doubtful() const { return doubtful_; }
  /// After judge(), the doubtful sums whose kernels lie over dim values only.
  const Marks& dim() const { return dim_; }
  const Marks& not_dim();
  void keep_finite(const TilePair<T>& values);
  /// Puts zeros in place of the values that are not dim.
  void keep_dim(const TilePair<T>& values) const;
  /// Copies the doubtful sums, or just the dim ones. The others then stay in doubt for good.
  void take_over(const TilePair<T>& better, const TilePair<T>& sums, bool only_dim);

  /// What a lane's sums may be off by in any case.
  double slack(int lane) const { return slacks_[lane]; }
  /// Whether any sums have to be whole, and whether all do.
  bool any_whole() const { return any_whole_; }
  bool all_whole() const { return all_whole_; }
  bool has_negative_values() const { return has_negative_values_; }

 private:
  void find_slacks(const Gauge<T>& gauge);
  void find_whole_sums(const TilePair<T>& values);
  /// Fills a line of limits with limit(lane).
  template <class Limit>
  const T* limits(int line, const Limit& limit);
  void mark_reaching(Marks& marks, const TilePair<T>& tiles, const Extents& extents, const T* limits) const;
  void keep_below(const TilePair<T>& values, const T* limits) const;
  void copy_marked(const Marks& marks, const TilePair<T>* from, const TilePair<T>& to, bool round) const;
  /// Leaves in `inexact_` the sums that should be whole and cannot be made so.
  void round_whole_sums(const TilePair<T>& sums, const Bounds& bounds);
  void hear_witnesses(const TilePair<T>& sums, const TilePair<T>& values, const Demands<T>& demands);
  void write_zeros(const TilePair<T>& sums, const TilePair<T>& values);

  const ProofBasis* basis_ = nullptr;
  int lanes_;
  int line_values_;
  CheckLoops<T> loops_ = check_loops();
  Extents sources_;
  Extents kept_;
  std::vector<double> slacks_;
  bool has_negative_values_ = false;
  bool any_whole_ = false;
  bool all_whole_ = false;
  bool zeros_written_ = false;
  /// Lines of limits, and one of zeros.
  cpu::Buffer<T> lines_;
  Marks doubtful_;
  Marks dim_;
  Marks given_up_;
  Marks whole_;
  Marks inexact_;
  std::array<Marks, 3> spare_;
};

}  // namespace glconv::conv
