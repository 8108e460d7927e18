#pragma once

#include "gl/program.hpp"

namespace glconv::gl {

/// Copies pixels from one buffer to another, and leaves every other byte of a region's parent alone.
class BufferCopier {
 public:
  explicit BufferCopier(Context& context) : context_(context) {}

  void copy(const BufferView& from, const BufferView& to);
  /// Whether copy() takes a shader for so many rows that lie apart. It is not meant for the host's memory.
  bool uses_shader_for(int rows) const;

 private:
  void copy_in_shader(const BufferView& from, const BufferView& to);

  Context& context_;
  std::shared_ptr<Program> program_;
};

}  // namespace glconv::gl
