#pragma once

#include "gl/launch.hpp"

namespace glconv::user {

/// llvmpipe silently stops all loops of an invocation after 65,535 turns. This finds out when it has.
class LoopGuard {
 public:
  static bool is_needed_on(const gl::Context& context);

  LoopGuard(gl::Context& context, int binding) : context_(context), binding_(binding) {}

  /// It goes before all declarations.
  std::string prologue() const;
  void arm(const gl::Launch& launch);
  /// Waits for the launch.
  bool found_cut_loop() const;

 private:
  gl::Context& context_;
  int binding_;
  gl::Object flag_;
};

}  // namespace glconv::user
