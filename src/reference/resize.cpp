#include "reference/resize.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numbers>

#include "core/accuracy.hpp"

namespace glconv::reference {
namespace {

using resize::Method;
using Real = long double;
/// By input pixel. None is zero, and they sum to 1.
using Weights = std::map<std::int64_t, Real>;

Real filter(Method method, Real t) {
  if (t == std::rint(t)) return t == 0 ? 1 : 0;
  if (method == Method::linear) return std::max<Real>(1 - t, 0);
  if (method == Method::cubic) {
    if (t < 1) return 1.5 * t * t * t - 2.5 * t * t + 1;
    return t < 2 ? -0.5 * t * t * t + 2.5 * t * t - 4 * t + 2 : 0;
  }
  const auto sinc = [](double x) { return std::sin(std::numbers::pi * x) / (std::numbers::pi * x); };
  return t < 3 ? sinc(static_cast<double>(t)) * sinc(static_cast<double>(t / 3)) : 0;
}

std::int64_t mirrored(std::int64_t at, std::int64_t length) {
  while (length > 1 && (at < 0 || at >= length)) at = at < 0 ? -at : 2 * (length - 1) - at;
  return length > 1 ? at : 0;
}

Weights weights_of(const resize::Spec& spec, std::int64_t in, std::int64_t out, std::int64_t i) {
  Weights weights;
  if (spec.method == Method::nearest) return {{(2 * i + 1) * in / (2 * out), 1}};
  if (spec.method == Method::pyramid_down || spec.method == Method::pyramid_up) {
    constexpr std::array binomial = {1, 4, 6, 4, 1};
    for (int k = 0; k < 5; ++k) {
      if (spec.method == Method::pyramid_down) weights[mirrored(2 * i + k - 2, in)] += binomial[k];
      if (spec.method == Method::pyramid_up && (i + k) % 2 == 0)
        weights[mirrored(i + k - 2, 2 * in) / 2] += binomial[k];
    }
  } else {
    const std::int64_t unit = spec.antialias ? std::max(in, out) : out;
    const std::int64_t around = 3 * std::max(in, out) / out + 2;
    const std::int64_t centre = (2 * i + 1) * in / (2 * out);
    for (std::int64_t j = std::max<std::int64_t>(centre - around, 0); j < std::min(centre + around, in);
         ++j) {
      const std::int64_t overlap = std::min((j + 1) * out, (i + 1) * in) - std::max(j * out, i * in);
      const Real distance = std::abs((2 * j + 1) * out - (2 * i + 1) * in) / Real(2 * unit);
      const Real weight =
          spec.method == Method::area ? std::max<Real>(overlap, 0) : filter(spec.method, distance);
      if (weight != 0) weights[j] = weight;
    }
  }
  Real total = 0;
  for (const auto& [j, weight] : weights) total += weight;
  for (auto& [j, weight] : weights) weight /= total;
  return weights;
}

template <class Value>
Answer weighted_sum(const Weights& across, const Weights& down, AccuracyRule rule, const Value& value_at) {
  Real sum = 0, magnitude = 0, gain = 0, peak = 0;
  bool has_negative = false;
  for (const auto& [y, y_weight] : down) {
    Real row = 0;
    for (const auto& [x, x_weight] : across) {
      const Real value = value_at(x, y);
      row += x_weight * value;
      has_negative |= x_weight < 0 || y_weight < 0;
      gain += std::abs(x_weight * y_weight);
      magnitude += std::abs(x_weight * y_weight * value);
      peak = std::max(peak, std::abs(value));
    }
    sum += y_weight * row;
  }
  Real bound = rule.of_peak * gain * peak;
  if (!has_negative) bound = std::min(bound, rule.of_sum * magnitude);
  if (peak > 0) bound += rule.smallest_normal * static_cast<Real>(across.size() + down.size());
  return {static_cast<double>(sum), static_cast<double>(bound)};
}

}  // namespace

std::vector<Answer> resized_at(const resize::Spec& spec, ImageView input, const resize::Place& place, int x,
                               int y) {
  const Weights across = weights_of(spec, place.input.width, place.output.width, place.output_window.x + x);
  const Weights down = weights_of(spec, place.input.height, place.output.height, place.output_window.y + y);
  const bool copies = spec.method == Method::nearest || place.input == place.output;
  const bool weighted = spec.input.alpha && !spec.input.premultiplied && !copies;
  const AccuracyRule rule = accuracy_rule(sum_type(spec.input.type, spec.output));
  const int last = input.channels() - 1;
  std::vector<Answer> pixel(input.channels());
  for (int channel = last; channel >= 0; --channel) {
    const bool is_color = weighted && channel < last;
    Answer& answer = pixel[channel];
    answer = weighted_sum(across, down, rule, [&](std::int64_t column, std::int64_t row) {
      const auto at = [&](int c) {
        return input.at(static_cast<int>(column - place.input_window.x),
                        static_cast<int>(row - place.input_window.y), c);
      };
      return is_color ? at(channel) * at(last) : at(channel);
    });
    if (copies) answer.tolerance = 0;
    if (!is_color) continue;
    const Answer alpha = pixel[last];
    answer = unweighted(answer, alpha);
    // Weights of both signs have cancelled alpha, so the colour means nothing.
    if (std::abs(alpha.value) < 2 * alpha.tolerance) answer.tolerance = INFINITY;
  }
  return pixel;
}

}  // namespace glconv::reference
