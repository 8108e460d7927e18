#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace glconv::viewer {

struct FolderEntry {
  std::string name;
  bool is_folder = false;
  std::uintmax_t bytes = 0;
};

/// Folders first, and "2" before "10". Hidden entries are left out. Throws if it cannot be read.
std::vector<FolderEntry> list_folder(const std::filesystem::path& folder);

/// Where a typed name points from an absolute folder; "~" is the home folder. What lies below the current
/// folder is named from there.
std::filesystem::path resolve_name(const std::filesystem::path& folder, const std::string& name);

/// As in "1.5 GB".
std::string size_text(double bytes);

}  // namespace glconv::viewer
