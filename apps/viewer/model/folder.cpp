#include "viewer/model/folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "glconv/error.hpp"

namespace glconv::viewer {

namespace fs = std::filesystem;

std::vector<FolderEntry> list_folder(const fs::path& folder) {
  std::error_code failure;
  const fs::directory_iterator all(folder, failure);
  if (failure) throw Error(fmt::format("cannot list {}: {}", folder.string(), failure.message()));
  std::vector<FolderEntry> entries;
  for (const fs::directory_entry& entry : all) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.')) continue;
    entries.push_back(
        {name, entry.is_directory(failure), entry.is_regular_file(failure) ? entry.file_size(failure) : 0});
  }
  std::ranges::sort(entries, [](const FolderEntry& a, const FolderEntry& b) {
    return a.is_folder != b.is_folder ? a.is_folder : strverscmp(a.name.c_str(), b.name.c_str()) < 0;
  });
  return entries;
}

fs::path resolve_name(const fs::path& folder, const std::string& name) {
  const char* home = std::getenv("HOME");
  const bool is_at_home = home != nullptr && (name == "~" || name.starts_with("~/"));
  const fs::path whole = (folder / (is_at_home ? home + name.substr(1) : name)).lexically_normal();
  const fs::path relative = whole.lexically_relative(fs::current_path());
  return relative.empty() || *relative.begin() == ".." ? whole : relative;
}

std::string size_text(double bytes) {
  constexpr std::array units = {"B", "kB", "MB", "GB", "TB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

}  // namespace glconv::viewer
