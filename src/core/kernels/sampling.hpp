#pragma once

#include <cmath>
#include <optional>
#include <type_traits>
#include <vector>

#include "core/kernels/limits.hpp"
#include "glconv/kernels.hpp"

// What the generators share.
namespace glconv::kernels {

inline void require_positive(std::string_view name, double value) {
  if (!(value > 0) || std::isinf(value)) fail<InvalidArgument>("{} must be above 0, not {}", name, value);
}

inline void require_positive(std::string_view name, Widths widths) {
  require_positive(name, widths.x);
  require_positive(name, widths.y);
  if (widths.z != 0) require_positive(fmt::format("{}_z", name), widths.z);
}

/// The odd size that reaches this many whole pixels from its centre.
inline Size reaching(double x, double y, double z = 0) {
  return checked_size(2 * x + 1, 2 * y + 1, 2 * z + 1);
}

inline Size checked(Size size) { return checked_size(size.width, size.height, size.depth); }

inline Size checked_plane(Size size) {
  if (size.depth != 1) fail<InvalidArgument>("it has one plane, so its size cannot be {}", to_string(size));
  return checked(size);
}

inline double centre(int length) { return (length - 1) / 2.0; }

/// weight(x, y) or weight(x, y, z) at each pixel, measured from the centre with y upwards.
template <class Weight>
Kernel sampled(Size size, Weight weight) {
  std::vector<double> weights;
  weights.reserve(size.volume());
  for (int z = 0; z < size.depth; ++z) {
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        const double right = x - centre(size.width);
        const double up = centre(size.height) - y;
        if constexpr (std::is_invocable_v<Weight, double, double>) {
          weights.push_back(weight(right, up));
        } else {
          weights.push_back(weight(right, up, z - centre(size.depth)));
        }
      }
    }
  }
  return {size, std::move(weights)};
}

/// A weight, in the coordinates of sampled().
inline double at_offset(const Kernel& kernel, double x, double y, double z = 0) {
  return kernel.at(static_cast<int>(centre(kernel.width()) + x),
                   static_cast<int>(centre(kernel.height()) - y),
                   static_cast<int>(centre(kernel.depth()) + z));
}

}  // namespace glconv::kernels
