#pragma once

#include <string>
#include <vector>

#include "glconv/image.hpp"
#include "io/tiff/directory.hpp"

// Files as other programs write them, made without glconv's encoders.
namespace glconv::test {

using io::tiff::Entry;
using io::tiff::Type;

inline Entry word_tag(int tag, std::uint64_t value) { return Entry::numbers(tag, Type::u16, {value}); }
inline Entry description_tag(const std::string& text) { return Entry::text(270, text); }

struct TiffPage {
  Image pixels;
  /// They replace those that follow from the pixels.
  std::vector<Entry> tags = {};
};
/// Not compressed, with one strip a page.
std::string tiff_file(const std::vector<TiffPage>& pages);
/// Of the page of this number.
io::tiff::Directory tiff_directory(const std::string& file, int page = 0);

using Cards = std::vector<std::pair<std::string, std::string>>;
std::string fits_unit(const Cards& cards, std::string data = "");
/// An extension, unless `name` is empty.
std::string fits_image(const std::string& name, const Image& pixels, const Cards& cards = {});
std::string fits_table(const std::string& name);
std::string fits_primary(const Cards& cards = {});

std::string png_chunk(const std::string& type, const std::string& data);
std::string jpeg_segment(int marker, const std::string& data);
std::string xmp_packet(const std::string& attributes, const std::string& elements = "");

}  // namespace glconv::test
