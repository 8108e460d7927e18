#include "ops/conv/cpu/fft/axis.hpp"

#include <cmath>
#include <numbers>

namespace glconv::conv {

namespace {

/// The points of a circle, clockwise. Each is a coarse turn times a fine one, since long sines are slow.
class Turns {
 public:
  using Point = std::pair<long double, long double>;

  explicit Turns(int points) : stride_(static_cast<int>(std::sqrt(points))) {
    const auto exactly = [&](int index) {
      const long double angle = -2 * std::numbers::pi_v<long double> * index / points;
      return Point(std::cos(angle), std::sin(angle));
    };
    for (int i = 0; i < stride_; ++i) fine_.push_back(exactly(i));
    for (int i = 0; i < points; i += stride_) coarse_.push_back(exactly(i));
  }

  Point at(int index) const {
    const auto [a, b] = coarse_[index / stride_];
    const auto [c, d] = fine_[index % stride_];
    return {a * c - b * d, a * d + b * c};
  }

 private:
  int stride_;
  std::vector<Point> fine_;
  std::vector<Point> coarse_;
};

}  // namespace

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
  const Turns turns(size);
  for (int span = size; span > fft_leaf;) {
    const int radix = fft_radix(span);
    Pass& pass = passes.emplace_back(Pass{radix, span, {}});
    pass.twiddles.reserve(std::size_t{2} * span);
    for (int butterfly = 0; butterfly < span / radix; ++butterfly) {
      for (int leg = 1; leg < radix; ++leg) {
        const auto [cosine, sine] = turns.at(butterfly * leg * (size / span));
        pass.twiddles.push_back(cosine);
        pass.twiddles.push_back(sine);
      }
    }
    span /= radix;
  }
}

template struct FftAxis<float>;
template struct FftAxis<double>;

}  // namespace glconv::conv
