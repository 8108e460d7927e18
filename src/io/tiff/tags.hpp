#pragma once

#include "io/tiff/directory.hpp"

// Between a page's metadata and the tags of a TIFF directory.
namespace glconv::io::tiff {

/// Gives the page what the directory at this offset says about it. `measures` is as in Contents.
void describe(Input& input, Layout layout, std::uint64_t offset, bool measures, Page& page);

/// Keeps a tag as one of the page's items, and gives it back.
void keep(const Entry& entry, Page& page);
Entry entry_of(const Metadata::Item& item);
std::optional<Entry> kept_tag(const Page& page, int tag);

/// The tags for one of a file's pages, brought up to date: all but EXIF, and those about how pixels are
/// stored.
std::vector<Entry> tags_for(std::span<const Page> pages, std::size_t index, const Sink& sink);
/// ImageJ's own tag holds numbers in the order of the file that it came from.
std::endian order_for(const Page& first);

}  // namespace glconv::io::tiff
