#pragma once

#include "core/fail.hpp"
#include "core/surface.hpp"
#include "gl/capabilities.hpp"

namespace glconv {

/// Throws Unsupported, with the reason, unless the device runs compute shaders in this arithmetic.
inline void require_compute(const gl::Capabilities& caps, PixelType arithmetic = PixelType::f32) {
  const DeviceLimits& limits = caps.info.limits;
  if (!limits.compute_shaders) fail<Unsupported>("compute shaders need GL 4.3");
  if (arithmetic == PixelType::f64 && !limits.float64) fail<Unsupported>("the device has no float64");
}

/// Buffers take compute shaders, and textures fragment shaders.
inline void require_shaders(const gl::Capabilities& caps, Storage storage, PixelType arithmetic) {
  if (storage == Storage::buffer) return require_compute(caps, arithmetic);
  if (arithmetic == PixelType::f64) fail<Unsupported>("float64 needs compute shaders");
}

}  // namespace glconv
