#include "core/host_cpu.hpp"

#include <sys/utsname.h>

#include <fstream>

#include <fmt/core.h>

#include "core/parallel.hpp"
#include "core/text.hpp"

namespace glconv {
namespace {

std::string model_name() {
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line);) {
    if (line.starts_with("model name")) return std::string(split_fields(line, ":").back());
  }
  return "CPU";
}

}  // namespace

const DeviceInfo& host_cpu() {
  static const DeviceInfo info = [] {
    DeviceInfo cpu;
    cpu.platform = "CPU";
    cpu.renderer =
        fmt::format("{}, {} thread{}", model_name(), thread_count(), thread_count() == 1 ? "" : "s");
    return cpu;
  }();
  return info;
}

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

}  // namespace glconv
