#pragma once

#include <vector>

#include "core/resampling.hpp"

namespace glconv::resize {

/// The pixels from `first` up to `end`.
struct Span {
  int first = 0;
  int end = 0;

  int length() const { return end - first; }
  bool operator==(const Span&) const = default;
};

/// One direction of a resize.
struct Axis {
  Method method = Method::nearest;
  bool antialias = true;
  int input = 0;
  int output = 0;

  /// The inputs that these outputs read.
  Span reach(Span outputs) const;
  /// No output reads more inputs than this.
  int most_taps() const;
  bool operator==(const Axis&) const = default;
};

/// An axis, and what the operands hold of it.
struct AxisWindow {
  Axis axis;
  int first_input = 0;
  Span outputs;

  bool operator==(const AxisWindow&) const = default;
};

AxisWindow across(const Spec& spec, const Place& place);
AxisWindow down(const Spec& spec, const Place& place);

/// For each output, the weights of neighbouring inputs.
struct Taps {
  std::vector<Span> spans;
  /// `most` for each output, with zeros after its span.
  std::vector<double> weights;
  int most = 0;

  int outputs() const { return static_cast<int>(spans.size()); }
  const double* of(int output) const { return &weights[static_cast<std::size_t>(output) * most]; }
};

Taps taps_of(const AxisWindow& window);

/// One accumulator breaks the accuracy rule on longer sums. It also keeps shaders' loops short.
constexpr int longest_sum = 64;

/// Steps of at most longest_sum taps, which do the same one after the other: the first makes partial sums,
/// and the others add them up.
std::vector<Taps> in_short_sums(Taps taps);

}  // namespace glconv::resize
