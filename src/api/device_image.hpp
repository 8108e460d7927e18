#pragma once

#include "gl/store.hpp"
#include "glconv/operand.hpp"
#include "tune/device_state.hpp"

namespace glconv::detail {

class DeviceImageState {
 public:
  /// With undefined contents.
  DeviceImageState(Device owner, Size size, Format format);
  /// Pixels that belong to `parent` or, if that is null, to the caller.
  DeviceImageState(Device owner, const Surface& surface, std::shared_ptr<DeviceImageState> parent);

  const Device& device() const { return device_; }
  gl::Context* context() const { return context_; }
  const Surface& surface() const { return surface_; }

 private:
  Device device_;
  gl::Context* context_;
  gl::Store store_;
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
