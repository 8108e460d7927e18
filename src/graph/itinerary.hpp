#pragma once

#include "graph/flow.hpp"

namespace glconv::graph {

/// One run of a task.
struct Visit {
  int task = 0;
  /// For one plane, unless the operation spans them.
  ops::Call call;
  /// The part of the outputs' window that is right.
  Rect wanted;
  /// The same operands with all their planes.
  ops::Call operands = call;
  /// How often the call is made.
  int runs = 1;
};

/// What computing a region of a flow's outputs takes. Tiles, bands of files, chunks of arrays and spot checks
/// all go by this.
struct Itinerary {
  Itinerary() = default;
  /// Without a region it is for whole images, and the outputs may differ in size.
  Itinerary(const Flow& flow, std::span<const Size> sizes, std::optional<Rect> region);

  /// In order. A task is visited for each place where it is needed, as at both edges under the border `wrap`.
  std::vector<Visit> visits;
  /// For each value, where it is needed.
  std::vector<std::vector<Rect>> needed;
  /// For each value, the last visit that reads it, or -1.
  std::vector<int> last_reader;
};

}  // namespace glconv::graph
