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
  /// `names` are the pipeline's inputs.
  Inputs(const std::filesystem::path& first, const ReadOptions& options,
         const std::vector<std::string>& names, const FileFilter::FurtherInputs& further);

  io::Reader& first_reader() { return files_.front().reader; }
  /// Empty after the last. Throws where a further input has too few pictures or too many.
  Pages next();
  /// As RowCache::take(), for the latest pages.
  std::vector<Rows> take(std::span<const Need> wanted, std::span<const Need> later = {});

 private:
  struct File {
    File(const std::filesystem::path& name, const ReadOptions& options) : path(name), reader(name, options) {}

    void start(io::Page next);
    /// False, and no change, if there is none.
    bool start_next_picture();
    /// For a further input, before each picture of the first.
    void follow(const io::Page& leader);

    std::filesystem::path path;
    io::Reader reader;
    std::shared_ptr<const io::Page> page;
    std::optional<RowCache> rows;
    std::int64_t pictures = 0;
    bool is_used = false;
    /// Whether all rows of the page stay in memory, since it may go with more pages than one.
    bool is_held = false;
    /// It has one picture, and has been read to its end.
    bool repeats = false;
  };

  std::deque<File> files_;
};

/// All of each page.
std::vector<Need> whole_of(const Pages& pages);

/// What is worth knowing of the values of a page whose metadata goes into no file.
std::vector<std::string> notes_on_values(const io::Page& page);
/// Those of all pages but the first.
std::vector<std::string> notes_on_further_inputs(const Pages& pages);
/// The pixels of each need, given the rows that were taken for it.
std::vector<ImageView> views_of(std::span<const Rows> rows, std::span<const Need> needs);

}  // namespace glconv::files
