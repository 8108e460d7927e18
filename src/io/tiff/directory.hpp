#pragma once

#include <span>

#include "core/parallel.hpp"
#include "io/codec.hpp"

// TIFF's lists of tags, as they are stored. EXIF blocks have the same structure. libtiff only gives the tags
// that it knows, and rounds fractions.
namespace glconv::io::tiff {

struct Layout {
  std::endian order = std::endian::little;
  /// BigTIFF.
  bool wide = false;

  std::size_t offset_bytes() const { return wide ? 8 : 4; }
};

struct Header {
  Layout layout;
  std::uint64_t first_directory = 0;
};

enum class Type : std::uint16_t {
  byte = 1,
  text = 2,
  u16 = 3,
  u32 = 4,
  fraction = 5,
  undefined = 7,
  f64 = 12,
  u64 = 16
};

struct Entry {
  int tag = 0;
  Type type = Type::byte;
  /// Little-endian, whatever the file's order.
  std::string values;
  /// Where they were read from.
  std::uint64_t offset = 0;

  static Entry numbers(int tag, Type type, const std::vector<std::uint64_t>& numbers);
  static Entry text(int tag, std::string_view text);
  static Entry fraction(int tag, double value);
  static Entry doubles(int tag, const std::vector<double>& values);

  std::size_t count() const;
  /// A value of an unsigned type; 0 beyond the last.
  std::uint64_t number(std::size_t index = 0) const;
  /// Empty unless the type is f64.
  std::vector<double> doubles() const;
  /// Without the zeros that end it.
  std::string_view text() const;
  /// The values as a file of this byte order stores them.
  std::string in_order(std::endian order) const;
  /// The first value, of a fraction. Else 0.
  double real() const;
};

struct Directory {
  std::vector<Entry> entries;
  /// The next directory's offset or 0, and where that is stored.
  std::uint64_t next = 0;
  std::uint64_t next_offset = 0;

  const Entry* find(int tag) const;
  std::uint64_t number(int tag, std::uint64_t otherwise = 0) const;
};

bool is_tiff(std::string_view head);
Header read_header(Input& input);
/// Only the tags that are `wanted` are loaded.
Directory read_directory(Input& input, Layout layout, std::uint64_t offset, FunctionRef<bool(int)> wanted);
/// All tags but those whose values lie outside the data, as editors of EXIF blocks leave them.
Directory read_sound_tags(Input& input, Layout layout, std::uint64_t offset);

std::string encode_header(const Header& header);
/// A directory and its values, to be stored at `offset`, which is even. With `chained`, another directory
/// follows at once.
std::string encode_directory(std::vector<Entry> entries, Layout layout, std::uint64_t offset,
                             bool chained = false);

}  // namespace glconv::io::tiff
