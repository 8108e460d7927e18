#pragma once

#include "glconv/device.hpp"

namespace glconv {

/// The CPU, described as a device.
const DeviceInfo& host_cpu();

/// It tells apart machines that share a home folder.
std::string host_name();

}  // namespace glconv
