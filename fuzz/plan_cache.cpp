// The bytes are tried as a whole cache file, and as the contents of one with a right checksum.
#include <cmath>
#include <fstream>

#include "platform/disk_cache.hpp"
#include "target.hpp"
#include "tune/memory.hpp"

void fuzz(std::string_view bytes) {
  using namespace glconv;
  namespace fs = std::filesystem;
  const char* home = std::getenv("XDG_CACHE_HOME");
  // Never the user's own cache.
  require(home != nullptr && fs::path(home).filename() == "fuzzed-cache");
  const fs::path folder = fs::path(home) / "glconv/plans";
  const tuner::Memory memory(DeviceInfo{});
  for (const bool with_checksum : {true, false}) {
    // Entries stay in memory once they are read, so each try needs a new key.
    static std::uint64_t tries = 0;
    const std::string problem = std::to_string(++tries);
    DiskCache("plans").put("\n\n" + problem, bytes);
    const fs::path file = fs::directory_iterator(folder)->path();
    if (!with_checksum) std::ofstream(file, std::ios::binary) << bytes;
    try {
      const auto plan = memory.plan(problem);
      require(!plan || (std::isfinite(plan->correction) && plan->correction > 0));
    } catch (const Error&) {
      // A damaged entry counts as absent.
      require(false);
    }
    fs::remove(file);
  }
}
