#pragma once

#include "viewer/model/folder.hpp"
#include "viewer/model/keys.hpp"
#include "viewer/ui/theme.hpp"
#include "viewer/work/session.hpp"

namespace glconv::viewer {

/// Browses folders for a file to open, or to save the result or the pipeline in.
class FileDialog {
 public:
  void show(Request purpose, Session& session);
  void draw(Session& session);
  bool is_open() const { return purpose_ != Request::none; }
  /// Its text field takes a few frames to get the keyboard.
  bool is_opening() const { return frames_to_open_ > 0; }

 private:
  std::filesystem::path chosen() const { return resolve_name(folder_, name_); }
  void enter(const std::filesystem::path& folder);
  void title(Session& session);
  /// Returns whether a file was chosen for good.
  bool listing();
  void saving_options(Session& session);
  /// What confirming would do.
  std::pair<std::string, ImU32> forecast(const Session& session) const;
  /// Returns whether the dialog is done.
  bool confirm(Session& session);

  Request purpose_ = Request::none;
  int frames_to_open_ = 0;
  std::filesystem::path folder_;
  std::vector<FolderEntry> entries_;
  std::string failure_;
  std::string name_;
  /// The file that the user has been asked about replacing.
  std::filesystem::path doomed_;
};

}  // namespace glconv::viewer
