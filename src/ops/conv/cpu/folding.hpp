#pragma once

#include "core/numbers.hpp"
#include "ops/conv/spec.hpp"

// The loops make several rows at once, so a long signal is cut into rows. Only the reader and the writer know
// that each goes on where the last one ends.
namespace glconv::conv {

/// The width of those rows for this input, or 0 if it is left as it is.
inline int fold_of(const Spec& spec, Size input) {
  const int length = input.width + spec.growth.x;
  if (!spec.may_fold || input.height != 1 || length <= 64) return 0;
  // A pair of the FFT's flattest tiles.
  constexpr int many = 32;
  const int taps = spec.taps.width();
  const int rows = length / many < std::max(64, taps / 4)
                       ? 4
                       : many * std::max(length / many / std::max(2048, 8 * std::min(taps, 1 << 24)), 1);
  return round_up(ceil_div(length, rows), 64);
}

/// What the loops take the output's size to be.
inline Size folded_size(const Spec& spec, Size input) {
  const Size output = spec.output_size(input);
  const int fold = fold_of(spec, input);
  return fold == 0 ? output : Size{fold, ceil_div(output.width, fold)};
}

/// The output in that size. Its last row may end beyond the real one, where the writer does not go.
inline MutableView folded(const Spec& spec, Size input, MutableView output) {
  if (fold_of(spec, input) == 0) return output;
  return {output.data(), folded_size(spec, input), output.format()};
}

}  // namespace glconv::conv
