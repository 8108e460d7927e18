#pragma once

#include "io/samples.hpp"
#include "io/tiff/handle.hpp"

namespace glconv::io::tiff {

/// The pixels of libtiff's current directory, in strips or tiles, interleaved or planar, of any depth.
class Pixels {
 public:
  struct Reading {
    /// A palette, or white at zero, is only how the values are shown.
    bool measures = false;
    bool indices = false;
  };

  /// Gives the page its size and format.
  Pixels(Handle& tiff, std::uint64_t file_bytes, Reading reading, Page& page);

  void read_rows(int first, MutableView rows);
  void set_absent_value(double value) { absent_value_ = value; }

 private:
  void find_type(Page& page);
  void find_meaning(Reading reading, Page& page);
  void find_alpha(Page& page) const;
  void read_palette(Page& page);
  void find_blocks(std::uint64_t file_bytes);
  bool is_absent(int left, int top, int plane) const;
  void fill_absent(MutableView samples) const;
  bool read_strip_directly(int top, MutableView rows);
  void load(int top);
  void decode_block(int left, int top, int plane);
  ImageView block_samples();
  void look_up(ImageView samples, MutableView rows) const;

  Handle& tiff_;
  Size size_;
  /// Of the values as they are stored, once they are unpacked.
  Format stored_;
  int bits_ = 0;
  /// Null where values are not whole bytes.
  const SampleType* type_ = nullptr;
  bool white_is_zero_ = false;
  /// Values of 1, 2 or 4 bits become 0-255.
  bool expands_ = false;
  /// One pixel for each index.
  Image palette_;

  /// A block is a tile, a strip or, where strips are too large to hold, a single row.
  Size block_;
  int planes_ = 1;
  int strip_rows_ = 0;
  bool by_row_ = false;
  int next_row_ = 0;
  /// What a block stands for that GDAL left out of a sparse file.
  double absent_value_ = 0;
  Image packed_;
  Image unpacked_;
  /// A row of blocks, put together.
  Image loaded_;
  int loaded_top_ = -1;
};

}  // namespace glconv::io::tiff
