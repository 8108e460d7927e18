#pragma once

#include <list>

#include "gl/object.hpp"

namespace glconv::gl {

/// Buffers that have held constants. A solver is made anew whenever its weights change, which must not
/// allocate.
class SpareBuffers {
 public:
  /// It has no name if there is none of that size.
  Object take(std::int64_t bytes);
  void keep(std::int64_t bytes, Object buffer);

 private:
  std::list<std::pair<std::int64_t, Object>> newest_first_;
};

/// Numbers that shaders only read.
class Constants {
 public:
  Constants() = default;
  /// From the image's first row.
  Constants(Context& context, ImageView values);
  Constants(Constants&&) noexcept = default;
  Constants& operator=(Constants&&) noexcept = default;
  ~Constants();

  GLuint name() const { return buffer_.name(); }

 private:
  Context* context_ = nullptr;
  std::int64_t bytes_ = 0;
  Object buffer_;
};

}  // namespace glconv::gl
