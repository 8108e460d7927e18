#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "glconv/kernels.hpp"

namespace glconv::kernels {

enum class Along : std::uint8_t { x, y, z };

const Length& along(const PixelSize& size, Along axis);

/// As parse_length(), but gives nothing for what is no length.
std::optional<Length> length_in(std::string_view text);

/// The sides of a size as it is written, as in "5x5x3" or "2umx3px".
std::vector<std::string_view> sides_in(std::string_view size);

/// Whether it is above 0, and in a unit of distance or angle.
bool is_physical(const Length& length);

/// Its value in this unit, or 0 if one of the units is unknown or they are of different kinds.
double value_in(std::string_view unit, const Length& length);

/// Throws InvalidArgument, which calls the length `what`, if the pixels' size is unknown or of another kind.
double in_pixels(std::string_view what, const Length& length, const PixelSize& size, Along axis);

/// Whether a file that gives this for its pixels' size has most likely not been told it: 72 dpi and the like.
bool is_placeholder(const Length& pixel);

}  // namespace glconv::kernels
