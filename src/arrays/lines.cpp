#include "arrays/lines.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/accuracy.hpp"
#include "core/fail.hpp"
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

bool gains_by_joining(const Window& pass, const Side& side, const ArrayView& input, PixelType arithmetic) {
  // One pass filters all of its border along the other axes too.
  const auto is_mostly_border = [&](const Side& one) {
    return one.length > 16 + 2 * input.axes[one.axis].length;
  };
  double least = conv::smallest_non_zero(side.factor);
  for (const Side& joined : pass.sides) least *= conv::smallest_non_zero(joined.factor);
  // Boxes take constant time within a plane, and weights that underflow would be no outer product.
  const bool loses_box =
      pass.sides.size() == 2 && (is_long_box(side) || std::ranges::any_of(pass.sides, is_long_box));
  return !is_mostly_border(side) && std::ranges::none_of(pass.sides, is_mostly_border) && !loses_box &&
         least > 1e3 * accuracy_rule(arithmetic).smallest_normal;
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
