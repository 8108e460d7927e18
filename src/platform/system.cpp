#include "platform/system.hpp"

#include <sys/mman.h>
#include <sys/utsname.h>

#include <cstdint>
#include <fstream>

namespace glconv {

std::string processor_name() {
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != line.npos)
      return line.substr(colon + 2, line.find_last_not_of(' ') - colon - 1);
  }
  return "CPU";
}

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

void prefer_huge_pages([[maybe_unused]] std::byte* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  constexpr std::uintptr_t page = 4096;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % page;
  if (bytes >= 4U << 20) madvise(memory + skipped, bytes - skipped, MADV_HUGEPAGE);
#endif
}

}  // namespace glconv
