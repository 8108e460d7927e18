#pragma once

#include "io/codec.hpp"

// tifffile's record of an array's shape: a description in JSON on the first page of each series.
namespace glconv::io::tiff::shaped {

inline bool is_description(std::string_view text) {
  return text.starts_with("shape=(") || (text.starts_with('{') && text.find("\"shape\":") != text.npos);
}

struct Series {
  std::string name;
  /// Those beyond one page.
  std::vector<Axis> axes;
  std::int64_t pages = 1;
  /// Only its first page has a directory.
  bool truncated = false;
  /// All its axes, as in YXZ, if Y or X runs across the pages. Else empty.
  std::string sideways_axes = {};
};

/// For pages of this many values. Nothing if the description does not fit them.
std::optional<Series> series_of(std::string_view description, std::int64_t page_values);

/// For a series of this many pages, of which `page` is the first. Empty if it cannot be made true. With no
/// description, it makes one from the page's axes.
std::string updated_description(std::string_view description, const Page& page, std::int64_t pages,
                                const Sink& sink);

}  // namespace glconv::io::tiff::shaped
