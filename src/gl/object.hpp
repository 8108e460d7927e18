#pragma once

#include <cstdint>
#include <utility>

#include "gl/context.hpp"

namespace glconv::gl {

enum class ObjectKind : std::uint8_t { buffer, texture, framebuffer, vertex_array, sampler, program };

/// Owns one GL name.
class Object {
 public:
  Object() = default;
  Object(Context& context, ObjectKind kind);
  Object(Object&& other) noexcept { swap(other); }
  Object& operator=(Object&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Object();

  GLuint name() const { return name_; }

 private:
  void swap(Object& other) noexcept {
    std::swap(context_, other.context_);
    std::swap(kind_, other.kind_);
    std::swap(name_, other.name_);
  }

  Context* context_ = nullptr;
  ObjectKind kind_ = ObjectKind::buffer;
  GLuint name_ = 0;
};

/// Rounds a small size up to one of a few, so that a buffer need not grow as a parameter changes.
std::int64_t roomy(std::int64_t bytes);

/// A buffer in device memory, left bound to GL_COPY_WRITE_BUFFER. `data` may be null.
Object make_buffer(Context& context, std::int64_t bytes, const void* data);

}  // namespace glconv::gl
