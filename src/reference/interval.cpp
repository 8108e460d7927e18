#include "reference/interval.hpp"

#include <algorithm>
#include <numbers>

#include "core/accuracy.hpp"
#include "reference/pixel.hpp"

namespace glconv::reference {
namespace {

using program::Code;
constexpr double pi = std::numbers::pi;

Interval either(bool may_be_false, bool may_be_true) {
  return {may_be_false ? 0.0 : 1.0, may_be_true ? 1.0 : 0.0};
}

bool may_be_infinite(Interval a) { return a.has_numbers() && std::isinf(a.magnitude()); }

/// For a function that only rises, or only falls, in each argument.
template <class Function>
Interval at_corners(Interval a, Interval b, Function function) {
  Interval result;
  for (const double x : {a.low, a.high}) {
    for (const double y : {b.low, b.high}) result.include(Interval::of(function(x, y)));
  }
  // Next to a corner such as 0 * Inf there may be any value.
  if (result.may_be_nan && (a.low < a.high || b.low < b.high)) return Interval::anything();
  return result;
}

Interval absolute(Interval a) {
  return {a.contains(0) ? 0 : std::min(std::abs(a.low), std::abs(a.high)), a.magnitude()};
}

/// For a rising function that is NaN below zero.
Interval from_zero(Interval a, double (*function)(double)) {
  if (a.high < 0) return {.may_be_nan = true};
  return {function(std::max(a.low, 0.0)), function(a.high), a.low < 0};
}

/// Sine or cosine, whose peak lies at `peak`.
Interval wave(Interval a, double (*function)(double), double peak) {
  if (may_be_infinite(a)) return a.low == a.high ? Interval{.may_be_nan = true} : Interval{-1, 1, true};
  const auto passes = [&](double phase) {
    return a.low < a.high && std::ceil((a.low - phase) / (2 * pi)) <= (a.high - phase) / (2 * pi);
  };
  const auto [low, high] = std::minmax({function(a.low), function(a.high)});
  return {passes(peak + pi) ? -1 : low, passes(peak) ? 1 : high};
}

Interval product(Interval a, Interval b) {
  // Beside 0 * Inf, the products of the other corners bound all that is a number.
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto meet = [](Interval zero, Interval infinite) {
    return zero.contains(0) && may_be_infinite(infinite);
  };
  const bool may_be_nan = meet(a, b) || meet(b, a);
  if (may_be_nan && a.low == a.high && b.low == b.high) return {.may_be_nan = true};
  Interval result = at_corners(a, b, times);
  result.may_be_nan = may_be_nan;
  return result;
}

// The sign of a zero is left open, since GPUs do not keep it.
Interval quotient(Interval a, Interval b) {
  if (!b.contains(0)) return at_corners(a, b, std::divides());
  if (a.magnitude() == 0 && b.magnitude() == 0) return {.may_be_nan = true};
  return {-INFINITY, INFINITY, a.contains(0) || (may_be_infinite(a) && may_be_infinite(b))};
}

Interval angle(Interval y, Interval x) {
  if (y.magnitude() == 0 && x.low == x.high) return Interval::of(x.low < 0 ? pi : 0);
  if (y.contains(0) && x.low <= 0) return {-pi, pi};
  return at_corners(y, x, [](double up, double across) { return std::atan2(up, across + 0.0); });
}

/// For arguments that hold numbers, and without their NaNs.
Interval exactly(const program::Instruction& one, Interval a, Interval b) {
  switch (one.code) {
    case Code::negate: return {-a.high, -a.low};
    case Code::abs: return absolute(a);
    case Code::floor: return {std::floor(a.low), std::floor(a.high)};
    case Code::round: return {std::rint(a.low), std::rint(a.high)};
    case Code::sqrt: return from_zero(a, std::sqrt);
    case Code::exp: return {std::exp(a.low), std::exp(a.high)};
    case Code::log: return from_zero(a, std::log);
    case Code::sin: return wave(a, std::sin, pi / 2);
    case Code::cos: return wave(a, std::cos, 0);
    case Code::add: return at_corners(a, b, std::plus());
    case Code::subtract: return at_corners(a, b, std::minus());
    case Code::multiply:
      return one.operands[0] == one.operands[1] ? product(absolute(a), absolute(a)) : product(a, b);
    case Code::divide: return quotient(a, b);
    case Code::min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Code::max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Code::hypot:
      return {std::hypot(absolute(a).low, absolute(b).low), std::hypot(a.magnitude(), b.magnitude())};
    case Code::atan2: return angle(a, b);
    default: {
      const Tone tone{.curve = one.code == Code::decode_srgb ? Curve::decode_srgb : Curve::encode_srgb,
                      .white = one.value};
      return {toned(tone, a.low), toned(tone, a.high)};
    }
  }
}

/// Whether a sum or product of two single numbers needs no rounding.
bool is_exact(Code code, Interval a, Interval b, double result, PixelType arithmetic) {
  if (a.low != a.high || b.low != b.high) return false;
  if (arithmetic == PixelType::f32 && static_cast<float>(result) != result) return false;
  if (code == Code::multiply) return std::fma(a.low, b.low, -result) == 0;
  const double added = code == Code::add ? b.low : -b.low;
  return result - a.low == added && result - added == a.low;
}

Interval rounded(Code code, Interval a, Interval b, Interval exact, PixelType arithmetic) {
  const double u = unit_roundoff(arithmetic);
  const auto relative = [&](double units) {
    return Interval{widened(Interval::of(exact.low), units * u * std::abs(exact.low), arithmetic).low,
                    widened(Interval::of(exact.high), units * u * std::abs(exact.high), arithmetic).high,
                    exact.may_be_nan};
  };
  switch (code) {
    case Code::add:
    case Code::subtract:
    case Code::multiply: return relative(is_exact(code, a, b, exact.low, arithmetic) ? 0 : 2);
    case Code::divide:
    case Code::sqrt: return relative(6);
    case Code::log:
    case Code::hypot:
    case Code::atan2: return relative(10);
    case Code::exp: return relative(8 + 4 * std::min(a.magnitude(), 1e3));
    case Code::sin:
    case Code::cos: {
      const Interval wide = widened(exact, u * (8 + 2 * a.magnitude()), arithmetic);
      return {std::max(wide.low, -1.0), std::min(wide.high, 1.0), exact.may_be_nan};
    }
    case Code::decode_srgb:
    case Code::encode_srgb: return relative(accuracy_rule(arithmetic).of_peak / u);
    default: return exact;
  }
}

Interval compared(Code code, Interval a, Interval b) {
  if (!a.has_numbers() || !b.has_numbers()) return Interval::of(0.0);
  const bool unordered = a.may_be_nan || b.may_be_nan;
  if (code == Code::less) return either(unordered || a.high >= b.low, a.low < b.high);
  if (code == Code::less_equal) return either(unordered || a.high > b.low, a.low <= b.high);
  return either(unordered || a.low != b.high || a.high != b.low, a.low <= b.high && b.low <= a.high);
}

}  // namespace

Interval Interval::of(PixelType type) {
  return is_integer(type) ? Interval{lowest_value(type), highest_value(type), false, true} : anything();
}

void Interval::include(Interval other) {
  *this = {std::min(low, other.low), std::max(high, other.high), may_be_nan || other.may_be_nan,
           (is_whole || !has_numbers()) && other.is_whole};
}

Answer Interval::answer() const {
  if (!has_numbers()) return {NAN};
  if (low == high && !may_be_nan) return {low};
  if (may_be_nan || !std::isfinite(high - low)) return {.is_open = true};
  return {low / 2 + high / 2, high / 2 - low / 2};
}

Interval widened(Interval interval, double error, PixelType arithmetic) {
  if (!interval.has_numbers()) return interval;
  const double smallest = accuracy_rule(arithmetic).smallest_normal;
  const double largest = highest_value(arithmetic);
  const auto lowered = [&](double value) -> double {
    if (std::isinf(value)) return value;
    value -= error;
    // A product need not overflow: it is not rounded on its way into a fused multiply-add.
    if (std::abs(value) > largest) return value > 0 ? largest : -INFINITY;
    return value == 0 || std::abs(value) >= smallest ? value : value > 0 ? 0 : -smallest;
  };
  return {lowered(interval.low), -lowered(-interval.high), interval.may_be_nan};
}

Interval evaluate(const program::Instruction& instruction, std::span<const Interval> arguments,
                  std::optional<PixelType> arithmetic) {
  const Code code = instruction.code;
  const Interval a = arguments.front();
  const Interval b = arguments.back();
  if (code == Code::is_nan) return either(a.has_numbers(), a.may_be_nan);
  if (code == Code::less || code == Code::less_equal || code == Code::equal) return compared(code, a, b);
  if (code == Code::select) {
    Interval chosen = a.contains(0) ? b : Interval();
    if (a.may_be_nan || a.magnitude() > 0) chosen.include(arguments[1]);
    return chosen;
  }
  if (!a.has_numbers() || !b.has_numbers()) return {.may_be_nan = true};
  Interval result = exactly(instruction, a, b);
  result.may_be_nan |= a.may_be_nan || b.may_be_nan;
  return arithmetic && result.has_numbers() ? rounded(code, a, b, result, *arithmetic) : result;
}

}  // namespace glconv::reference
