#pragma once

#include <vector>

#include "ops/conv/cpu/pixel_loops.hpp"
#include "ops/conv/cpu/reached_sums.hpp"

namespace glconv::conv {

/// Keeps NaN and Inf out of a variant's arithmetic, and afterwards puts them into exactly the sums where they
/// meet a non-zero tap. One per thread.
template <class T>
class NonFinite {
 public:
  explicit NonFinite(int lanes) : lanes_(lanes), found_(lanes) {}

  /// Starts another region of the source.
  void clear();
  /// Notes those of the region's next row, and puts zeros in their place.
  void take(T* values, int pixels);
  /// Adds them to the sums whose first taps lie over the region's row `top`.
  void put_back(const TapRuns& taps, int top, T* sums, int pixels);

 private:
  struct Found {
    RunRows nan;
    RunRows plus;
    RunRows minus;
  };

  void start_noting();
  void end_row();

  int lanes_;
  PixelLoops<T> loops_ = pixel_loops();
  std::vector<Found> found_;
  int rows_ = 0;
  /// `found_` is left alone while the region is clean.
  bool any_ = false;
  ReachedSums reached_;
};

}  // namespace glconv::conv
