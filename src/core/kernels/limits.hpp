#pragma once

#include <string>

#include "core/fail.hpp"
#include "glconv/format.hpp"

namespace glconv::kernels {

/// Takes doubles so that a size computed from an absurd parameter is refused before it overflows.
inline Size checked_size(double width, double height, double depth = 1) {
  constexpr int longest_side = 65536;
  constexpr int largest_square = 8192;
  const auto text = [&] {
    return fmt::format("{}x{}{}", width, height, depth == 1 ? std::string() : fmt::format("x{}", depth));
  };
  if (!(width >= 1 && height >= 1 && depth >= 1)) fail<InvalidArgument>("a kernel cannot be {}", text());
  if (width > longest_side || height > longest_side || depth > longest_side ||
      width * height * depth > largest_square * largest_square) {
    fail<InvalidArgument>("a kernel of {0} is too large; the limits are {1} a side and {2}x{2} in all",
                          text(), longest_side, largest_square);
  }
  return {static_cast<int>(width), static_cast<int>(height), static_cast<int>(depth)};
}

}  // namespace glconv::kernels
