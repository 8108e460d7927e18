#pragma once

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "glconv/device.hpp"

namespace glconv {

/// A host view or a device image, borrowed for one call.
template <class View>
class BasicOperand {
 public:
  BasicOperand(View view) : host_(view) {}
  template <class Pixels, class = std::enable_if_t<std::is_convertible_v<Pixels&&, View>>>
  BasicOperand(Pixels&& pixels) : host_(std::forward<Pixels>(pixels)) {}
  BasicOperand(DeviceImage image) : device_(std::move(image)) {}

  const View& host() const { return host_; }
  /// Null for a host view.
  const DeviceImage* device() const { return device_ ? &*device_ : nullptr; }

 private:
  View host_;
  std::optional<DeviceImage> device_;
};

using Source = BasicOperand<ImageView>;
using Target = BasicOperand<MutableView>;

/// An image that a pipeline keeps and reads beside its input, such as a mask or a map.
class SideImage {
 public:
  /// Copies the pixels.
  SideImage(ImageView image) : host_(std::make_shared<const Image>(image)) {}
  SideImage(const Image& image) : SideImage(image.view()) {}
  /// Shares the pixels, so what is uploaded to them shows in the next call.
  SideImage(DeviceImage image) : device_(std::move(image)) {}

  Size size() const { return host_ ? host_->size() : device_->size(); }
  Format format() const { return host_ ? host_->format() : device_->format(); }
  /// One of these is null.
  const Image* host() const { return host_.get(); }
  const DeviceImage* device() const { return device_ ? &*device_ : nullptr; }

 private:
  std::shared_ptr<const Image> host_;
  std::optional<DeviceImage> device_;
};

}  // namespace glconv
