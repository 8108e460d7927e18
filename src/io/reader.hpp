#pragma once

#include "io/codec.hpp"

namespace glconv::io {

/// A file's pages, upright, in any format. Errors name the file.
class Reader {
 public:
  Reader(std::filesystem::path path, ReadOptions options);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  const FileFormat& format() const { return *format_; }
  /// Before the first page. Where pages are chosen, only those come.
  void want(Wanted wanted);
  /// Nothing after the last. There is at least one.
  std::optional<Page> next_page();
  /// Of the latest page that has one.
  int page_number() const { return pages_seen_ - 1; }
  /// `rows` has the page's width and format, and no gaps. Going backwards may decode the page again.
  void read_rows(int first, MutableView rows);

 private:
  std::optional<Page> next_stored_page();
  std::unique_ptr<Decoder> open();
  void find_named_pages();
  std::optional<Page> next_chosen_page();

  std::filesystem::path path_;
  ReadOptions options_;
  /// The numbers of the chosen pages, in order. Empty if none were chosen.
  std::vector<int> chosen_;
  int pages_seen_ = 0;
  Input input_;
  const FileFormat* format_ = nullptr;
  std::unique_ptr<Decoder> decoder_;
  bool started_ = false;
  Page stored_;
  /// A page that has to be turned is decoded whole.
  Image unturned_;
};

/// Where the file has no account of its own of its pixels' size.
void calibrate_by_resolution(Metadata& metadata);

}  // namespace glconv::io
