#pragma once

#include "io/reader.hpp"

namespace glconv::io {

/// Pages that differ only in their place on some axes.
struct Series {
  /// Empty if the file gives it none.
  std::string name;
  Role role = Role::picture;
  /// Those that are longer than 1. The one that changes fastest comes first.
  std::vector<Axis> axes;
  /// In the order of the axes.
  std::vector<int> pages;

  /// `place` has an index for each axis.
  int page_at(std::span<const int> place) const;
  std::vector<int> place_of(int page) const;
};

/// A file whose pages are read in any order, and only when they are asked for.
class Stack {
 public:
  /// The options choose no page.
  Stack(std::filesystem::path path, ReadOptions options);

  /// In the order in which they begin. Each plane of a video's frames has one of its own.
  const std::vector<Series>& series() const { return series_; }
  int count_pages() const { return pages_; }
  bool is_video() const { return is_video_; }
  /// Those that it was given, and the axes that were guessed for an array.
  const ReadOptions& options() const { return options_; }

  struct Loaded {
    Page page;
    Image pixels;
  };
  /// One thread at a time may call it. `admit` sees the page before its pixels are read, and may throw.
  Loaded read(int page, FunctionRef<void(const Page&)> admit);

 private:
  Reader& reader();
  std::vector<Plane> list_by_reading();

  std::filesystem::path path_;
  ReadOptions options_;
  std::optional<Reader> reader_;
  std::vector<Series> series_;
  int pages_ = 0;
  bool is_video_ = false;
};

}  // namespace glconv::io
