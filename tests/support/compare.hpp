#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>

#include "glconv/image.hpp"

namespace glconv::test {

inline bool same_bytes(const Image& a, const Image& b) {
  return a.size() == b.size() && a.format() == b.format() &&
         std::memcmp(a.view().data(), b.view().data(), a.view().row_bytes() * a.height() * a.depth()) == 0;
}

/// Infinite if either image holds a NaN.
inline double largest_difference(ImageView a, ImageView b) {
  double largest = 0;
  for (int z = 1; z < a.depth(); ++z) largest = std::max(largest, largest_difference(a.plane(z), b.plane(z)));
  for (int y = 0; y < a.height(); ++y) {
    for (int x = 0; x < a.width(); ++x) {
      for (int channel = 0; channel < a.channels(); ++channel) {
        const double difference = std::abs(a.at(x, y, channel) - b.at(x, y, channel));
        if (!(difference <= largest)) largest = std::isnan(difference) ? INFINITY : difference;
      }
    }
  }
  return largest;
}

}  // namespace glconv::test
