#pragma once

#include <cstddef>
#include <span>

#include "glconv/image.hpp"

namespace glconv::cpu {

/// One axis of a copy. Strides are in bytes.
struct CopiedAxis {
  std::ptrdiff_t length;
  std::ptrdiff_t from;
  std::ptrdiff_t to;
};

/// Copies values of 1, 2, 4 or 8 bytes between arrays that do not overlap. It reorders the axes.
void copy_strided(const std::byte* from, std::byte* to, std::ptrdiff_t value_bytes,
                  std::span<CopiedAxis> axes);

/// copy_pixels(), but quick also where the two views have their axes in different orders.
void copy(ImageView from, MutableView to);

}  // namespace glconv::cpu
