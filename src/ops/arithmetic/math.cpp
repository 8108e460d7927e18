// The functions that work on each colour channel by itself.
#include <algorithm>
#include <numbers>

#include "core/fail.hpp"
#include "ops/arithmetic/operation.hpp"

namespace glconv::arithmetic {
namespace {

using fused::apply;
using fused::TermOrNumber;
using Terms = std::span<const Term>;
using Function = std::function<Term(Terms)>;

Term abs(Term a) { return apply(Code::abs, {a}); }
Term floor(Term a) { return apply(Code::floor, {a}); }
Term sqrt(Term a) { return apply(Code::sqrt, {a}); }
Term exp(Term a) { return apply(Code::exp, {a}); }
Term log(Term a) { return apply(Code::log, {a}); }
Term min(TermOrNumber a, TermOrNumber b) { return apply(Code::min, {a, b}); }
Term max(TermOrNumber a, TermOrNumber b) { return apply(Code::max, {a, b}); }
Term atan2(TermOrNumber y, TermOrNumber x) { return apply(Code::atan2, {y, x}); }
Term at_most(TermOrNumber a, TermOrNumber b) { return apply(Code::less_equal, {a, b}); }
Term truth(Term a) { return select(a, 1, 0); }
Term with_sign_of(Term a, Term magnitude) { return select(less(a, 0), -magnitude, magnitude); }
Term complement(Term a) { return sqrt((1 - a) * (1 + a)); }

/// Nothing times an infinite `b` is nothing here.
Term rest_after(Term a, Term quotient, Term b) { return select(quotient, a - quotient * b, a); }

/// A quotient that should be whole may come out a little below or above, so the remainder has the last word.
Term floor_divide(Term a, Term b) {
  const Term guess = floor(a / b);
  const Term rest = with_sign_of(b, rest_after(a, guess, b));
  // A tiny `a` of the other sign leaves a rest that rounds to `b`.
  const Term is_short = at_most(abs(b), rest) * at_most(abs(b), abs(a));
  return select(less(abs(guess), INFINITY), guess + is_short - less(rest, 0), guess);
}

Term mod(Term a, Term b) {
  const Term rest = min(max(rest_after(a, floor_divide(a, b), b), min(b, 0)), max(b, 0));
  return select(equal(rest, b) * less(abs(b), INFINITY), 0, rest);
}

/// It is whole at the powers of the base, as floor() and ceil() need.
Term log_to_base(Term a, double log_of_base) {
  const Term quotient = log(a) / log_of_base;
  const Term whole = apply(Code::round, {quotient});
  return select(
      at_most(abs(quotient - whole), abs(whole) * (4 * reference::unit_roundoff(a.builder().arithmetic))),
      whole, quotient);
}

/// For a whole exponent of so many bits. It is exact wherever the result needs no rounding.
Term power_by_squares(Term a, Term exponent, int bits) {
  Term result = a.builder().constant(1);
  for (int bit = 0; bit < bits; ++bit, a = a * a) {
    const Term half = floor(exponent * 0.5);
    result = select(exponent - 2 * half, result * a, result);
    exponent = half;
  }
  return result;
}

Term whole_power(Term a, int exponent) {
  if (exponent == 1) return a;
  const Term half = whole_power(a, exponent / 2);
  return exponent % 2 == 0 ? half * half : half * half * a;
}

Term pow(Term a, Term b) {
  constexpr double most_multiplied = 64;
  const std::optional<double> exponent = b.known();
  if (exponent && a.known()) return a.builder().constant(std::pow(*a.known(), *exponent));
  if (exponent == 0.5) return sqrt(a);
  if (exponent && *exponent != std::rint(*exponent)) return exp(b * log(a));
  if (exponent && *exponent != 0 && std::abs(*exponent) <= most_multiplied)
    return whole_power(*exponent > 0 ? a : 1 / a, std::abs(static_cast<int>(*exponent)));
  const Term magnitude = select(equal(b, 0) + equal(abs(a), 1), 1, exp(b * log(abs(a))));
  const Term is_even = equal(floor(b * 0.5), b * 0.5);
  const Term is_whole = equal(floor(b), b);
  const Term any =
      select(less(a, 0), select(is_whole, select(is_even, magnitude, -magnitude), NAN), magnitude);
  constexpr int bits = 6;
  return select(is_whole * less(abs(b), 1 << bits),
                power_by_squares(select(less(b, 0), 1 / a, a), abs(b), bits), any);
}

/// The rounding of 1 + a cancels in the quotient.
Term log1p(Term a) {
  const Term sum = 1 + a;
  return select(equal(sum, 1) + equal(a, INFINITY), a, log(sum) * (a / (sum - 1)));
}

Term tanh(Term a) {
  constexpr double saturated = 20;
  const Term twice = 2 * min(abs(a), saturated);
  const Term power = exp(twice);
  // The rounding of the power cancels as in log1p().
  const Term less_one = select(equal(power, 1), twice, (power - 1) * (twice / log(power)));
  return max(min(with_sign_of(a, less_one / (less_one + 2)), 1), -1);
}

Term asinh(Term a) {
  constexpr double large = 1e9;
  const Term size = abs(a);
  const Term near = log1p(size + size * (size / (1 + apply(Code::hypot, {size, 1}))));
  return with_sign_of(a, select(less(large, size), log(size) + std::numbers::ln2, near));
}

Term folded(Code code, Terms terms) {
  Term result = terms.front();
  for (const Term next : terms.subspan(1)) result = apply(code, {result, next});
  return result;
}

/// One colour channel goes with any number of them. `chooser` is an input that says how much of the others to
/// take, and if it has one channel it does so for their alpha too.
Pixel by_channel(const Function& function, Pixels inputs, std::optional<int> chooser) {
  int channels = 1;
  for (const Pixel& input : inputs) {
    const int own = input.format.color_channels();
    if (own != 1 && channels != 1 && own != channels)
      fail<InvalidArgument>("its images have {} and {} colour channels; they need as many, or one", channels,
                            own);
    channels = std::max(channels, own);
  }
  const auto result_of = [&](FunctionRef<Term(int input)> term) {
    std::vector<Term> terms;
    terms.reserve(inputs.size());
    for (int i = 0; i < std::ssize(inputs); ++i) terms.push_back(term(i));
    return function(terms);
  };
  const auto color = [&](int input, int channel) {
    return inputs[input].channels[std::min(channel, inputs[input].format.color_channels() - 1)];
  };
  std::vector<Term> colors;
  colors.reserve(channels);
  for (int channel = 0; channel < channels; ++channel)
    colors.push_back(result_of([&](int input) { return color(input, channel); }));
  Pixel result = with_alpha_of(std::move(colors), inputs);
  if (result.format.alpha && chooser && inputs[*chooser].format.color_channels() == 1) {
    result.channels.back() = result_of([&](int input) {
      return input == chooser ? color(input, 0)
                              : (inputs[input].format.alpha ? inputs[input] : result).channels.back();
    });
  }
  return result;
}

ops::Definition row(std::string_view name, std::vector<ParameterInfo> images, std::string_view summary,
                    Function function, std::optional<int> chooser = {}) {
  return define({name, summary, std::move(images)},
                [each = std::move(function), chooser](Builder&, Pixels inputs) {
                  return by_channel(each, inputs, chooser);
                },
                {.treats_channels_alike = true});
}

ops::Definition unary(std::string_view name, std::string_view summary, Term (*function)(Term)) {
  return row(name, {{"a"}}, summary, [function](Terms t) { return function(t[0]); });
}

ops::Definition binary(std::string_view name, std::string_view summary, Term (*function)(Term, Term)) {
  return row(name, {{"a"}, {"b"}}, summary, [function](Terms t) { return function(t[0], t[1]); });
}

ops::Definition primitive(std::string_view name, std::string_view summary, Code code) {
  if (program::argument_count(code) == 1)
    return row(name, {{"a"}}, summary, [code](Terms t) { return apply(code, {t[0]}); });
  return row(name, {{"a"}, {"b"}}, summary, [code](Terms t) { return folded(code, t); });
}

ops::Definition extreme(std::string_view name, std::string_view summary, Code code) {
  return row(name, {{"a"}, {"b"}, {"more", ops::Kind::images}}, summary,
             [code](Terms t) { return folded(code, t); });
}

}  // namespace

ops::Definitions math_definitions() {
  return {
      primitive("add", "a + b", Code::add),
      primitive("subtract", "a - b", Code::subtract),
      primitive("multiply", "a * b", Code::multiply),
      primitive("divide", "a / b", Code::divide),
      binary("floor_divide", "a // b", floor_divide),
      binary("mod", "a % b, which has the sign of b", mod),
      binary("pow", "a ** b", pow),
      primitive("negative", "-a", Code::negate),
      primitive("less", "a < b", Code::less),
      primitive("less_equal", "a <= b", Code::less_equal),
      binary("greater", "a > b", [](Term a, Term b) { return less(b, a); }),
      binary("greater_equal", "a >= b", [](Term a, Term b) { return at_most(b, a); }),
      primitive("equal", "a == b", Code::equal),
      binary("not_equal", "a != b", [](Term a, Term b) { return 1 - equal(a, b); }),
      binary("logical_and", "a & b: 1 where neither is 0",
             [](Term a, Term b) { return select(a, truth(b), 0); }),
      binary("logical_or", "a | b: 1 where either is not 0",
             [](Term a, Term b) { return select(a, 1, truth(b)); }),
      unary("logical_not", "~a: 1 where it is 0", [](Term a) { return equal(a, 0); }),
      row(
          "where", {{"condition"}, {"a"}, {"b"}}, "a where the condition is not 0, else b",
          [](Terms t) { return select(t[0], t[1], t[2]); }, 0),
      row(
          "mix", {{"a"}, {"b"}, {"share"}}, "a * (1 - share) + b * share",
          [](Terms t) { return t[0] * (1 - t[2]) + t[1] * t[2]; }, 2),
      extreme("min", "The least of several, or NaN if one is", Code::min),
      extreme("max", "The greatest of several, or NaN if one is", Code::max),
      row("clamp", {{"a"}, {"low"}, {"high"}}, "min(max(a, low), high)",
          [](Terms t) { return min(max(t[0], t[1]), t[2]); }),
      binary("excess", "max(a - b, 0)", [](Term a, Term b) { return max(a - b, 0); }),
      primitive("abs", "The absolute value", Code::abs),
      unary("sign", "-1, 0 or 1",
            [](Term a) { return select(less(0, a), 1, select(less(a, 0), -1, min(abs(a), 0))); }),
      primitive("floor", "Rounds down", Code::floor),
      unary("ceil", "Rounds up", [](Term a) { return -floor(-a); }),
      primitive("round", "Rounds half to even", Code::round),
      primitive("sqrt", "The square root", Code::sqrt),
      primitive("hypot", "sqrt(a * a + b * b), with no overflow", Code::hypot),
      primitive("exp", "e ** a", Code::exp),
      primitive("log", "The natural logarithm", Code::log),
      unary("log2", "The logarithm to base 2", [](Term a) { return log_to_base(a, std::numbers::ln2); }),
      unary("log10", "The logarithm to base 10", [](Term a) { return log_to_base(a, std::numbers::ln10); }),
      unary("log1p", "log(1 + a), also for small a", log1p),
      primitive("sin", "The sine of radians", Code::sin),
      primitive("cos", "The cosine of radians", Code::cos),
      unary("tan", "The tangent of radians",
            [](Term a) { return apply(Code::sin, {a}) / apply(Code::cos, {a}); }),
      unary("asin", "The inverse sine", [](Term a) { return atan2(a, complement(a)); }),
      unary("acos", "The inverse cosine", [](Term a) { return atan2(complement(a), a); }),
      unary("atan", "The inverse tangent", [](Term a) { return atan2(a, 1); }),
      primitive("atan2", "The angle of the point (b, a), from -pi to pi", Code::atan2),
      unary("tanh", "The hyperbolic tangent", tanh),
      unary("asinh", "The inverse hyperbolic sine", asinh),
      primitive("isnan", "1 where it is NaN", Code::is_nan),
      unary("isfinite", "1 where it is neither NaN nor infinite",
            [](Term a) { return less(abs(a), INFINITY); }),
  };
}

}  // namespace glconv::arithmetic
