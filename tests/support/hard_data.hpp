#pragma once

#include "core/random.hpp"
#include "glconv/image.hpp"
#include "glconv/kernel.hpp"

namespace glconv::test {

/// The scenes, and images that are sparse, huge in range, signed, or partly whole.
constexpr int hard_image_kinds = 14;
Image hard_image(int kind, Size size, Format format, Random& random);

/// Blurs with and without faint tails and holes, and kernels of integers or of both signs.
constexpr int hard_kernel_kinds = 7;
Kernel hard_kernel(int kind, int radius, Random& random);

}  // namespace glconv::test
