#include "operand.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "glconv/error.hpp"

namespace glconv::python {
namespace {

using Code = nb::dlpack::dtype_code;

nb::dlpack::dtype dtype_of(PixelType type, bool complex) {
  Code code = complex ? Code::Complex : Code::Float;
  if (is_integer(type)) code = lowest_value(type) < 0 ? Code::Int : Code::UInt;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(size_of(type) * (complex ? 16 : 8)), 1};
}

PixelType pixel_type_of(nb::dlpack::dtype dtype, bool complex) {
  using enum PixelType;
  for (const PixelType type : {f32, f64, u8, u16, i16, i32, f16}) {
    if (dtype_of(type, complex) == dtype) return type;
  }
  throw nb::type_error("the array's type is no pixel type");
}

MutableView view_of(const Operand::Array& array, bool complex, bool alpha) {
  const PixelType type = pixel_type_of(array.dtype(), complex);
  const auto item = static_cast<std::ptrdiff_t>(array.itemsize());
  std::array<int, 3> lengths = {1, 1, complex ? 2 : 1};
  std::array<std::ptrdiff_t, 3> strides = {item * static_cast<std::ptrdiff_t>(array.size()), item,
                                           complex ? item / 2 : item};
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    if (array.shape(axis) > std::numeric_limits<int>::max()) throw InvalidArgument("the array is too large");
    const std::size_t place = array.ndim() == 1 ? 1 : axis;
    lengths.at(place) = static_cast<int>(array.shape(axis));
    strides.at(place) = array.stride(axis) * item;
  }
  return {const_cast<void*>(array.data()),
          {lengths[1], lengths[0]},
          {type, lengths[2], alpha},
          {strides[0], strides[1], strides[2]}};
}

[[noreturn]] void refuse_mixture() {
  throw InvalidArgument("the arrays of one call must all be NumPy arrays, or all be on the device");
}

}  // namespace

Operand::Operand(Array array, bool alpha)
    : array_(std::move(array)),
      axes_(array_.ndim()),
      complex_(array_.dtype().code == static_cast<std::uint8_t>(Code::Complex)) {
  host_ = view_of(array_, complex_, alpha);
}

MutableView Operand::host() const {
  if (device_) refuse_mixture();
  return host_;
}

const DeviceImage& Operand::device() const {
  if (!device_) refuse_mixture();
  return *device_;
}

std::vector<std::size_t> Operand::shape(Size size, Format format) const {
  const auto rows = static_cast<std::size_t>(size.height);
  const auto columns = static_cast<std::size_t>(size.width);
  if (!complex_ && format.channels > 1) return {rows, columns, static_cast<std::size_t>(format.channels)};
  if (axes_ == 3 && this->format().channels == 1) return {rows, columns, 1};
  if (axes_ == 1 && rows == 1) return {columns};
  return {rows, columns};
}

Operand Operand::flat() const {
  Operand same = *this;
  same.axes_ = std::min<std::size_t>(axes_, 2);
  return same;
}

nb::ndarray<nb::numpy> Operand::alike(Image image) const {
  const std::vector<std::size_t> lengths = shape(image.size(), image.format());
  return to_array(std::move(image), lengths, complex_);
}

nb::ndarray<nb::numpy> to_array(Image image, const std::vector<std::size_t>& lengths, bool complex) {
  auto* owned = new Image(std::move(image));
  const nb::capsule owner(owned, [](void* pointer) noexcept { delete static_cast<Image*>(pointer); });
  return {
      owned->view().data(),  lengths.size(), lengths.data(), owner, nullptr, dtype_of(owned->type(), complex),
      nb::device::cpu::value};
}

Operand Operand::alike(DeviceImage image) const {
  Operand result = *this;
  result.axes_ = shape(image.size(), image.format()).size();
  result.array_ = {};
  result.device_ = std::move(image);
  return result;
}

}  // namespace glconv::python
