#include "platform/disk_cache.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>
#include <vector>

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace glconv {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view build_id =
#include "build_id.inc"
    ;
constexpr std::size_t digest_length = 32;
constexpr std::size_t most_entries = 2000;

fs::path cache_home() {
  if (const char* home = std::getenv("XDG_CACHE_HOME"); home != nullptr && *home != 0) return home;
  const char* home = std::getenv("HOME");
  return home != nullptr ? fs::path(home) / ".cache" : fs::path();
}

}  // namespace

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

DiskCache::DiskCache(std::string_view section) : folder_(cache_home()) {
  if (!folder_.empty()) folder_ = folder_ / "glconv" / section;
}

fs::path DiskCache::file_for(std::string_view key) const {
  return folder_ / digest(std::string(build_id).append(key));
}

std::optional<std::string> DiskCache::get(std::string_view key) const {
  if (folder_.empty()) return std::nullopt;
  std::ostringstream contents;
  contents << std::ifstream(file_for(key), std::ios::binary).rdbuf();
  const std::string_view entry = contents.view();
  if (entry.size() < digest_length || !entry.starts_with(digest(entry.substr(digest_length)))) return {};
  return std::string(entry.substr(digest_length));
}

void DiskCache::put(std::string_view key, std::string_view value) const {
  if (folder_.empty()) return;
  std::error_code error;
  fs::create_directories(folder_, error);
  const unsigned unique = std::random_device()();
  const fs::path file = file_for(key);
  const fs::path partial = fs::path(file) += fmt::format(".{}", unique);
  std::ofstream(partial, std::ios::binary) << digest(value) << value;
  fs::rename(partial, file, error);
  if (error) fs::remove(partial, error);
  if (unique % 64 == 0) drop_oldest();
}

void DiskCache::drop_oldest() const {
  std::error_code error;
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (const auto& entry : fs::directory_iterator(folder_, error)) {
    entries.emplace_back(entry.last_write_time(error), entry.path());
  }
  std::ranges::sort(entries);
  for (std::size_t i = 0; i + most_entries < entries.size(); ++i) fs::remove(entries[i].second, error);
}

}  // namespace glconv
