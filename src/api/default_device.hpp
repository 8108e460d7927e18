#pragma once

#include "api/idle_pool.hpp"
#include "core/parallel.hpp"
#include "glconv/device.hpp"

namespace glconv {

/// For calls that name no device. It is never destroyed, since GL drivers may be gone by the time statics
/// are.
inline const Device& default_device() {
  static const Device* const device = new Device();
  return *device;
}

/// Lends `use` a Worker on that device, which keeps its plans for later calls.
template <class Worker>
void with_default(std::size_t bytes, FunctionRef<void(Worker&)> use) {
  static auto* const pool = new IdlePool<Worker>;
  pool->lend(
      bytes, [](const Worker&) { return true; }, [] { return Worker(default_device()); }, use);
}

}  // namespace glconv
