#pragma once

#include "ops/conv/volume/cpu/planes.hpp"
#include "ops/conv/volume/spec.hpp"

namespace glconv::conv::volume {

/// Adds a copy of the kernel for each non-zero value, which is the quickest way for a few beads on zero. One
/// per thread.
class Stamps {
 public:
  /// The spec has one channel.
  explicit Stamps(const Spec& spec) : spec_(spec) {}

  /// Writes the block, unless that would take longer than this or its source is not finite.
  bool run(const Operands& operands, Rect block, double most_seconds);

 private:
  struct Point {
    int x;
    int y;
    double value;
  };

  bool find_points(const Operands& operands, Rect block, double most);
  void stamp(const Point& point, int kernel_plane, Size extent) const;

  const Spec& spec_;
  PlaneReader<double> reader_{spec_.plane};
  RowWriter<double> writer_{spec_.plane};
  PixelLoops<double> loops_ = pixel_loops();
  /// With each row reversed, as it lies on the sums.
  std::vector<double> weights_;
  /// For each plane of the source.
  std::vector<std::vector<Point>> points_;
  cpu::Buffer<double> rows_;
};

}  // namespace glconv::conv::volume
