#pragma once

#include <array>
#include <map>

#include "io/codec.hpp"
#include "io/xml.hpp"

// OME-XML. Readers trust it over the TIFF tags, and open the files that it names.
namespace glconv::io::tiff::ome {

bool is_description(std::string_view text);

/// A plane's indices, or their counts, in the order of Axis::Kind: Z, channel and time.
using Position = std::array<std::int64_t, 3>;
constexpr std::array<char, 3> axis_letters = {'Z', 'C', 'T'};

/// One of the description's images.
struct Series {
  xml::Node pixels;
  Position lengths{};
  /// The axes, from the one that changes fastest.
  std::array<std::size_t, 3> order{};
  /// How many of its channels share a page.
  std::int64_t samples = 1;
  /// Those in this file, by the number of their directory.
  std::map<std::int64_t, Position> planes = {};
  /// The UUID elements that name this file, and other files.
  std::vector<xml::Node> own_files = {};
  std::vector<xml::Node> other_files = {};
};

/// Which directory of a file holds which plane.
struct Description {
  /// `samples` is that of the file's first page. There are no series if the text is not well-formed.
  Description(std::string_view text, const std::filesystem::path& file, std::int64_t directories,
              int samples);

  pugi::xml_document document;
  std::vector<Series> series;
};

Meaning meaning_of(const Series& series, const Position& position);

/// For a file of these pages, in this order. Empty if it cannot be made true of them.
std::string updated_description(std::string_view text, std::span<const Page> pages, std::endian order,
                                const Sink& sink);

}  // namespace glconv::io::tiff::ome
