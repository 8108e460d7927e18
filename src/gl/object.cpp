#include "gl/object.hpp"

namespace glconv::gl {

Object::Object(Context& context, ObjectKind kind) : context_(&context), kind_(kind) {
  const GladGLContext& api = context.api();
  switch (kind) {
    case ObjectKind::buffer: api.GenBuffers(1, &name_); break;
    case ObjectKind::texture: api.GenTextures(1, &name_); break;
    case ObjectKind::framebuffer: api.GenFramebuffers(1, &name_); break;
    case ObjectKind::vertex_array: api.GenVertexArrays(1, &name_); break;
    case ObjectKind::sampler: api.GenSamplers(1, &name_); break;
    case ObjectKind::program: name_ = api.CreateProgram(); break;
  }
  ++context.counters().live_objects;
  if (kind == ObjectKind::buffer || kind == ObjectKind::texture) ++context.counters().allocations;
}

Object::~Object() {
  if (context_ == nullptr) return;
  context_->clean_up_soon([context = context_, kind = kind_, name = name_] {
    const GladGLContext& api = context->api();
    switch (kind) {
      case ObjectKind::buffer: api.DeleteBuffers(1, &name); break;
      case ObjectKind::texture: api.DeleteTextures(1, &name); break;
      case ObjectKind::framebuffer: api.DeleteFramebuffers(1, &name); break;
      case ObjectKind::vertex_array: api.DeleteVertexArrays(1, &name); break;
      case ObjectKind::sampler: api.DeleteSamplers(1, &name); break;
      case ObjectKind::program: api.DeleteProgram(name); break;
    }
    --context->counters().live_objects;
  });
}

std::int64_t roomy(std::int64_t bytes) {
  constexpr std::int64_t least = 16 << 10;
  constexpr std::int64_t most_rounded = 1 << 20;
  std::int64_t rounded = least;
  while (rounded < bytes) rounded *= 8;
  return rounded <= most_rounded ? rounded : bytes;
}

Object make_buffer(Context& context, std::int64_t bytes, const void* data) {
  context.check_allocation(bytes);
  Object buffer(context, ObjectKind::buffer);
  context.api().BindBuffer(GL_COPY_WRITE_BUFFER, buffer.name());
  // Without the right to map it, a driver has no reason to move it to the host's memory.
  context.api().BufferStorage(GL_COPY_WRITE_BUFFER, bytes, data, GL_DYNAMIC_STORAGE_BIT);
  context.check("allocating a buffer");
  return buffer;
}

}  // namespace glconv::gl
