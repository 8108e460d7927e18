#pragma once

#include <cmath>
#include <optional>
#include <span>

#include "core/program.hpp"
#include "reference/answer.hpp"

namespace glconv::reference {

/// All that a value can be: the numbers from `low` to `high`, which may be infinite, and perhaps NaN.
struct Interval {
  double low = INFINITY;
  double high = -INFINITY;
  bool may_be_nan = false;
  /// Whether all its numbers are known to be whole. Only ranges keep track of it.
  bool is_whole = false;

  static Interval of(double value) {
    return std::isnan(value) ? Interval{.may_be_nan = true}
                             : Interval{value, value, false, value == std::rint(value)};
  }
  /// What a pixel of this type can hold.
  static Interval of(PixelType type);
  static Interval anything() { return {-INFINITY, INFINITY, true}; }

  bool has_numbers() const { return low <= high; }
  bool contains(double value) const { return low <= value && value <= high; }
  double magnitude() const { return std::max(std::abs(low), std::abs(high)); }
  /// Grows to take in the other.
  void include(Interval other);
  Answer answer() const;
};

/// The results of an instruction that works on its arguments alone. With an `arithmetic`, they take in what
/// code of that precision may be off by; docs/formulas.md states those bounds.
Interval evaluate(const program::Instruction& instruction, std::span<const Interval> arguments,
                  std::optional<PixelType> arithmetic);

/// The interval with this much more at both ends, and with what overflows or is flushed to zero.
Interval widened(Interval interval, double error, PixelType arithmetic);

/// Half the distance from 1 to the next number.
constexpr double unit_roundoff(PixelType arithmetic) {
  return arithmetic == PixelType::f64 ? 0x1p-53 : 0x1p-24;
}

}  // namespace glconv::reference
