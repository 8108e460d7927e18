#include "ops/user/loop_guard.hpp"

namespace glconv::user {

// Zink on lavapipe has it in its name too.
bool LoopGuard::is_needed_on(const gl::Context& context) {
  return context.caps().info.renderer.find("llvmpipe") != std::string::npos && context.api().VERSION_4_4 != 0;
}

std::string LoopGuard::prologue() const {
  return shader::embedded("user/loop_guard.glsl", {{"binding", std::to_string(binding_)}});
}

void LoopGuard::arm(const gl::Launch& launch) {
  constexpr GLuint lowered = 0;
  if (flag_.name() == 0) flag_ = gl::make_buffer(context_, sizeof lowered, nullptr);
  launch.storage_buffer(binding_, flag_.name());
  context_.api().BufferSubData(GL_SHADER_STORAGE_BUFFER, 0, sizeof lowered, &lowered);
}

bool LoopGuard::found_cut_loop() const {
  GLuint flag = 0;
  context_.api().MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
  context_.finish();
  context_.api().BindBuffer(GL_COPY_READ_BUFFER, flag_.name());
  context_.api().GetBufferSubData(GL_COPY_READ_BUFFER, 0, sizeof flag, &flag);
  return flag != 0;
}

}  // namespace glconv::user
