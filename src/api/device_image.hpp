#pragma once

#include "gl/foreign_texture.hpp"
#include "gl/store.hpp"
#include "glconv/operand.hpp"
#include "tune/device_state.hpp"

namespace glconv::detail {

class DeviceImageState {
 public:
  /// With undefined contents.
  DeviceImageState(Device owner, Size size, Format format);
  /// Some of the parent's pixels.
  DeviceImageState(std::shared_ptr<DeviceImageState> parent, Rect rect);
  DeviceImageState(Device owner, const gl::ForeignTexture& texture,
                   FunctionRef<TextureView(const gl::ForeignTexture&)> view);

  const Device& device() const { return device_; }
  gl::Context* context() const { return context_; }
  const Surface& surface() const { return surface_; }

 private:
  Device device_;
  gl::Context* context_;
  gl::Store store_;
  gl::ForeignTexture foreign_;
  Surface surface_;
  std::shared_ptr<DeviceImageState> parent_;
};

/// Refuses an image of another device.
const Surface& surface_on(const Device& device, const DeviceImage& image);

template <class View>
Surface surface_on(const Device& device, const BasicOperand<View>& operand) {
  return operand.device() ? surface_on(device, *operand.device()) : operand.host();
}

}  // namespace glconv::detail
