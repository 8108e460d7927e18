#pragma once

#include "ops/conv/cpu/costs.hpp"
#include "ops/conv/cpu/fft/marks.hpp"
#include "ops/conv/cpu/fft/stamp_loops.hpp"
#include "ops/conv/cpu/pixel_loops.hpp"

namespace glconv::conv {

/// The time that Stamps take. Infinite where their sums would be too long for the accuracy rule.
double stamp_seconds(const Marks& points, Size taps, int lanes, const Costs& costs);
/// The least time for this many points.
double least_stamp_seconds(double points, Size taps, int lanes, const Costs& costs);

/// Filters tiles that hold few values but zeros, by adding a copy of the kernel for each. One per thread.
template <class T>
class Stamps {
 public:
  Stamps(const Kernel& taps, int lanes);

  /// Replaces the tiles, whose non-zero values are marked, by the sums inside `kept`.
  void apply(const TilePair<T>& tiles, const Marks& points, const Extents& kept);

 private:
  struct Group {
    int line;
    int first;
    Cluster<T> cluster;
  };

  void add(const Group& group, Size kept, const TilePair<T>& sums) const;

  Size size_;
  int lanes_;
  StampLoops<T> loops_ = stamp_loops();
  PixelLoops<T> pixel_loops_ = pixel_loops();
  /// What a 1 in the first lane adds to the sums, with a margin of zeros on both sides.
  cpu::Buffer<T> stamp_;
  std::vector<Group> groups_;
  TilePair<T> subtotals_;
};

}  // namespace glconv::conv
