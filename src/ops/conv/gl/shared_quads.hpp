#pragma once

#include "core/fail.hpp"
#include "ops/conv/gl/method.hpp"

namespace glconv::conv {

/// An array of quads in shared memory.
struct SharedQuads {
  int across;
  int rows;

  int pitch() const { return across | 1; }
  double bytes(const Spec& spec) const {
    return 4.0 * pitch() * rows * spec.lanes() * static_cast<double>(size_of(spec.arithmetic));
  }

  void check_fits(const Spec& spec, const gl::Capabilities& caps) const {
    if (bytes(spec) > caps.info.limits.shared_memory_bytes) {
      fail<Unsupported>("needs {:.0f} bytes of shared memory; the device has {}", bytes(spec),
                        caps.info.limits.shared_memory_bytes);
    }
  }

  /// With put_shared() and get_shared().
  void declare(shader::Code& code) const {
    code.define("SHARED_PITCH", pitch());
    code.define("SHARED_ROWS", rows);
    code.append(shader::embedded("conv/shared_quads.glsl"));
  }
};

}  // namespace glconv::conv
