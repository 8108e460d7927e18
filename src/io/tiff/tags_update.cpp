// Makes a page's tags true of the file that is written.
#include <tiff.h>

#include <algorithm>

#include "io/opaque.hpp"
#include "io/tiff/contents.hpp"
#include "io/tiff/geo.hpp"
#include "io/tiff/imagej.hpp"
#include "io/tiff/ome.hpp"
#include "io/tiff/shaped.hpp"
#include "io/tiff/tags.hpp"

namespace glconv::io::tiff {
namespace {

/// Its first field, after the library's name, gives the sizes of the scan and its tiles, and their
/// compression.
std::string updated_aperio(std::string_view text, const Page& page, Notes& notes) {
  std::string updated =
      fmt::format("{}\n{}", text.substr(0, text.find_first_of("\r\n|")), to_string(page.size));
  for (std::size_t at = text.find('|'); at != text.npos; at = text.find('|', at + 1)) {
    const std::string_view field = text.substr(at, text.find('|', at + 1) - at);
    const bool is_place = field.starts_with("|Left ") || field.starts_with("|Top ");
    if ((field.starts_with("|MPP ") || field.starts_with("|AppMag ")) && is_resized(page)) {
      notes.emplace_back(
          "left out, since the picture was resized: the scanner's pixel size and magnification");
      continue;
    }
    if (!field.starts_with("|Filename") && !(is_place && has_moved(page))) updated += field;
  }
  return updated;
}

std::int64_t count_series(std::span<const Page> pages) {
  std::int64_t count = 0;
  for (const Page& page : pages) {
    if (!page.numbered) continue;
    if (page.meaning().series != pages[0].meaning().series || (count > 0 && page.size != pages[0].size))
      break;
    ++count;
  }
  return count;
}

/// Empty if it has to go.
std::string updated_description(const std::string& text, std::span<const Page> pages, std::size_t index,
                                const Sink& sink) {
  const Page& page = pages[index];
  // Readers look for these two only on the first page.
  if (ome::is_description(text))
    return index > 0 ? "" : ome::updated_description(text, pages, order_for(page), sink);
  if (imagej::is_description(text))
    return index > 0 ? "" : imagej::updated_description(text, page, std::ssize(pages), sink.notes);
  if (shaped::is_description(text))
    return shaped::updated_description(text, page, count_series(pages.subspan(index)), sink);
  if (text.starts_with("Aperio")) return updated_aperio(text, page, sink.notes);
  const bool is_metamorph = text.starts_with("<MetaData>");
  if (!is_slide_description(text) &&
      !(is_metamorph && (has_moved(page) || page.has_new_channels || has_new_type(page))))
    return text;
  sink.notes.emplace_back("left out, since it is not true of the result: the instrument's description");
  return "";
}

/// Whether the file's pages are one series with axes that nothing else will record.
bool needs_account(std::span<const Page> pages) {
  const auto is_account = [](const Metadata::Item& item) {
    return item.kind == Kind::description && item.about_all_pages;
  };
  const auto is_named = [](const Axis& axis) { return axis.kind != Axis::Kind::other; };
  const std::vector<Axis>& axes = pages[0].meaning().axes;
  return pages.size() > 1 && (axes.size() > 1 || std::ranges::any_of(axes, is_named)) &&
         count_series(pages) == std::ssize(pages) &&
         std::ranges::none_of(pages[0].metadata.items, is_account);
}

void move_position(Entry& entry, double shift, double resolution) {
  const double position = entry.real() - shift / resolution;
  if (shift != 0) entry = Entry::fraction(entry.tag, std::max(position, 0.0));
  if (position < 0) entry.values.clear();
}

bool names_input(const Entry& entry, const Page& page, const Sink& sink) {
  const std::filesystem::path name = page.metadata.source.filename();
  return entry.type == Type::text && name.has_extension() && name != sink.output.path().filename() &&
         entry.values.find(name.string()) != std::string::npos;
}

/// Clears the values of a tag that has to go.
void update_tag(Entry& entry, const Page& page, bool cut, const Sink& sink) {
  const auto leave_out = [&](std::string_view what) {
    sink.notes.push_back(fmt::format("left out, since it may not be true of the result: {}", what));
    entry.values.clear();
  };
  const Metadata::Resolution resolution = page.metadata.resolution.value_or(Metadata::Resolution());
  constexpr int first_private = 32768;
  if (entry.tag == TIFFTAG_XPOSITION || entry.tag == TIFFTAG_YPOSITION) {
    const bool is_x = entry.tag == TIFFTAG_XPOSITION;
    move_position(entry, (is_x ? placement_of(page).x : placement_of(page).y).shift,
                  is_x ? resolution.x : resolution.y);
    if (entry.values.empty() || page.metadata.turned != 1) leave_out("the position on the page");
  } else if (entry.tag == TIFFTAG_COLORMAP) {
    // ImageJ shows 16 bits through a table of 256 colours.
    const int bits = page.storage.bits != 0 ? page.storage.bits : 8;
    const bool fits = entry.count() == std::size_t{3} << bits ||
                      (page.format.type == PixelType::u16 && entry.count() == 3 << 16);
    if (page.format.type > PixelType::u16 || page.format.channels != 1 || page.has_new_channels || !fits)
      leave_out("the colour table");
  } else if (entry.tag == TIFFTAG_TRANSFERFUNCTION) {
    if (has_new_type(page) || page.has_new_channels) leave_out("the transfer function");
  } else if (entry.tag == TIFFTAG_PHOTOMETRIC ||
             (entry.tag == TIFFTAG_PAGENUMBER && (cut || page.added_planes))) {
    entry.values.clear();
  } else if (geo::is_tag(entry.tag) || (entry.type != Type::text && entry.type != Type::f64)) {
    return;
  } else if (entry.type == Type::text ? looks_encoded(entry.text()) : entry.count() > 256) {
    if (leaves_out_opaque(fmt::format("TIFF tag {}", entry.tag), sink)) entry.values.clear();
  } else if (entry.tag == TIFFTAG_DOCUMENTNAME && names_input(entry, page, sink)) {
    entry = Entry::text(entry.tag, sink.output.path().filename().string());
  } else if (entry.tag >= first_private && entry.tag != TIFFTAG_COPYRIGHT &&
             (has_moved(page) || has_new_type(page) || page.has_new_channels ||
              names_input(entry, page, sink))) {
    // Instruments record sizes, positions, depths and file names there, each in its own way.
    leave_out(fmt::format("the private TIFF tag {}", entry.tag));
  }
}

}  // namespace

std::vector<Entry> tags_for(std::span<const Page> pages, std::size_t index, const Sink& sink) {
  const Page& page = pages[index];
  const Metadata::Resolution resolution = page.metadata.resolution.value_or(Metadata::Resolution());
  const bool cut = std::ranges::count(page.metadata.losses, other_pages) != 0;
  std::vector<Entry> entries = {
      Entry::fraction(TIFFTAG_XRESOLUTION, resolution.x), Entry::fraction(TIFFTAG_YRESOLUTION, resolution.y),
      Entry::numbers(TIFFTAG_RESOLUTIONUNIT, Type::u16, {static_cast<std::uint64_t>(resolution.unit) + 1})};
  const auto describe = [&](const std::string& text) {
    if (!text.empty()) entries.push_back(Entry::text(TIFFTAG_IMAGEDESCRIPTION, text));
  };
  for (const Metadata::Item& item : page.metadata.items) {
    const std::string& bytes = item.bytes;
    if (item.kind == Kind::icc_profile) entries.push_back({TIFFTAG_ICCPROFILE, Type::undefined, bytes});
    if (item.kind == Kind::xmp) entries.push_back({TIFFTAG_XMLPACKET, Type::byte, bytes});
    if (item.kind == Kind::iptc) entries.push_back({TIFFTAG_RICHTIFFIPTC, Type::undefined, bytes});
    if (item.kind == Kind::tiff_tag) update_tag(entries.emplace_back(entry_of(item)), page, cut, sink);
    if (item.kind == Kind::description) describe(updated_description(bytes, pages, index, sink));
  }
  if (index == 0 && needs_account(pages))
    describe(shaped::updated_description("", page, std::ssize(pages), sink));
  geo::update(entries, page, sink);
  const auto lengths = std::ranges::find(entries, imagej::lengths_tag, &Entry::tag);
  const auto extras = std::ranges::find(entries, imagej::extras_tag, &Entry::tag);
  if (extras != entries.end()) {
    Entry none;
    imagej::update_extras(lengths == entries.end() ? none : *lengths, *extras, page, cut, sink);
  }
  std::erase_if(entries, [](const Entry& entry) { return entry.values.empty(); });
  return entries;
}

std::endian order_for(const Page& first) {
  const std::optional<Entry> extras = kept_tag(first, imagej::extras_tag);
  return extras && extras->values.starts_with("IJIJ") ? std::endian::big : std::endian::little;
}

}  // namespace glconv::io::tiff
