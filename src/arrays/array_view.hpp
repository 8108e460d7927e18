#pragma once

#include <vector>

#include "cpu/scratch.hpp"
#include "glconv/format.hpp"

/// Filters for arrays of any rank and layout, as NumPy and Octave have them.
namespace glconv::arrays {

struct Axis {
  std::ptrdiff_t length = 1;
  /// In bytes.
  std::ptrdiff_t stride = 0;
};

/// Values that someone else owns, aligned for their type. It is not empty.
struct ArrayView {
  std::byte* data = nullptr;
  PixelType type = PixelType::f32;
  std::vector<Axis> axes;
};

/// Owns its values, whose last axis lies closest.
class Array {
 public:
  /// With the lengths of `like`, and no values yet.
  Array(const ArrayView& like, PixelType type);

  const ArrayView& view() const { return view_; }

 private:
  cpu::Scratch memory_;
  ArrayView view_;
};

/// They have the same type and lengths, and do not overlap.
void copy(const ArrayView& from, const ArrayView& to);
Array copy_of(const ArrayView& array);
/// Whether their spans of memory intersect.
bool overlap(const ArrayView& a, const ArrayView& b);

}  // namespace glconv::arrays
