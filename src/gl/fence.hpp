#pragma once

#include "gl/context.hpp"

namespace glconv::gl {

/// Tells when the device has done all that was started before set().
class Fence {
 public:
  explicit Fence(Context& context) : context_(context) {}
  Fence(const Fence&) = delete;
  Fence& operator=(const Fence&) = delete;
  ~Fence();

  /// Also submits the work, so that it ends without anyone waiting for it.
  void set();
  /// These hold at once if it is not set.
  bool reached() { return wait_for(0); }
  void wait();

 private:
  bool wait_for(GLuint64 nanoseconds);

  Context& context_;
  GLsync sync_ = nullptr;
};

}  // namespace glconv::gl
