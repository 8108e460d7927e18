#pragma once

#include "ops/conv/gl/built_pass.hpp"

namespace glconv::conv {

/// The one way to mend sums: a variant only flags the cells that it may have got wrong, and this computes
/// them again by the definition.
class Repair {
 public:
  /// A kernel of one plane takes volumes only if it is `for_volumes`.
  Repair(const Spec& spec, const gl::Capabilities& caps, bool for_volumes = false);

  /// Declares flag_for_repair(x, y), is_flagged(x, y) and any_non_finite(Px).
  static std::string flags_glsl(int binding);
  /// What it adds to a run in which this share of the cells is flagged.
  static double seconds(const Spec& spec, Size input, double share, const gl::Capabilities& caps);
  static double build_seconds(const Spec& spec, const gl::Capabilities& caps);

  std::span<BuiltPass> passes() { return passes_; }
  /// Starts a run with no cell flagged, and returns the buffer for Operands::flags.
  GLuint lower_flags(gl::Context& context, Size output);
  /// Sets the flags aside, or takes those back in place of the run's own.
  static void save_flags(gl::Context& context, Size output);
  static void restore_flags(gl::Context& context, Size output);
  void run(gl::Context& context, const Operands& operands);

 private:
  std::vector<BuiltPass> passes_;
  /// Whether repairing every cell of this run would still be one safe dispatch.
  bool in_one_dispatch_ = false;
};

}  // namespace glconv::conv
