#pragma once

#include "glconv/device.hpp"

namespace glconv {

/// For calls that name no device. It is never destroyed, since GL drivers may be gone by the time statics
/// are.
inline const Device& default_device() {
  static const Device* const device = new Device();
  return *device;
}

}  // namespace glconv
