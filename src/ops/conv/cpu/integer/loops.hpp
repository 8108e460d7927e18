#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace glconv::conv {

/// How a sum becomes a mean of 8 bits.
struct Division {
  /// 0 for a power of two, where halves go to the even neighbour.
  std::uint16_t reciprocal = 0;
  std::uint16_t half = 0;
  int shift = 0;
};

/// Sums in 16 bits, which wrap around, so weights of both signs work too. They read no more than they need.
struct IntegerLoops {
  using Weights = std::span<const std::uint16_t>;

  /// sums[i] = Σ weights[k] * rows[k][first + i]
  void (*down)(const std::uint8_t* const* rows, std::ptrdiff_t first, Weights weights, std::uint16_t* sums,
               std::ptrdiff_t count);
  /// sums[i] = Σ weights[k] * values[i + k * step]
  void (*along)(const std::uint16_t* values, std::ptrdiff_t step, Weights weights, std::uint16_t* sums,
                std::ptrdiff_t count);
  void (*mean_along)(const std::uint16_t* values, std::ptrdiff_t step, Weights weights, Division division,
                     std::uint8_t* means, std::ptrdiff_t count);
};

IntegerLoops integer_loops();

}  // namespace glconv::conv
