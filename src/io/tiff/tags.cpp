#include "io/tiff/tags.hpp"

#include <tiff.h>

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "io/exif.hpp"
#include "io/tiff/contents.hpp"
#include "io/tiff/geo.hpp"
#include "io/tiff/imagej.hpp"
#include "io/tiff/ome.hpp"
#include "io/tiff/shaped.hpp"

namespace glconv::io::tiff {
namespace {

constexpr int photoshop_layers_tag = 37724;

/// Tags about how the pixels are stored, which a new file has its own of.
bool is_storage(int tag) {
  constexpr std::array others = {TIFFTAG_STRIPOFFSETS,    TIFFTAG_SAMPLESPERPIXEL, TIFFTAG_ROWSPERSTRIP,
                                 TIFFTAG_STRIPBYTECOUNTS, TIFFTAG_MINSAMPLEVALUE,  TIFFTAG_MAXSAMPLEVALUE,
                                 TIFFTAG_PLANARCONFIG,    TIFFTAG_GROUP3OPTIONS,   TIFFTAG_GROUP4OPTIONS,
                                 TIFFTAG_PREDICTOR,       TIFFTAG_INKSET,          TIFFTAG_JPEGTABLES};
  const auto within = [&](int first, int last) { return tag >= first && tag <= last; };
  return within(TIFFTAG_SUBFILETYPE, TIFFTAG_FILLORDER) ||
         within(TIFFTAG_TILEWIDTH, TIFFTAG_CONSECUTIVEBADFAXLINES) ||
         within(TIFFTAG_EXTRASAMPLES, TIFFTAG_SMAXSAMPLEVALUE) ||
         within(TIFFTAG_JPEGPROC, TIFFTAG_REFERENCEBLACKWHITE) || std::ranges::count(others, tag) != 0;
}

/// Any other tag may hold offsets into its file, and so cannot be copied.
bool is_movable(const Entry& entry) {
  constexpr std::array known = {TIFFTAG_XPOSITION,        TIFFTAG_YPOSITION,  TIFFTAG_PAGENUMBER,
                                TIFFTAG_TRANSFERFUNCTION, TIFFTAG_WHITEPOINT, TIFFTAG_PRIMARYCHROMATICITIES,
                                imagej::lengths_tag,      imagej::extras_tag};
  return entry.type == Type::text || entry.type == Type::f64 || ExifTags::is_main(entry.tag) ||
         geo::is_tag(entry.tag) || std::ranges::count(known, entry.tag) != 0;
}

bool is_account(std::string_view text) {
  return ome::is_description(text) || imagej::is_description(text) || shaped::is_description(text) ||
         is_slide_description(text);
}

/// Programs for measurements and maps ignore the orientation, and their coordinates count stored pixels.
void take_orientation(const Entry& entry, bool as_stored, Page& page) {
  if (entry.number() < 2 || entry.number() > 8) return;
  if (as_stored) return keep(entry, page);
  page.orientation = static_cast<int>(entry.number());
}

void take_no_data(const Entry& entry, const Directory& directory, Page& page) {
  if (directory.find(TIFFTAG_COLORMAP) != nullptr && page.format.channels > 1)
    return page.remark("left out, since the palette became RGB: GDAL's no-data index");
  keep(entry, page);
}

/// False for a tag that is left behind.
bool describe_by(const Entry& entry, const Directory& directory, bool has_exif, bool measures, Page& page) {
  switch (entry.tag) {
    case TIFFTAG_IMAGEDESCRIPTION:
      page.metadata.add(Kind::description, entry.text(), "", is_account(entry.text()));
      break;
    case TIFFTAG_ICCPROFILE: page.metadata.add(Kind::icc_profile, entry.values); break;
    case TIFFTAG_RICHTIFFIPTC: page.metadata.add(Kind::iptc, entry.values); break;
    case TIFFTAG_XMLPACKET: page.metadata.add(Kind::xmp, entry.text()); break;
    case TIFFTAG_ORIENTATION: take_orientation(entry, measures || geo::has_position(directory), page); break;
    case geo::no_data_tag: take_no_data(entry, directory, page); break;
    case photoshop_layers_tag: page.lose("Photoshop's layers"); break;
    case TIFFTAG_COLORMAP:
      // With one channel, the values are indices or measurements that are shown through it.
      if (page.format.channels == 1) keep(entry, page);
      break;
    case TIFFTAG_SUBIFD:
    case TIFFTAG_XRESOLUTION:
    case TIFFTAG_YRESOLUTION:
    case TIFFTAG_RESOLUTIONUNIT:
    case TIFFTAG_EXIFIFD:
    case TIFFTAG_GPSIFD: break;
    default:
      if (is_movable(entry) && !(has_exif && ExifTags::is_main(entry.tag))) keep(entry, page);
      return is_movable(entry);
  }
  return true;
}

}  // namespace

void describe(Input& input, Layout layout, std::uint64_t offset, bool measures, Page& page) {
  const Directory directory = read_directory(input, layout, offset, [](int tag) { return !is_storage(tag); });
  page.metadata.resolution = resolution_of(directory);
  geo::calibrate(directory, page.meaning().calibration);
  bool has_exif = false;
  try {
    const ExifTags exif = ExifTags::read(input, layout, directory);
    has_exif = !exif.photo.empty() || !exif.gps.empty();
    if (has_exif) page.metadata.add(Kind::exif, exif.block(layout.order));
  } catch (const Error&) {
    page.remark("the EXIF data is damaged, and was left out");
  }
  std::vector<int> left;
  for (const Entry& entry : directory.entries) {
    if (!describe_by(entry, directory, has_exif, measures, page)) left.push_back(entry.tag);
  }
  if (left.empty()) return;
  page.remark(
      fmt::format("TIFF tags that cannot be moved to a new file were left out: {}", fmt::join(left, ", ")));
}

void keep(const Entry& entry, Page& page) {
  const bool about_all = entry.tag == imagej::extras_tag || entry.tag == imagej::lengths_tag;
  page.metadata.add(Kind::tiff_tag, entry.values,
                    fmt::format("{} {}", entry.tag, static_cast<int>(entry.type)), about_all);
}

Entry entry_of(const Metadata::Item& item) {
  const auto words = split_words(item.name, " ");
  const auto number = [&](std::size_t i) {
    return i < words.size() ? parse_number<int>(words[i]).value_or(0) : 0;
  };
  return {number(0), static_cast<Type>(number(1)), item.bytes};
}

std::optional<Entry> kept_tag(const Page& page, int tag) {
  const std::string start = fmt::format("{} ", tag);
  for (const Metadata::Item& item : page.metadata.items) {
    if (item.kind == Kind::tiff_tag && item.name.starts_with(start)) return entry_of(item);
  }
  return std::nullopt;
}

}  // namespace glconv::io::tiff
