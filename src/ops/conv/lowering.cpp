#include "ops/conv/lowering.hpp"

#include <algorithm>
#include <cmath>

namespace glconv::conv {
namespace {

using fused::Term;

/// The most taps that are summed in one go, and the longest side of a kernel that takes two passes.
int most_taps(bool in_shaders) { return in_shaders ? 49 : 81; }
int longest_side(bool in_shaders) { return in_shaders ? 33 : 127; }

/// Whether NaN and Inf get through two passes just where they meet a weight.
bool splits(const Spec& spec) {
  if (spec.terms.size() != 1) return false;
  const SeparableTerm& term = spec.terms.front();
  const auto sign = [](double value) {
    return std::isnormal(static_cast<float>(value)) ? std::copysign(1, value) : 0;
  };
  for (int y = 0; y < spec.taps.height(); ++y) {
    for (int x = 0; x < spec.taps.width(); ++x) {
      const double weight = spec.taps.at(x, y);
      if (sign(term.column[y]) * sign(term.row[x]) != (weight == 0 ? 0 : std::copysign(1, weight)))
        return false;
    }
  }
  return true;
}

/// `outside` is what the border's constant comes to in this source.
Term summed(fused::Builder& builder, const Spec& spec, bool prefers_two_passes, Term source, double outside) {
  const BorderMode mode = spec.border.mode;
  if (!splits(spec))
    return builder.filter({{spec.taps.size(), spec.taps.weights()}, spec.origin, {mode, outside}}, source);
  const SeparableTerm& term = spec.terms.front();
  if (!prefers_two_passes)
    return builder.filter({Kernel::separable(term.column, term.row), spec.origin, {mode, outside}}, source);
  double filtered_outside = 0;
  for (const double weight : term.row) filtered_outside += weight == 0 ? 0 : weight * outside;
  const Term rows =
      builder.filter({{{spec.taps.width(), 1}, term.row}, {spec.origin.x, 0}, {mode, outside}}, source);
  return builder.filter(
      {{{1, spec.taps.height()}, term.column}, {0, spec.origin.y}, {mode, filtered_outside}}, rows);
}

}  // namespace

bool can_lower(const Kernel& kernel, const ConvOptions& options, Format input, PixelType output,
               bool in_shaders) {
  // A program has instructions for each channel, where the variants take all of them in one row.
  constexpr int most_channels = 4;
  if (input.channels > most_channels || options.shape != Shape::same ||
      options.border.mode == BorderMode::wrap ||
      std::max(kernel.width(), kernel.height()) > longest_side(in_shaders)) {
    return false;
  }
  const Spec spec = make_spec(kernel, options, input, output);
  if (spec.reweights() || spec.color == ColorMode::luma || spec.color == ColorMode::first ||
      spec.taps.abs_sum() == 0)
    return false;
  // Under weights of both signs, alpha's rounding errors need the care of the convolution's own variants.
  if (spec.color == ColorMode::weighted && !spec.weights.non_negative) return false;
  return kernel.size().area() <= most_taps(in_shaders) || splits(spec);
}

std::vector<Term> lowered(fused::Builder& builder, const Spec& spec, std::span<const Term> channels) {
  const Size size = spec.taps.size();
  // A second pass costs a shader as much as 40 taps, and the CPU next to nothing.
  const bool is_short =
      builder.is_for_shaders() ? size.area() <= most_taps(true) : std::max(size.width, size.height) <= 3;
  const bool prefers_two_passes = !is_short && std::min(size.width, size.height) > 1;
  const auto sum = [&](Term source, double outside) {
    return summed(builder, spec, prefers_two_passes, source, outside);
  };

  const double outside = spec.border.value;
  const bool is_weighted = spec.color == ColorMode::weighted;
  const Term alpha = is_weighted ? sum(channels.back(), outside) : channels.back();
  std::vector<Term> results;
  for (const Term channel :
       channels.first(spec.color == ColorMode::each ? channels.size() : channels.size() - 1)) {
    const Term value = is_weighted
                           ? select(alpha, sum(channel * channels.back(), outside * outside) / alpha, 0)
                           : sum(channel, outside);
    results.push_back(scaled(value, spec.scale, spec.offset));
  }
  if (spec.color != ColorMode::each) results.push_back(alpha);
  return results;
}

}  // namespace glconv::conv
