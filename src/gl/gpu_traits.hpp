#pragma once

#include <string_view>

namespace glconv::gl {

/// What a GPU's compiler copes with. docs/drivers.md says how the figures were found.
struct ShaderBudget {
  /// Of 32 bits, for one invocation. Values beyond them spill to memory.
  int registers = 0;
  /// The Work::code_length that takes a second to compile.
  double code_length = 0;
  /// Whether it moves every load of straight code to the top, even if the values then spill.
  bool loads_early = false;
  /// Whether it unrolls loops of a known length, even if the values then spill.
  bool unrolls_early = false;
};

/// What GL cannot be asked, and a GPU's name has to tell.
struct GpuTraits {
  ShaderBudget budget;
  /// Drivers offer float64 even where they emulate it, in shaders that take minutes to compile.
  bool native_float64 = false;
};

/// By GL_VENDOR and GL_RENDERER. A GPU that is not known gets the smaller budget, and no float64.
GpuTraits traits_of(std::string_view vendor, std::string_view renderer);

bool renders_in_software(std::string_view renderer);

}  // namespace glconv::gl
