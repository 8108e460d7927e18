#include "ops/conv/cpu/fft/axis.hpp"

#include <cmath>
#include <numbers>

namespace glconv::conv {

int fft_radix(int span) {
  const int leaves = span / fft_leaf;
  for (const int radix : {5, 6, 3, 8, 4}) {
    // A last pass of 2 is avoided where it can be: it does little for its loads and stores.
    if (leaves % radix == 0 && (leaves != 2 * radix || radix <= 5)) return radix;
  }
  return 2;
}

template <class T>
FftAxis<T>::FftAxis(int points) : size(points) {
  for (int span = size; span > fft_leaf;) {
    const int radix = fft_radix(span);
    Pass& pass = passes.emplace_back(Pass{radix, span, {}});
    pass.twiddles.reserve(std::size_t{2} * span);
    for (int butterfly = 0; butterfly < span / radix; ++butterfly) {
      for (int leg = 1; leg < radix; ++leg) {
        const long double angle = -2 * std::numbers::pi_v<long double> * butterfly * leg / span;
        pass.twiddles.push_back(std::cos(angle));
        pass.twiddles.push_back(std::sin(angle));
      }
    }
    span /= radix;
  }
}

template struct FftAxis<float>;
template struct FftAxis<double>;

}  // namespace glconv::conv
