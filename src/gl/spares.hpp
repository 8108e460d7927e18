#pragma once

#include <list>

#include "gl/object.hpp"

namespace glconv::gl {

/// A buffer or a texture, and what it has room for.
struct Memory {
  /// A texture's internal format, or 0 for a buffer, whose width is its bytes.
  GLenum internal = 0;
  std::int64_t width = 0;
  std::int64_t height = 1;
  std::int64_t bytes = width;
  Object object = {};
};

/// The memory of solvers that are gone. A solver is made anew when its parameters change, which should not
/// allocate.
class Spares {
 public:
  /// The smallest that has room, unless it is far too large. Else `wanted` itself.
  Memory take(Memory wanted);
  void keep(Memory memory);
  /// Takes all that the other has, as older.
  void merge(Spares& older) { newest_first_.splice(newest_first_.end(), older.newest_first_); }

 private:
  std::list<Memory> newest_first_;
};

}  // namespace glconv::gl
