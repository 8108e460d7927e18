#include "ops/resize/taps.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/numbers.hpp"

namespace glconv::resize {
namespace {

using Wide = std::int64_t;

/// Places are counted in 1 / (2 × output) of an input pixel. Then all are whole, and zero weights are exact.
Wide centre_of(const Axis& axis, Wide output) { return (2 * output + 1) * axis.input; }
Wide lobe_of(const Axis& axis) {
  return 2 * Wide{axis.antialias ? std::max(axis.input, axis.output) : axis.output};
}
Wide radius_of(const Axis& axis) {
  if (axis.method == Method::area) return Wide{axis.input} + axis.output;
  return lobe_of(axis) * (axis.method == Method::linear ? 1 : axis.method == Method::cubic ? 2 : 3);
}

Span span_of(const Axis& axis, Wide output) {
  const auto inside = [&](Wide first, Wide end) {
    return Span{static_cast<int>(std::max<Wide>(first, 0)),
                static_cast<int>(std::min<Wide>(end, axis.input))};
  };
  const Wide centre = centre_of(axis, output);
  const Wide pixel = 2 * Wide{axis.output};
  if (axis.method == Method::nearest || axis.input == axis.output)
    return inside(centre / pixel, centre / pixel + 1);
  if (axis.method == Method::pyramid_down) return inside(2 * output - 2, 2 * output + 3);
  if (axis.method == Method::pyramid_up) return inside((output + 1) / 2 - 1, output / 2 + 2);
  const Wide radius = radius_of(axis);
  return inside((centre - radius + axis.output) / pixel, ceil_div(centre + radius - axis.output, pixel));
}

/// The binomial filter, with what it reads beyond the edges folded back in.
double pyramid_weight(const Axis& axis, Wide output, Wide input) {
  constexpr std::array binomial = {1, 4, 6, 4, 1};
  const bool up = axis.method == Method::pyramid_up;
  const Wide period = 2 * ((up ? 2 : 1) * Wide{axis.input} - 1);
  double weight = 0;
  for (int k = 0; k < 5; ++k) {
    const Wide at = floor_mod((up ? output : 2 * output) + k - 2, period);
    if (std::min(at, period - at) == (up ? 2 * input : input)) weight += binomial[k];
  }
  return weight;
}

/// Up to a factor.
double weight_of(const Axis& axis, Wide output, Wide input) {
  if (axis.method >= Method::pyramid_down) return pyramid_weight(axis, output, input);
  const Wide distance = std::abs((2 * input + 1) * axis.output - centre_of(axis, output));
  const Wide to_end = radius_of(axis) - distance;
  if (axis.method == Method::linear) return static_cast<double>(to_end);
  if (axis.method == Method::area)
    return static_cast<double>(std::min(to_end, 2 * Wide{std::min(axis.input, axis.output)}));
  if (distance % lobe_of(axis) == 0) return distance == 0 ? 1 : 0;
  const double t = static_cast<double>(distance) / static_cast<double>(lobe_of(axis));
  if (axis.method == Method::cubic) return (1 - t) * (t < 1 ? 1 + t - 1.5 * t * t : 0.5 * (2 - t) * (2 - t));
  const double angle = std::numbers::pi * t;
  return 3 * std::sin(angle) * std::sin(angle / 3) / (angle * angle);
}

}  // namespace

Span Axis::reach(Span outputs) const {
  return {span_of(*this, outputs.first).first, span_of(*this, outputs.end - 1).end};
}

int Axis::most_taps() const {
  if (method == Method::nearest || input == output) return 1;
  if (method >= Method::pyramid_down) return method == Method::pyramid_down ? 5 : 3;
  return static_cast<int>(std::min<Wide>(ceil_div<Wide>(radius_of(*this), output), input));
}

AxisWindow across(const Spec& spec, const Place& place) {
  const Rect window = place.output_window;
  return {{spec.method, spec.antialias, place.input.width, place.output.width},
          place.input_window.x,
          {window.x, window.x + window.width}};
}

AxisWindow down(const Spec& spec, const Place& place) {
  const Rect window = place.output_window;
  return {{spec.method, spec.antialias, place.input.height, place.output.height},
          place.input_window.y,
          {window.y, window.y + window.height}};
}

Taps taps_of(const AxisWindow& window) {
  Taps taps;
  taps.spans.reserve(window.outputs.length());
  for (int output = window.outputs.first; output < window.outputs.end; ++output)
    taps.most = std::max(taps.most, taps.spans.emplace_back(span_of(window.axis, output)).length());
  taps.weights.resize(taps.spans.size() * taps.most);
  for (int i = 0; i < taps.outputs(); ++i) {
    Span& span = taps.spans[i];
    double* weights = &taps.weights[static_cast<std::size_t>(i) * taps.most];
    long double total = 0;
    for (int k = 0; k < span.length(); ++k) {
      weights[k] = span.length() == 1 ? 1 : weight_of(window.axis, window.outputs.first + i, span.first + k);
      total += weights[k];
    }
    for (int k = 0; k < span.length(); ++k) weights[k] /= static_cast<double>(total);
    span = {span.first - window.first_input, span.end - window.first_input};
  }
  return taps;
}

std::vector<Taps> in_short_sums(Taps taps) {
  std::vector<Taps> steps;
  while (taps.most > longest_sum) {
    Taps& parts = steps.emplace_back(Taps{{}, {}, longest_sum});
    Taps totals{{}, {}, ceil_div(taps.most, longest_sum)};
    for (int i = 0; i < taps.outputs(); ++i) {
      const Span span = taps.spans[i];
      const int first_part = parts.outputs();
      for (int k = 0; k < span.length(); k += longest_sum) {
        const int length = std::min(longest_sum, span.length() - k);
        parts.spans.push_back({span.first + k, span.first + k + length});
        parts.weights.insert(parts.weights.end(), taps.of(i) + k, taps.of(i) + k + length);
        parts.weights.resize(parts.spans.size() * longest_sum);
        totals.weights.push_back(1);
      }
      totals.spans.push_back({first_part, parts.outputs()});
      totals.weights.resize(totals.spans.size() * totals.most);
    }
    taps = std::move(totals);
  }
  steps.push_back(std::move(taps));
  return steps;
}

}  // namespace glconv::resize
