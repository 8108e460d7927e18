#pragma once

#include "gl/context.hpp"

namespace glconv::tuner {

/// Of the CPU if `context` is null.
DeviceFloor measure_floor(gl::Context* context, std::int64_t copy_bytes);

/// Whether a plain copy in a shader comes out right. The answer is remembered for the device and driver.
bool passes_plain_copy(gl::Context& context);
/// The same, but a remembered answer will do.
bool is_in_working_order(gl::Context& context);

/// Tells a hardware GPU's context its speed, which is measured once for each device and driver.
void learn_speed(gl::Context& context);

/// Whether this much work, in the unit of gl::watchdog_load(), ends well before a desktop resets the GPU.
inline bool fits_one_dispatch(const gl::Context& context, double work) {
  const gl::Capabilities& caps = context.caps();
  return caps.longest_dispatch ? work <= *caps.longest_dispatch
                               : caps.software() || work <= caps.work_per_dispatch;
}

}  // namespace glconv::tuner
