#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace glconv {

/// 32 hex digits.
std::string digest(std::string_view bytes);

/// Disposable entries under $XDG_CACHE_HOME/glconv, one file each, that processes may share. An entry that is
/// damaged, or from another build of the library, is absent. Failing to write is no error.
class DiskCache {
 public:
  explicit DiskCache(std::string_view section);

  std::optional<std::string> get(std::string_view key) const;
  void put(std::string_view key, std::string_view value) const;

 private:
  std::filesystem::path file_for(std::string_view key) const;
  void drop_oldest() const;

  /// Empty if the user has no cache folder.
  std::filesystem::path folder_;
};

}  // namespace glconv
