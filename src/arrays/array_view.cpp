#include "arrays/array_view.hpp"

#include <cstdint>

#include "cpu/copy.hpp"

namespace glconv::arrays {
namespace {

std::pair<std::uintptr_t, std::uintptr_t> memory_span(const ArrayView& array) {
  auto first = reinterpret_cast<std::uintptr_t>(array.data);
  auto end = first + size_of(array.type);
  for (const auto [length, stride] : array.axes) (stride < 0 ? first : end) += (length - 1) * stride;
  return {first, end};
}

}  // namespace

Array::Array(const ArrayView& like, PixelType type) : view_{nullptr, type, like.axes} {
  auto bytes = static_cast<std::ptrdiff_t>(size_of(type));
  for (std::size_t i = view_.axes.size(); i-- > 0;) {
    view_.axes[i].stride = bytes;
    bytes *= view_.axes[i].length;
  }
  memory_ = cpu::Scratch(bytes);
  view_.data = memory_.data();
}

void copy(const ArrayView& from, const ArrayView& to) {
  std::vector<cpu::CopiedAxis> axes;
  axes.reserve(from.axes.size());
  for (std::size_t i = 0; i < from.axes.size(); ++i)
    axes.push_back({from.axes[i].length, from.axes[i].stride, to.axes[i].stride});
  cpu::copy_strided(from.data, to.data, static_cast<std::ptrdiff_t>(size_of(from.type)), axes);
}

Array copy_of(const ArrayView& array) {
  Array made(array, array.type);
  copy(array, made.view());
  return made;
}

bool overlap(const ArrayView& a, const ArrayView& b) {
  const auto [a_first, a_end] = memory_span(a);
  const auto [b_first, b_end] = memory_span(b);
  return a_first < b_end && b_first < a_end;
}

}  // namespace glconv::arrays
