#pragma once

#include <string>

namespace glconv {

/// A distance or an angle.
struct Length {
  double value = 0;
  /// Such as "um", "m" or "arcsec". Empty for pixels.
  std::string unit = {};

  bool operator==(const Length&) const = default;
};

/// From one pixel to the next along each axis. A value is 0 where that is not known.
struct PixelSize {
  Length x = {};
  Length y = {};
  Length z = {};

  bool operator==(const PixelSize&) const = default;
};

}  // namespace glconv
