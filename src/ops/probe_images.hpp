#pragma once

#include <array>

#include "glconv/image.hpp"

namespace glconv {

/// Uniform noise that exercises every bit of the type. With alpha, no value is negative.
Image full_range_noise(Size size, Format format, std::uint64_t seed);
Image flat_image(Size size, Format format, double level);
/// Levels that are no power of two, so that rounding errors add up.
std::array<double, 3> awkward_levels(PixelType type);
void set_pixel(Image& image, int x, int y, double value, int z = 0);

}  // namespace glconv
