#pragma once

#include "cli/arguments.hpp"
#include "glconv/io.hpp"
#include "glconv/length.hpp"

namespace glconv::cli {

/// --page, which takes a number or a name.
void define_page(const Arguments& arguments, ReadOptions& options);
/// The number of the first page that the options choose in this file, if they choose any.
std::optional<int> page_number(const std::filesystem::path& file, const ReadOptions& options);
/// --axes, for arrays and stacks that do not name theirs.
void define_axes(const Arguments& arguments, ReadOptions& options);
/// --pixel-size, for files that do not state theirs.
void define_pixel_size(const Arguments& arguments, PixelSize& size,
                       std::string_view otherwise = "the file's");
/// --raw, for video with no header.
void define_raw(const Arguments& arguments, ReadOptions& options);

}  // namespace glconv::cli
