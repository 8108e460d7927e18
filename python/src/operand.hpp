#pragma once

#include <string>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "glconv/pixel.hpp"

namespace glconv::python {

namespace nb = nanobind;

/// A NumPy array or a device image, with what NumPy knows of it and glconv does not. An array of one axis is
/// a row, of two an image, and of three an image with channels or a volume, and of four a volume with
/// channels. A complex number is two channels.
class Operand {
 public:
  using Array = nb::ndarray<nb::ro, nb::device::cpu>;

  /// The Python side checks the type and the number of axes, and that an output may be written.
  Operand(Array array, bool alpha, bool is_volume);

  /// It has an axis of channels if they are several.
  explicit Operand(DeviceImage image);

  bool on_device() const { return device_.has_value(); }
  /// These throw for the other kind.
  MutableView host() const;
  const DeviceImage& device() const;
  template <class Either>
  Either either() const {
    return device_ ? Either(*device_) : Either(host_);
  }
  /// For a pipeline to keep.
  SideImage held() const { return device_ ? SideImage(*device_) : SideImage(ImageView(host_)); }

  Size size() const { return device_ ? device_->size() : host_.size(); }
  Format format() const { return device_ ? device_->format() : host_.format(); }
  /// Some of "zyxc", in that order.
  const std::string& axes() const { return axes_; }
  bool is_volume() const { return axes_.front() == 'z'; }
  /// Of a result. One channel has an axis only if this has one channel on an axis.
  std::string axes_of(Size size, Format format) const;
  bool is_complex() const { return complex_; }

  /// The same pixels, for a result that has no axis of channels.
  Operand flat() const;
  /// A result with as many axes as this has: an array that owns the image, or an Operand.
  nb::ndarray<nb::numpy> alike(Image image) const;
  Operand alike(DeviceImage image) const;

 private:
  Array array_;
  MutableView host_;
  std::optional<DeviceImage> device_;
  std::string axes_;
  bool complex_;
};

using Operands = std::vector<const Operand*>;

template <class Either>
std::vector<Either> pixels_of(const Operands& operands) {
  std::vector<Either> pixels;
  pixels.reserve(operands.size());
  for (const Operand* operand : operands) pixels.push_back(operand->either<Either>());
  return pixels;
}

/// An image's lengths along some of "zyxc".
std::vector<std::size_t> shape_along(std::string_view axes, Size size, Format format);

/// An array that owns the image.
nb::ndarray<nb::numpy> to_array(Image image, const std::vector<std::size_t>& lengths, bool complex = false);

}  // namespace glconv::python
