#pragma once

#include "core/parallel.hpp"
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
  /// After want(). The numbered pages that come. Throws for a video, whose end is not known.
  const std::vector<Plane>& survey();
  /// After survey(): only the pages of these numbers will come.
  void choose(std::vector<int> pages);
  /// Nothing after the last. There is at least one.
  std::optional<Page> next_page();
  /// In a file whose pages were not chosen: makes the page of this number, which exists, the next.
  void seek(int page);
  /// As Decoder::meanings().
  std::vector<Meaning> meanings() const { return decoder_->meanings(); }
  /// Of the latest page that has one.
  int page_number() const { return pages_seen_ - 1; }
  /// `rows` has the page's width and format, and no gaps. Going backwards may decode the page again.
  void read_rows(int first, MutableView rows);
  /// One channel of u8, which is 0 where a pixel is missing. Empty unless the page has a mask.
  Image read_mask(int first, int count);

 private:
  std::optional<Page> next_stored_page();
  std::unique_ptr<Decoder> open();
  std::vector<Plane> list_pages();
  bool renames_axes() const;
  void find_marks_beside(Page& page);
  void read_upright(int first, MutableView rows, Image& unturned,
                    FunctionRef<void(int, MutableView)> read) const;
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
  Wanted wanted_;
  /// Both are empty before survey().
  std::vector<Plane> all_pages_;
  std::vector<Plane> coming_pages_;
  bool started_ = false;
  Page stored_;
  /// A page that has to be turned is decoded whole.
  Image unturned_;
  Image unturned_mask_;
  /// Of a .msk file.
  std::unique_ptr<Reader> mask_;
};

/// All of the reader's latest page, whose metadata is made true of it.
Image read_page(Reader& reader, Page& page);

/// Where the file has no account of its own of its pixels' size.
void calibrate_by_resolution(Metadata& metadata);

}  // namespace glconv::io
