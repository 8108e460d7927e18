#pragma once

#include "graph/runner.hpp"

namespace glconv::graph {

/// Runs a job on host images in tiles, so that they need not fit the device, and so that the upload of one
/// tile, the shaders of another and the download of a third overlap.
class Tiles {
 public:
  explicit Tiles(gl::Context& context) : context_(context) {}

  /// One piece, if the job is small or cannot be cut. The outputs do not overlap the inputs.
  void run(Runner& runner, const Job& job);
  /// The largest tile of the job's outputs.
  Size tile_size(const Flow& flow, const Job& job) const;

 private:
  /// What the windows for one tile come to.
  struct Demand {
    /// 1 if they fit the device. Else it grows with the factor by which they are beyond it.
    double excess = 1;
    double largest_area = 0;
    double input_area = 0;
  };

  Demand demand_of(const Flow& flow, std::span<const Size> sizes, Rect region, Size tile) const;
  void run_tiles(Runner& runner, const Job& job, Size tile);

  gl::Context& context_;
  /// It is lowered when the device runs out of memory.
  double most_pixels_ = 1 << 26;
  /// The last job's sizes, and its tile.
  std::vector<Layout> operands_;
  Size output_size_;
  int revision_ = -1;
  Size tile_;
};

/// Cuts a job, whose outputs are of one size, into one for each tile of them.
void for_parts(const Job& job, Size tile, FunctionRef<void(const Job&)> run);

/// A rectangle of this size in the middle of another.
Rect centred(Size size, Rect in);

}  // namespace glconv::graph
