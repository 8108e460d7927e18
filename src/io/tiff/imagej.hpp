#pragma once

#include "io/tiff/directory.hpp"

// ImageJ's description, which is lines of key=value, and its own two tags.
namespace glconv::io::tiff::imagej {

constexpr int lengths_tag = 50838;
constexpr int extras_tag = 50839;

inline bool is_description(std::string_view text) { return text.starts_with("ImageJ="); }
std::int64_t count_images(std::string_view description);
/// Of the first of this many pages.
Meaning meaning_of(std::string_view description, bool is_unsigned, std::int64_t pages);
/// Gives the pixels their size where rows have another unit than columns. Elsewhere the resolution tells it.
void calibrate_rows(std::string_view description, Metadata::Resolution resolution, Calibration& calibration);

/// ImageJ opens RGB only with 8 or 16 bits. In other types, each colour has to be an image of a composite.
bool splits_colors(const Page& page);
/// For a file of this many pages, of which `page` is the first.
std::string updated_description(std::string_view description, const Page& page, std::int64_t pages,
                                Notes& notes);
/// Keeps the labels, tables and selections that are still true. `cut` if pages were taken out.
void update_extras(Entry& lengths, Entry& extras, const Page& page, bool cut, const Sink& sink);

}  // namespace glconv::io::tiff::imagej
