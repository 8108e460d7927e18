#include "ops/rank/spec.hpp"

#include <fmt/core.h>

#include "core/values.hpp"
#include "platform/disk_cache.hpp"

namespace glconv::rank {

PixelType type_that_holds(PixelType input, Border border) {
  const double constant = border.mode == BorderMode::constant ? border.value : 0;
  const bool holds = is_integer(input) && constant == std::rint(constant) &&
                     constant >= lowest_value(input) && constant <= highest_value(input);
  return holds ? input : arithmetic_type(input);
}

PixelType Spec::values() const {
  // Float64 output shows whether the constant was rounded.
  const bool is_rounded = around.border.mode == BorderMode::constant && std::isfinite(around.border.value) &&
                          static_cast<float>(around.border.value) != around.border.value;
  const PixelType type = type_that_holds(input.type, around.border);
  return !is_integer(type) && output == PixelType::f64 && is_rounded ? output : type;
}

std::string Spec::text() const {
  return fmt::format("rank {} of {} on {} in {} to {} border {} {}", rank, digest(around.footprint.text()),
                     to_string(input), to_string(values()), to_string(output),
                     static_cast<int>(around.border.mode), to_string(around.missing));
}

}  // namespace glconv::rank
