#include "core/program.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <glm/common.hpp>

#include "core/numbers.hpp"

namespace glconv::program {

glm::ivec2 Filter::reach() const {
  return glm::max(origin, glm::ivec2(taps.width() - 1, taps.height() - 1) - origin);
}

std::vector<glm::ivec2> Program::halos() const {
  std::vector<glm::ivec2> halos(instructions.size(), glm::ivec2(0));
  for (std::size_t i = instructions.size(); i-- > 0;) {
    const Instruction& one = instructions[i];
    const glm::ivec2 needed =
        halos[i] + (one.code == Code::filter ? filters[one.index].reach() : glm::ivec2(0));
    for (const int argument : one.arguments()) halos[argument] = glm::max(halos[argument], needed);
  }
  return halos;
}

std::string Program::structure() const {
  std::string text(to_string(arithmetic));
  const auto end = std::back_inserter(text);
  for (const Input& input : inputs)
    fmt::format_to(end, " from {}{}", to_string(input.format), input.is_table ? " table" : "");
  for (const Instruction& one : instructions) {
    fmt::format_to(end, " {}.{}.{}({})", static_cast<int>(one.code), one.index, one.channel,
                   fmt::join(one.arguments(), ","));
  }
  for (const Filter& filter : filters) {
    fmt::format_to(end, " {} {} {} at {},{} border {} ", static_cast<int>(filter.fold),
                   to_string(filter.taps.size()), filter.taps.is_pair(), filter.origin.x, filter.origin.y,
                   static_cast<int>(filter.border.mode));
    for (const double weight : filter.taps.weights()) text += weight == 0 ? '0' : 'w';
  }
  for (const Output& output : outputs)
    fmt::format_to(end, " to {} ({})", to_string(output.format), fmt::join(output.channels, ","));
  return text;
}

bool needs_float64(double number) {
  const auto narrow = static_cast<float>(number);
  const bool is_integer = number == std::rint(number) && std::abs(number) <= 0x1p32;
  return is_integer ? narrow != number : std::isnormal(number) && !std::isnormal(narrow);
}

int bordered(int index, int length, BorderMode mode) {
  if (index >= 0 && index < length) return index;
  if (mode == BorderMode::constant) return -1;
  if (mode == BorderMode::wrap) return floor_mod(index, length);
  if (mode == BorderMode::replicate || length == 1) return std::clamp(index, 0, length - 1);
  const int edge = mode == BorderMode::symmetric ? 1 : 0;
  const int phase = floor_mod(index, 2 * (length - 1 + edge));
  return phase < length ? phase : 2 * (length - 1) + edge - phase;
}

}  // namespace glconv::program
