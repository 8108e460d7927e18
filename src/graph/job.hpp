#pragma once

#include <array>

#include "graph/flow.hpp"

namespace glconv::graph {

/// Pixels of one value.
struct Patch {
  int value = 0;
  /// Where they lie in the whole image.
  Rect rect;
  Surface pixels;
};

/// Where loops tell how far they have come.
struct Progress {
  const std::function<void(double done)>* report = nullptr;
  /// The share of the user's call that came before, and that this work is.
  double start = 0;
  double share = 1;

  void operator()(double done) const {
    if (report != nullptr) (*report)(start + share * done);
  }
  Progress part(double before, double own) const { return {report, start + share * before, share * own}; }
};

/// One call. It only borrows, so pass it straight on.
struct Job {
  using Key = std::array<std::int64_t, 8>;
  using Describe =
      FunctionRef<Flow(std::span<const Format> operands, std::span<const Format> outputs, bool in_shaders)>;

  /// The whole images.
  std::span<const Layout> operands;
  /// How many of those are the caller's. The others are a pipeline's own.
  int given_operands = 0;
  /// All of them that is needed, in any storage and with any strides.
  std::span<const Patch> inputs;
  /// They may overlap the inputs.
  std::span<const Surface> outputs;
  /// The part of the results that the outputs hold, if not all.
  std::optional<Rect> region = {};
  /// The number of the whole images' first plane in their series.
  int first_plane = 0;
  /// For results whose size no operation gives.
  Size output_size = {};
  std::span<const double> numbers;
  /// Calls share their plans if this, their formats, their size class and the side of their operands are
  /// equal.
  Key key = {};
  /// Asked only when there are no plans yet, or when the revision has changed.
  Describe describe;
  int revision = 0;
  /// Compare each task's result with the reference, and throw where it is off.
  bool verify = false;
  Progress progress = {};
};

}  // namespace glconv::graph
