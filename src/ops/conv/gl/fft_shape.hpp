#pragma once

#include <algorithm>
#include <bit>

#include "core/numbers.hpp"
#include "ops/conv/spec.hpp"

namespace glconv::conv {

/// How the transform of a square tile is shared out among invocations.
struct FftShape {
  /// A power of two.
  int side = 0;
  /// What it works in: f32 or f64.
  PixelType type = PixelType::f32;

  int value_bytes() const { return static_cast<int>(size_of(type)); }
  /// Whether one workgroup does the whole tile. If not, it takes three passes.
  bool in_one_workgroup() const { return side <= 64; }
  bool holds(Size taps) const { return taps.width <= side - 3 && taps.height <= side; }
  /// The invocations that share a line, and the points that each of them holds.
  int slots() const {
    return in_one_workgroup() ? 1 : 1 << std::countr_zero(static_cast<unsigned>(side)) / 2;
  }
  int points() const { return side / slots(); }
  /// The lines of one workgroup, and the workgroups of one pass.
  int lines() const { return in_one_workgroup() ? side : std::min(8, 16384 / value_bytes() / side); }
  int groups() const { return side / lines(); }
  int invocations() const { return lines() * slots(); }
  /// Of rows in shared memory: a quad longer than the tile's, and free of bank conflicts.
  int pitch() const { return side + std::max(4, 32 / lines()); }
  int shared_values() const { return lines() * std::max(pitch(), points() * (slots() + 1) * (slots() > 1)); }
  /// With the levels and the counts of outliers.
  int shared_bytes() const { return value_bytes() * (shared_values() + 4 * (invocations() + 8)) + 32; }
  std::int64_t area() const { return std::int64_t{side} * side; }
};

/// Which shaders solve a spec with tiles of one shape, and what they hand to one another.
struct FftLayout {
  FftLayout(const Spec& spec, FftShape tile);

  /// How many outliers of a workgroup's rows are summed one by one. llvmpipe's loops allow no more.
  int list_length() const {
    return !has_verdict_pass() || is_deep ? 0 : std::min(8, 8192 / shape.side) * shape.lines();
  }
  bool has_verdict_pass() const { return proves && !shape.in_one_workgroup(); }
  /// The quads that come before the sums in a record of fft_tiles.glsl.
  int notes() const { return 1 + (has_verdict_pass() ? 2 * shape.groups() * (list_length() + 2) : 0); }

  FftShape shape;
  /// Whether the taps have several planes.
  bool is_deep;
  /// False where no error of the transform can matter.
  bool proves;
  /// Whether the sums wait for a pass of their own to store them.
  bool staged;
};

/// How tiles cover an output.
struct FftTiling {
  FftTiling(FftShape shape, Size taps, Size output)
      : kept{std::min((shape.side - taps.width + 1) / 4 * 4, round_up(output.width, 4)),
             std::min(shape.side - taps.height + 1, output.height)},
        across(ceil_div(output.width, kept.width)),
        pairs(ceil_div(across * ceil_div(output.height, kept.height), 2)) {}

  /// The sums that one tile gives.
  Size kept;
  int across;
  /// Two tiles go through one transform.
  int pairs;
};

}  // namespace glconv::conv
