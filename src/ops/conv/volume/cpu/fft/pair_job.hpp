#pragma once

#include <cmath>

#include "ops/conv/cpu/non_finite.hpp"
#include "ops/conv/volume/cpu/fft/proof.hpp"
#include "ops/conv/volume/cpu/planes.hpp"

namespace glconv::conv::volume {

/// Computes parts of the output by their definition.
struct Patcher {
  FunctionRef<double(Size)> seconds;
  FunctionRef<void(Rect)> run;
};

/// Takes a pair through transforms in T, plane by plane. One per thread.
template <class T>
class PairJob {
 public:
  struct Way {
    /// Three transforms in place of one, for some 16 bits more.
    bool splits = false;
    /// What patches may take for each plane, before it gives up.
    double patience = INFINITY;
  };

  explicit PairJob(const KernelPlan& plan) : plan_(plan) {}

  /// Returns how many of the planes it has written.
  int run(const Operands& operands, const Pair& pair, const Way& way, const Patcher& patcher);

 private:
  /// What is known of a plane of the source.
  struct Source {
    std::array<NonFinite<T>, 2> non_finite = {NonFinite<T>(1), NonFinite<T>(1)};
    bool is_finite = true;
    bool is_whole = true;
    bool is_non_negative = true;
    /// For each cell of each tile, whether it holds more than zeros.
    std::array<std::vector<bool>, 2> is_lit;
  };

  Size source_extent(int tile) const;
  Source& source(int plane) { return sources_[plane % sources_.size()]; }
  bool all_under_kernel(int plane, bool Source::*property);
  void read(int plane, const TilePair<T>& tiles);
  /// Also takes NaN and Inf out.
  Levels read_and_measure(int plane);
  void start_splitting(int planes);
  /// False if its values are too large for T.
  bool push(int plane);
  double pull();
  /// Mends what it can of the sums, and gives the parts of the output that are still in doubt.
  std::vector<Rect> prove(int plane, double error);
  bool is_dark(int plane, int tile, Rect rect);
  void put_back_non_finite(int plane);
  void write(int plane);

  const KernelPlan& plan_;
  const int depth_ = plan_.spec.taps.depth();
  PlaneReader<T> reader_{plan_.spec.plane};
  RowWriter<T> writer_{plan_.spec.plane};
  CheckLoops<T> checks_ = check_loops();
  PixelLoops<T> pixel_loops_ = pixel_loops();
  Gauge<T> gauge_;
  Proof<T> proof_{plan_};
  /// The first has the sums. If it splits, it takes the values' rests, and the others their leading bits.
  std::array<Pile<T>, 3> piles_;
  TilePair<T> witnessed_;
  std::vector<Source> sources_;
  std::vector<std::uint64_t> words_ = std::vector<std::uint64_t>(ceil_div(plan_.tile.width, 64));

  Operands operands_;
  Pair pair_;
  /// What the leading bits of the values are multiples of, or 0 if it does not split.
  T quantum_ = 0;
};

}  // namespace glconv::conv::volume
