#include "core/host_cpu.hpp"

#include <fmt/core.h>

#include "core/parallel.hpp"
#include "platform/system.hpp"

namespace glconv {

const DeviceInfo& host_cpu() {
  static const DeviceInfo info = [] {
    DeviceInfo cpu;
    cpu.platform = "CPU";
    cpu.renderer =
        fmt::format("{}, {} thread{}", processor_name(), thread_count(), thread_count() == 1 ? "" : "s");
    return cpu;
  }();
  return info;
}

}  // namespace glconv
