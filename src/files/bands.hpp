#pragma once

#include "core/tiling.hpp"
#include "files/treatment.hpp"
#include "io/reader.hpp"

namespace glconv::files {

/// Rows of a page that go through a pipeline as an image of their own.
struct Band {
  std::shared_ptr<const io::Page> page;
  std::shared_ptr<const Image> pixels;
  /// The rows of its result that are right, and where they belong in the page's result.
  int kept_from = 0;
  int rows = 0;
  int output_first = 0;
  Size output_size;

  bool starts_page() const { return output_first == 0; }
  bool ends_page() const { return output_first + rows == output_size.height; }
};

/// Cuts a file's pages into bands for a pipeline, and reads each row only once.
class BandReader {
 public:
  BandReader(io::Reader& reader, const Effect& effect, std::size_t least_bytes)
      : reader_(reader), effect_(effect), least_bytes_(least_bytes) {}

  std::optional<Band> next();

 private:
  bool start_page();
  int longest_band() const;
  Image read_rows(int first, int count);
  void fill(int first, MutableView rows);

  io::Reader& reader_;
  const Effect& effect_;
  std::size_t least_bytes_;
  std::shared_ptr<const io::Page> page_;
  Size output_size_;
  AxisCut cut_;
  int next_output_ = 0;
  /// The page's first and last rows, for the border `wrap`.
  Image head_;
  Image tail_;
  /// The rows that were read last, which the next band overlaps.
  std::shared_ptr<const Image> previous_owner_;
  ImageView previous_;
  int previous_first_ = 0;
};

}  // namespace glconv::files
