#include "gl/fence.hpp"

#include <utility>

#include "core/fail.hpp"

namespace glconv::gl {

Fence::~Fence() {
  if (sync_ != nullptr) context_.clean_up([&] { context_.api().DeleteSync(sync_); });
}

void Fence::set() {
  context_.api().DeleteSync(sync_);
  sync_ = context_.api().FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
  context_.api().Flush();
}

void Fence::wait() {
  constexpr GLuint64 one_second = 1'000'000'000;
  while (!wait_for(one_second)) context_.check("running shaders");
}

bool Fence::wait_for(GLuint64 nanoseconds) {
  if (sync_ == nullptr) return true;
  const GLenum status = context_.api().ClientWaitSync(sync_, 0, nanoseconds);
  if (status == GL_TIMEOUT_EXPIRED) return false;
  context_.api().DeleteSync(std::exchange(sync_, nullptr));
  if (status != GL_WAIT_FAILED) return true;
  context_.check("running shaders");
  fail("the device failed while running shaders");
}

}  // namespace glconv::gl
