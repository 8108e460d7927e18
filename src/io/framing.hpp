#pragma once

#include "core/parallel.hpp"
#include "io/codec.hpp"

namespace glconv::io {

/// Cuts a page down to what a viewer shows, for a format that cannot say what that is: its first picture
/// layer, within its frame.
class Framing {
 public:
  /// Changes `page` into what the format will be given.
  static Framing plan(Page& page, const FileFormat& format);

  /// Takes the page's next rows, and gives `write` the framed ones that are complete with them.
  void pass(ImageView rows, FunctionRef<void(ImageView)> write);

 private:
  void pass_blank(int end, Format format, FunctionRef<void(ImageView)> write);

  std::optional<Format> layer_;
  std::optional<Rect> frame_;
  int height_ = 0;
  int rows_taken_ = 0;
  int rows_given_ = 0;
};

}  // namespace glconv::io
