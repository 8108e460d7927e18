#include "operand.hpp"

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

constexpr std::string_view all_axes = "zyxc";

std::string axes_for(std::size_t rank, bool is_volume) {
  constexpr std::array<std::string_view, 4> usual = {"x", "yx", "yxc", all_axes};
  return std::string(is_volume && rank == 3 ? "zyx" : usual.at(rank - 1));
}

MutableView view_of(const Operand::Array& array, std::string_view axes, bool complex, bool alpha) {
  const PixelType type = pixel_type_of(array.dtype(), complex);
  const auto item = static_cast<std::ptrdiff_t>(array.itemsize());
  std::array<int, 4> lengths = {1, 1, 1, complex ? 2 : 1};
  std::array<std::ptrdiff_t, 4> strides = {0, item * static_cast<std::ptrdiff_t>(array.size()), item,
                                           complex ? item / 2 : item};
  const std::size_t first = all_axes.find(axes.front());
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    if (array.shape(axis) > std::numeric_limits<int>::max()) throw InvalidArgument("the array is too large");
    lengths.at(first + axis) = static_cast<int>(array.shape(axis));
    strides.at(first + axis) = array.stride(axis) * item;
  }
  return {const_cast<void*>(array.data()),
          {lengths[2], lengths[1], lengths[0]},
          {type, lengths[3], alpha},
          {strides[1], strides[2], strides[3], strides[0]}};
}

[[noreturn]] void refuse_mixture() {
  throw InvalidArgument("the arrays of one call must all be NumPy arrays, or all be on the device");
}

}  // namespace

Operand::Operand(Array array, bool alpha, bool is_volume)
    : array_(std::move(array)),
      axes_(axes_for(array_.ndim(), is_volume)),
      complex_(array_.dtype().code == static_cast<std::uint8_t>(Code::Complex)) {
  host_ = view_of(array_, axes_, complex_, alpha);
}

Operand::Operand(DeviceImage image)
    : device_(std::move(image)), axes_(device_->format().channels > 1 ? "yxc" : "yx"), complex_(false) {}

MutableView Operand::host() const {
  if (device_) refuse_mixture();
  return host_;
}

const DeviceImage& Operand::device() const {
  if (!device_) refuse_mixture();
  return *device_;
}

std::string Operand::axes_of(Size size, Format format) const {
  const bool has_channels =
      !complex_ && (format.channels > 1 || (axes_.back() == 'c' && this->format().channels == 1));
  if (is_volume() || size.depth > 1) return has_channels ? "zyxc" : "zyx";
  if (has_channels) return "yxc";
  return axes_.size() == 1 && size.height == 1 ? "x" : "yx";
}

std::vector<std::size_t> shape_along(std::string_view axes, Size size, Format format) {
  const std::array lengths = {size.depth, size.height, size.width, format.channels};
  std::vector<std::size_t> shape;
  shape.reserve(axes.size());
  for (const char axis : axes) shape.push_back(lengths.at(all_axes.find(axis)));
  return shape;
}

Operand Operand::flat() const {
  Operand same = *this;
  std::erase(same.axes_, 'c');
  return same;
}

nb::ndarray<nb::numpy> Operand::alike(Image image) const {
  const std::vector<std::size_t> lengths =
      shape_along(axes_of(image.size(), image.format()), image.size(), image.format());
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
  result.axes_ = axes_of(image.size(), image.format());
  result.array_ = {};
  result.device_ = std::move(image);
  return result;
}

}  // namespace glconv::python
