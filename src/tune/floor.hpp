#pragma once

#include "gl/context.hpp"

namespace glconv::tuner {

/// Of the CPU if `context` is null.
DeviceFloor measure_floor(gl::Context* context, std::int64_t copy_bytes);

/// Whether this much work, in the unit of gl::watchdog_load(), ends well before a desktop resets the GPU.
bool fits_one_dispatch(gl::Context& context, double work);

}  // namespace glconv::tuner
