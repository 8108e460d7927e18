#include "platform/disk_cache.hpp"

#include <doctest/doctest.h>

#include <cstdlib>

#include "tune/memory.hpp"

namespace glconv {

TEST_CASE("a damaged cache entry is absent") {
  const DiskCache cache("test");
  CHECK_FALSE(cache.get("key").has_value());
  cache.put("key", std::string("a\0b", 3));
  CHECK(cache.get("key") == std::string("a\0b", 3));

  const auto folder = std::filesystem::path(std::getenv("XDG_CACHE_HOME")) / "glconv" / "test";
  const auto entry = std::filesystem::directory_iterator(folder)->path();
  std::filesystem::resize_file(entry, std::filesystem::file_size(entry) - 1);
  CHECK_FALSE(cache.get("key").has_value());
}

TEST_CASE("a remembered plan with a right checksum and wrong contents does no harm") {
  const auto recalled = [](const std::string& entry) {
    DiskCache("plans").put("\n\ncpu\n" + entry, entry);
    return tuner::Memory(DeviceInfo{}).plan(entry);
  };
  CHECK(recalled("cpu/direct measure 1.5").value().correction == 1.5);
  CHECK(recalled("cpu/direct measure nan").value().correction == 1);
  CHECK_FALSE(recalled("cpu/direct measmee 1.5").has_value());
}

}  // namespace glconv
