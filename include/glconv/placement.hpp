#pragma once

#include "glconv/image.hpp"

namespace glconv {

/// Where a result shows each place of its input. Pixel i reaches from the place i to the place i + 1.
struct Placement {
  /// Along one axis.
  struct Line {
    double scale = 1;
    double shift = 0;

    double operator()(double place) const { return scale * place + shift; }
    /// The same line for places that count from this one, such as 0.5 for the first pixel's centre.
    Line counted_from(double origin) const { return {scale, (*this)(origin)-origin}; }

    bool operator==(const Line&) const = default;
  };

  Line x = {};
  Line y = {};

  /// Pixels keep their size, and the image its centre.
  static Placement centred(Size input, Size result) {
    return {{1, (result.width - input.width) / 2.0}, {1, (result.height - input.height) / 2.0}};
  }
  bool resizes() const { return x.scale != 1 || y.scale != 1; }

  bool operator==(const Placement&) const = default;
};

}  // namespace glconv
