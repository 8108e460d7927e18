#include "ops/conv/cpu/cpu_solver.hpp"

#include <fmt/core.h>

#include "cpu/targets.hpp"

namespace glconv::conv {

std::string cpu_identity(const Spec& spec) {
  const auto form = [](const Tone& tone) {
    return 2 * static_cast<int>(tone.curve) + (tone.scales() ? 1 : 0);
  };
  return fmt::format("{}, {} taps{}, {} to {}, border {}, {}, load {}, store {}, {}", cpu::target().name,
                     to_string(spec.taps.size()), spec.has_zero_taps ? " with zeros" : "",
                     to_string(spec.input), to_string(spec.output.type), static_cast<int>(spec.border.mode),
                     to_string(spec.color), form(spec.fused.load), form(spec.fused.store),
                     to_string(spec.missing));
}

}  // namespace glconv::conv
