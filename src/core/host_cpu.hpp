#pragma once

#include "glconv/device.hpp"

namespace glconv {

/// The CPU, described as a device.
const DeviceInfo& host_cpu();

}  // namespace glconv
