#pragma once

#include <vector>

namespace glconv::conv {

/// Every transform ends in one of this many points, which needs no twiddle factors from memory.
constexpr int fft_leaf = 16;

/// The radix of the pass that splits a transform of `span` points, which is the leaf times 2s, 3s and 5s.
int fft_radix(int span);

/// The passes of a one-dimensional transform by decimation in frequency. Its results stay in scrambled order,
/// which a convolution does not mind.
template <class T>
struct FftAxis {
  struct Pass {
    int radix = 0;
    /// The length of the transforms that it splits.
    int span = 0;
    /// For each butterfly, the real and imaginary parts of all its factors but the first.
    std::vector<T> twiddles;
  };

  explicit FftAxis(int points);

  int size;
  std::vector<Pass> passes;
};

}  // namespace glconv::conv
