#pragma once

#include "ops/conv/cpu/costs.hpp"
#include "ops/conv/cpu/fft/marks.hpp"
#include "ops/conv/cpu/fft/stamp_loops.hpp"
#include "ops/conv/cpu/pixel_loops.hpp"

namespace glconv::conv {

/// The least time that Stamps take for this many non-zero values.
double least_stamp_seconds(double points, Size taps, int lanes, const Costs& costs);

/// Filters tiles that hold few values but zeros, by adding a copy of the kernel for each. One per thread.
template <class T>
class Stamps {
 public:
  Stamps(const Kernel& taps, int lanes);

  /// Gathers the marked values, and returns the time for adding them. That is infinite where their sums would
  /// be too long for the accuracy rule.
  double gather(const TilePair<T>& tiles, const Marks& non_zero, const Extents& kept, const Costs& costs);
  /// Makes the sums of what was gathered last.
  void apply(const TilePair<T>& sums);

 private:
  struct Group {
    int tile;
    int top;
    int first;
    Cluster<T> cluster;
  };

  /// Where the stamps of a group start, and the part of them that falls on sums that are kept.
  glm::ivec2 corner_of(const Group& group) const;
  Rect reach_of(const Group& group) const;
  void add(const Group& group, const TilePair<T>& sums) const;

  Size size_;
  int lanes_;
  StampLoops<T> loops_ = stamp_loops();
  PixelLoops<T> pixel_loops_ = pixel_loops();
  /// What a 1 in the first lane adds to the sums, with a margin of zeros all around.
  cpu::Buffer<T> stamp_;
  Extents kept_;
  std::vector<Group> groups_;
  TilePair<T> subtotals_;
};

}  // namespace glconv::conv
