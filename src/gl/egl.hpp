#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gl/executor.hpp"

namespace glconv::gl {

struct EglDevice {
  void* handle = nullptr;
  bool software = false;
  /// Its file under /dev, if it has one.
  std::string file;
};

/// Throws Unsupported in the child of a process that had opened GL.
void refuse_after_fork();

/// Finds the functions of whichever context is current, be it EGL's or GLX's.
Device::GlLoader system_loader();

/// What the installed drivers list, hardware first. Listing loads no renderer; a device may yet fail to open.
std::vector<EglDevice> egl_devices();

/// A headless core context of GL 3.3 or later, on its own thread. Throws Unsupported, with the reason.
std::unique_ptr<Executor> open_headless(const EglDevice& device);

}  // namespace glconv::gl
