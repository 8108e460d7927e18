#pragma once

#include <deque>

#include "files/row_cache.hpp"
#include "glconv/file_filter.hpp"

namespace glconv::files {

/// A page of the first input, and the pictures that go with it, in the pipeline's order.
using Pages = std::vector<std::shared_ptr<const io::Page>>;

/// The files that a pipeline reads, in step with one another.
class Inputs {
 public:
  Inputs(const std::filesystem::path& first, const ReadOptions& options, const Pipeline& steps,
         const FileFilter::FurtherInputs& further);

  io::Reader& first_reader() { return files_.front().reader; }
  /// Empty after the last. Throws where a further input has too few pictures or too many.
  Pages next();
  /// As RowCache::take(), for the latest pages. If some of an input's rows have pixels that its file marks as
  /// missing, all come as floats, with NaN.
  std::vector<Rows> take(std::span<const Need> wanted, std::span<const Need> later = {});
  /// Whether a further input has a picture for each of the first's. Only under 3-D steps.
  bool goes_in_step(int input) const { return input == 0 || files_[input].has_many; }
  /// All of an input's latest page, in the format that format_with_nan() gives.
  void read_into(int input, MutableView plane);

 private:
  struct File {
    File(const std::filesystem::path& name, ReadOptions options, bool as_volumes);

    void start(io::Page next);
    /// False, and no change, if there is none.
    bool start_next_picture();
    /// For a further input, before each picture of the first.
    void follow(const io::Page& leader);
    std::vector<Rows> take(std::span<const Rect> wanted, std::span<const Rect> later);

    std::filesystem::path path;
    io::Reader reader;
    std::shared_ptr<const io::Page> page;
    std::optional<RowCache> rows;
    std::int64_t pictures = 0;
    bool is_used = false;
    bool has_many = false;
    /// All rows of the page, if it may go with more pages than one.
    std::optional<Rows> held;
    /// It has one picture, and has been read to its end.
    bool repeats = false;
  };

  std::deque<File> files_;
};

/// Floats if the page's file has a value or a mask for missing pixels.
Format format_with_nan(const io::Page& page);
/// All of each page.
std::vector<Need> whole_of(const Pages& pages);

/// What is worth knowing of the values of a page whose metadata goes into no file.
std::vector<std::string> notes_on_values(const io::Page& page);
/// Those of all pages but the first.
std::vector<std::string> notes_on_further_inputs(const Pages& pages);
/// The pixels of each need, given the rows that were taken for it.
std::vector<ImageView> views_of(std::span<const Rows> rows, std::span<const Need> needs);

}  // namespace glconv::files
