#pragma once

#include "api/idle_pool.hpp"
#include "arrays/piece_runner.hpp"
#include "arrays/pieces.hpp"

namespace glconv::arrays {

/// Filters arrays on the device "auto", and keeps the plans of the last few windows. Any thread may call it.
class ArrayFilter {
 public:
  explicit ArrayFilter(Device device) : device_(std::move(device)) {}

  /// The output has the lengths that the window's shape gives. It may overlap the input.
  void run(const ArrayView& input, Window window, const ArrayView& output);

 private:
  struct Kept {
    Window window;
    Placing placing;
    std::pair<PixelType, PixelType> types;
    /// One for each thread that has taken pieces.
    std::vector<PieceRunner> runners = {};
  };

  void run_pieces(Kept& kept, const Pieces& pieces) const;

  Device device_;
  IdlePool<Kept> pool_;
};

}  // namespace glconv::arrays
