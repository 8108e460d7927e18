#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace glconv::arrays {

/// What a flood makes of each byte. Any other value is a wall.
enum Cell : std::uint8_t { dry = 1, wet = 2 };

/// Wets every dry cell that a chain of steps leads to from a wet one, through dry ones. Walls have to keep
/// the steps from dry cells from going round the end of a row; a step beyond the cells goes nowhere. A chain
/// has at most `most_steps` steps, unless that is 0.
void flood(std::span<std::uint8_t> cells, std::span<const std::ptrdiff_t> steps, std::int64_t most_steps);

}  // namespace glconv::arrays
