#pragma once

#include <cstdint>

#include "glconv/format.hpp"

/// One value for each channel of an image. docs/resize.md defines them.
namespace glconv::reduce {

enum class Statistic : std::uint8_t { minimum, maximum, sum, mean };

/// What solvers are built for.
struct Spec {
  Statistic statistic = Statistic::sum;
  bool skips_nan = false;
  Format input;
  /// f32 or f64.
  PixelType output = PixelType::f32;

  bool adds() const { return statistic == Statistic::sum || statistic == Statistic::mean; }
  /// Of the one pixel that comes out. Alpha is a channel like the others.
  Format result() const { return {output, input.channels}; }
};

}  // namespace glconv::reduce
