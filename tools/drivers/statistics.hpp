#pragma once

#include "gl/context.hpp"
#include "tune/solver.hpp"

namespace glconv::drivers {

/// What building one variant took, by the driver's own account.
struct Statistics {
  /// The most of any of its programs. Intel's compiler does not say.
  int registers = 0;
  /// Registers that went to memory, or for Intel the instructions that put them there.
  int spills = 0;
  int code_bytes = 0;
  /// Of the processor, over all threads, so that a busy machine changes them little.
  double seconds = 0;
};

/// Compiles all of the variant's programs. Throws unless the driver is radeonsi, iris or nouveau.
Statistics compile(gl::Context& context, const tuner::Variant& variant);

}  // namespace glconv::drivers
