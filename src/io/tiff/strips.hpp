#pragma once

#include "io/tiff/directory.hpp"

namespace glconv::io::tiff {

/// How the values of a page, or of one of its planes, are written.
struct Encoding {
  Storage storage;
  /// Values of fewer than 8 bits were expanded to 0-255.
  bool expanded = false;
  bool inverted = false;
  bool compressed = false;
  std::endian order = std::endian::little;
};

/// Takes a plane's rows as they come, and writes them as strips.
class Strips {
 public:
  /// With `reserve`, strips that are not compressed stay together while those of other planes are written.
  Strips(Output& output, Size size, Format format, const Encoding& encoding, bool reserve);

  void write_rows(ImageView rows);
  /// Those that say how the values are stored, for a page of this many channels.
  std::vector<Entry> tags(int channels) const;

  std::vector<std::uint64_t> offsets;
  std::vector<std::uint64_t> lengths;

 private:
  bool predicts() const;
  void gather(ImageView rows);
  void write_strips(ImageView rows);

  Output* output_;
  Size size_;
  PixelType type_;
  Encoding encoding_;
  int bits_;
  int strip_rows_ = 0;
  int rows_left_;
  std::optional<std::uint64_t> reserved_;
  /// Rows that do not fill a strip wait for the next ones.
  Image partial_;
  int waiting_ = 0;
};

}  // namespace glconv::io::tiff
