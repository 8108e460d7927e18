#pragma once

#include "cli/steps.hpp"
#include "viewer/model/recovery.hpp"
#include "viewer/work/background.hpp"

namespace glconv::viewer {

enum class Editing : std::uint8_t { no, typing, dragging };

/// Sees that a design is not lost: it undoes edits, reads and writes its file, and keeps a copy of what has
/// not been saved.
class Draft {
 public:
  /// `design` is what the steps gave.
  Draft(Design& design, cli::Steps steps, Background& background);

  /// After each frame's edits. While one is under way, it is not yet a step to undo.
  void note(Editing editing, const UnsavedWork& work);
  bool can_move(int direction) const;
  /// By -1 to undo and by 1 to redo.
  void move(int direction);

  /// These two throw, and then change nothing.
  void open(const std::filesystem::path& file);
  void save(const std::filesystem::path& file, std::optional<double> white);
  /// Empty unless the design has been read from a file of its own, or written to one.
  const std::filesystem::path& file() const { return file_; }
  /// Whether that file is as the window last read or wrote it.
  bool knows_file() const;
  bool is_saved() const { return design_ == saved_; }

  /// The files that the design was made from, as long as it has not been edited.
  Words source_files() const;
  /// Makes it from them again.
  void reload();

  /// Looks for what earlier windows left unsaved. Work on this image comes first.
  void find_offers(const std::filesystem::path& image);
  const UnsavedWork* offer() const { return offers_.empty() ? nullptr : &offers_.front(); }
  /// Takes the offer's design. Its copy goes once this window has one.
  UnsavedWork accept_offer();
  void discard_offer();
  void ignore_offers() { offers_.clear(); }

 private:
  void take_file(const std::filesystem::path& file);

  Design& design_;
  History history_;
  cli::Steps steps_;
  Design saved_;
  std::filesystem::path file_;
  std::filesystem::file_time_type file_time_;
  /// What the copy holds.
  std::optional<UnsavedWork> copied_;
  Clock::time_point next_copy_;
  std::vector<std::filesystem::path> taken_over_;
  std::vector<UnsavedWork> offers_;
  Background& background_;
  Worker copier_;
};

}  // namespace glconv::viewer
