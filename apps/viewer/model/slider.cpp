#include "viewer/model/slider.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace glconv::viewer {
namespace {

bool is_logarithmic(const kernels::Parameter& parameter) {
  return parameter.kind == kernels::Parameter::Kind::real && parameter.low > 0 &&
         parameter.high >= 20 * parameter.low;
}

}  // namespace

kernels::Parameter slider_around(double value, double low, double high, kernels::Parameter::Kind kind) {
  constexpr double widest = 100;
  const double least_reach = kind != kernels::Parameter::Kind::real ? 15 : value == 0 ? 1 : 0;
  const double reach = std::max(4 * std::abs(value), least_reach);
  if (high - low > widest * reach) {
    // A bound such as 1e-30 only says that the value is positive.
    low = low > 0 && low < reach / 1000 ? reach / 1000 : std::max(low, value > 0 ? 0 : -reach);
    high = std::min(high, reach);
  }
  return {.name = {}, .kind = kind, .low = low, .high = high > low ? high : low + 1};
}

double slider_place(const kernels::Parameter& parameter, double value) {
  value = std::clamp(value, parameter.low, parameter.high);
  if (is_logarithmic(parameter))
    return std::log(value / parameter.low) / std::log(parameter.high / parameter.low);
  return (value - parameter.low) / (parameter.high - parameter.low);
}

std::string slider_value(const kernels::Parameter& parameter, double place) {
  using Kind = kernels::Parameter::Kind;
  if (is_logarithmic(parameter)) {
    return fmt::format("{:.3g}", parameter.low * std::pow(parameter.high / parameter.low, place));
  }
  const double value = std::lerp(parameter.low, parameter.high, place);
  // Odd sizes have a middle, so the picture does not jitter while the slider moves.
  if (parameter.kind == Kind::size) return std::to_string(2 * std::lround((value - 1) / 2) + 1);
  if (parameter.kind == Kind::integer) return std::to_string(std::lround(value));
  const double step = std::pow(10, std::round(std::log10(parameter.high - parameter.low)) - 2);
  return fmt::format("{:.6g}", std::round(value / std::min(step, 1.0)) * std::min(step, 1.0) + 0.0);
}

}  // namespace glconv::viewer
