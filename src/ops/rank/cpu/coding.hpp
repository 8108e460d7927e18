#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/targets.hpp"
#include "glconv/format.hpp"

namespace glconv::rank {

/// Between values and keys of one type. These touch nothing beyond `count`, and `from` may be `to`.
struct Coding {
  /// Each key is xored with `flip`, and NaN becomes `gap`. Returns whether there was one.
  bool (*encode)(const std::byte* from, std::byte* to, std::ptrdiff_t count, std::int64_t flip,
                 std::int64_t gap);
  void (*decode)(const std::byte* from, std::byte* to, std::ptrdiff_t count, std::int64_t flip);
  /// Makes a gap of each key whose partner in `marks` is `gap`. It goes on to the end of a group.
  void (*copy_gaps)(const std::byte* marks, std::byte* keys, std::ptrdiff_t count, std::int64_t gap);
};

/// For any type but f16.
Coding coding_for(PixelType type);

}  // namespace glconv::rank
