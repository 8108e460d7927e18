#pragma once

#include <span>

#include "io/reader.hpp"

namespace glconv::files {

/// Whole rows of a page.
struct Rows {
  std::shared_ptr<const Image> pixels;
  int first = 0;

  int end() const { return first + pixels->height(); }
  /// `rect` is in the page's pixels.
  ImageView view(Rect rect) const {
    return pixels->view().region({rect.x, rect.y - first, rect.width, rect.height});
  }
};

/// Gives the rows of a reader's latest page band by band, and keeps those that the next band may share.
class RowCache {
 public:
  RowCache(io::Reader& reader, const io::Page& page)
      : reader_(&reader), width_(page.size.width), format_(page.format) {}

  /// Rows that hold each rectangle. Older rows are forgotten, unless they lie in one of `later`.
  std::vector<Rows> take(std::span<const Rect> wanted, std::span<const Rect> later = {});

 private:
  const Rows* holding(int row) const;
  Rows assemble(int first, int end);

  io::Reader* reader_;
  int width_;
  Format format_;
  std::vector<Rows> kept_;
};

}  // namespace glconv::files
