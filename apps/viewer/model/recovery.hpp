#pragma once

#include "glconv/io.hpp"
#include "viewer/model/design.hpp"

// Copies of work that has not been saved, under $XDG_STATE_HOME/glconv/unsaved.
namespace glconv::viewer {

struct UnsavedWork {
  /// Empty for the test chart.
  std::filesystem::path image;
  /// Its page, axes and raw format count.
  ReadOptions read;
  PixelSize pixel_size;
  Design design;
  /// Where it was found.
  std::filesystem::path copy = {};
};

/// Replaces this process's copy. With nothing, it removes that.
void keep_unsaved_work(const std::optional<UnsavedWork>& work);

/// What windows that have ended left behind, from the newest on. Their files have absolute names.
std::vector<UnsavedWork> find_unsaved_work();

}  // namespace glconv::viewer
