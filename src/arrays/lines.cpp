#include "arrays/lines.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/accuracy.hpp"
#include "core/fail.hpp"
#include "core/numbers.hpp"
#include "ops/conv/terms.hpp"

namespace glconv::arrays {
namespace {

constexpr std::int64_t longest_side = 1 << 27;

double sum_of(const std::vector<double>& weights) {
  return std::accumulate(weights.begin(), weights.end(), 0.0);
}

/// A constant lies outside each line's input anew, so an earlier line in the pass must leave it as it is.
bool shares_border(const Line& earlier, Border border) {
  return are_equal(earlier.border, border) &&
         (border.value == 0 || std::abs(sum_of(earlier.side.factor) - 1) < 1e-12);
}

bool is_long_box(const Side& side) {
  return side.length > 24 && std::ranges::count(side.factor, side.factor.front()) == side.length;
}

/// Adds up the weights that always meet the same value, where a line is far longer than its axis. Opposite
/// signs may be added only if no value is infinite.
void shorten(Line& line, const ArrayView& input) {
  Side& side = line.side;
  const std::ptrdiff_t length = input.axes[side.axis].length;
  const BorderMode mode = line.border.mode;
  const bool repeats = mode != BorderMode::constant && mode != BorderMode::replicate;
  const std::ptrdiff_t period = mode == BorderMode::wrap        ? length
                                : mode == BorderMode::symmetric ? 2 * length
                                : repeats                       ? std::max<std::ptrdiff_t>(2 * length - 2, 1)
                                                                : 2 * length + 1;
  if (side.length <= period + 8) return;
  const auto is_negative = [](double weight) { return weight < 0; };
  const bool is_finite = is_integer(input.type) && std::isfinite(line.border.value);
  if ((is_long_box(side) && period > 40 * (side.length / length + 1)) ||
      (!is_finite && std::ranges::any_of(side.factor, is_negative)))
    return;
  const std::ptrdiff_t anchor = period / 2;
  std::vector<long double> sums(period);
  for (int i = 0; i < side.length; ++i) {
    const std::ptrdiff_t place = i - side.anchor + anchor;
    sums[repeats ? floor_mod(place, period) : std::clamp<std::ptrdiff_t>(place, 0, period - 1)] +=
        side.factor[i];
  }
  side = {side.axis, static_cast<int>(period), static_cast<int>(anchor), {sums.begin(), sums.end()}};
}

/// A joint pass filters its borders along the other axes too, and cannot take short rows as one long one.
bool wastes_work(const Window& pass, const Side& side, const ArrayView& input) {
  constexpr double products_in_a_start = 4e5;
  double values = 1;
  std::ptrdiff_t row = input.axes.back().length;
  for (const Axis axis : input.axes) {
    values *= static_cast<double>(axis.length);
    if (input.axes.back().length < 24) row = std::max(row, axis.length);
  }
  double waste = static_cast<double>(round_up<std::ptrdiff_t>(row, 64)) / static_cast<double>(row);
  double products = 0;
  const auto count = [&](const Side& one) {
    const std::ptrdiff_t length = input.axes[one.axis].length;
    if (one.axis + 1 < std::ssize(input.axes)) waste *= (one.length + 2.0) / static_cast<double>(length) + 1;
    products += values * (one.length + 20);
  };
  count(side);
  std::ranges::for_each(pass.sides, count);
  return (waste - 2.2) * products > products_in_a_start;
}

bool gains_by_joining(const Window& pass, const Side& side, const ArrayView& input, PixelType arithmetic) {
  double least = conv::smallest_non_zero(side.factor);
  for (const Side& joined : pass.sides) least *= conv::smallest_non_zero(joined.factor);
  // Boxes take constant time within a plane, and weights that underflow would be no outer product.
  const bool loses_box =
      pass.sides.size() == 2 && (is_long_box(side) || std::ranges::any_of(pass.sides, is_long_box));
  return !loses_box && least > 1e3 * accuracy_rule(arithmetic).smallest_normal &&
         !wastes_work(pass, side, input);
}

}  // namespace

Side gaussian_side(int axis, double sigma, int order, std::int64_t radius) {
  constexpr double last_sigmas = 8.49;
  const double reach = std::min(static_cast<double>(radius), std::floor(last_sigmas * sigma));
  if (2 * reach >= longest_side)
    fail<InvalidArgument>("sigma {} needs more than {} weights", sigma, longest_side);
  const int half = static_cast<int>(reach);
  Side side{axis, 2 * half + 1, half, std::vector<double>(2 * half + 1)};
  double total = -1;
  for (int i = half; i >= 0; --i)
    total += 2 * (side.factor[half + i] = std::exp(-0.5 * i * i / (sigma * sigma)));
  for (int i = 0; i <= half; ++i) {
    // The derivatives are the Gaussian's multiples by Hermite's polynomials.
    double hermite = 1;
    double previous = 0;
    for (int n = 0; n < order; ++n)
      previous = std::exchange(hermite, (i * hermite - n * previous) / (sigma * sigma));
    const double weight = side.factor[half + i] * hermite / total;
    side.factor[half - i] = order % 2 == 0 ? weight : -weight;
    side.factor[half + i] = weight;
  }
  return side;
}

Side mean_side(int axis, int length, int anchor) {
  if (length > longest_side) fail<InvalidArgument>("the size may be at most {}", longest_side);
  return {axis, length, anchor, std::vector(length, 1.0 / length)};
}

void run_lines(ArrayFilter& filter, const ArrayView& input, std::vector<Line> lines, Missing missing,
               const ArrayView& output) {
  const PixelType arithmetic = sum_type(input.type, output.type);
  for (Line& line : lines) shorten(line, input);
  Window pass{.sides = {}, .border = lines.empty() ? Border() : lines.back().border, .missing = missing};
  pass.sides.reserve(most_sides);
  const auto may_join = [&](const Line& line) {
    return pass.sides.size() < most_sides && shares_border(line, pass.border) &&
           (missing != Missing::spread || gains_by_joining(pass, line.side, input, arithmetic));
  };
  for (; !lines.empty() && (pass.sides.empty() || may_join(lines.back())); lines.pop_back())
    pass.sides.push_back(std::move(lines.back().side));
  if (lines.empty()) return filter.run(input, std::move(pass), output);
  if (missing != Missing::spread)
    fail<Unsupported>("a masked array is filtered along three axes at most, with one mode for all");
  const Array between(input, arithmetic);
  run_lines(filter, input, std::move(lines), missing, between.view());
  filter.run(between.view(), std::move(pass), output);
}

}  // namespace glconv::arrays
