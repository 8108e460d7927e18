#pragma once

#include "core/parallel.hpp"
#include "ops/conv/volume/cpu/fft/plan.hpp"

namespace glconv::conv::volume {

/// The side of the cells in which the source is known to be zero.
constexpr int cell_side = fft_leaf;

/// Finds the sums in a plane of a pair whose error the accuracy rule may not allow. One per thread.
template <class T>
class Proof {
 public:
  explicit Proof(const KernelPlan& plan) : plan_(plan) {}

  /// Marks those that are too small for this error, or smaller than `least`. Returns whether there are any.
  bool doubt_small_sums(const TilePair<T>& sums, const Pair& pair, double error, double least);
  /// For sums that are known to be either 0 or at least `least`, and are off by less than half of that.
  void settle_zeros(const TilePair<T>& sums, const Pair& pair, double least);
  /// Clears those whose pixels under the witnesses are large enough. `source` is the witnesses' plane.
  /// Returns whether any are left.
  bool hear_witnesses(const TilePair<T>& sums, const Pair& pair, double error, std::span<const Tap> taps,
                      const TilePair<T>& source);
  /// Covers the rest by rectangles, in the coordinates of one tile. Where `is_dark` says that a rectangle of
  /// the source holds only zeros, the sums are set to 0 instead.
  std::vector<Rect> patches(const TilePair<T>& sums, int tile, Size extent, FunctionRef<bool(Rect)> is_dark);

 private:
  std::uint64_t* doubts(int tile, int y) { return &doubts_[static_cast<std::size_t>(2 * y + tile) * words_]; }
  const T* row_of(int row, double level);

  const KernelPlan& plan_;
  CheckLoops<T> loops_ = check_loops();
  int words_ = ceil_div(plan_.tile.width, 64);
  std::vector<std::uint64_t> doubts_ =
      std::vector<std::uint64_t>(std::size_t{2} * plan_.tile.height * words_);
  cpu::Buffer<T> limits_;
};

}  // namespace glconv::conv::volume
