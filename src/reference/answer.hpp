#pragma once

#include <cmath>

namespace glconv::reference {

/// What a value should be, and how far from that the accuracy rule lets a result lie.
struct Answer {
  double value = 0;
  double tolerance = 0;
  /// Any result passes, since rounding decides whether it is a number at all.
  bool is_open = false;
};

/// A colour that was weighted by alpha, divided by the filtered alpha. The rule holds for the premultiplied
/// value, so its bound is divided as the value is.
inline Answer unweighted(Answer color, Answer alpha) {
  if (alpha.value == 0) return {};
  const double value = color.value / alpha.value;
  return {value, (color.tolerance + std::abs(value) * alpha.tolerance) / std::abs(alpha.value)};
}

}  // namespace glconv::reference
