#pragma once

#include "ops/conv/missing/cpu/reweighter.hpp"
#include "ops/conv/volume/spec.hpp"

namespace glconv::conv::missing {

/// Reweights for a march through a volume under a separable kernel, none of whose factors is negative. A ring
/// keeps each plane's known weights, and the pile sums those as it does the values.
template <class T>
class PileReweighter {
 public:
  struct Worker {
    /// Takes the rows of each plane of the source.
    typename Reweighter<T>::Worker plane;
    Rect block;
    /// For each plane of the ring. The rows of one without gaps are not written.
    std::vector<GapMap<T>> maps;
    cpu::Buffer<T> ring;
    /// A batch of weights, a spare one, and a row of a plane without gaps.
    cpu::Buffer<T> rows;
    std::vector<const T*> table;
  };

  explicit PileReweighter(const volume::Spec& spec);

  void start(Worker& worker, Rect block, int ring_planes) const;
  /// Planes count from under the block's first taps.
  void end_plane(Worker& worker, int plane) const;
  /// For row `y` of the block's planes from `front` on.
  void apply(Worker& worker, int front, int y, Rows<T> sums) const;

 private:
  const volume::Spec& spec_;
  int lanes_ = spec_.plane.input.channels;
  T total_ = static_cast<T>(spec_.taps.sum());
  Loops<T> loops_ = loops();
  Reweighter<T> in_plane_{spec_.plane};
  Filter<T> pile_;
};

}  // namespace glconv::conv::missing
