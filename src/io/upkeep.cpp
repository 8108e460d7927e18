#include "io/upkeep.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "io/exif.hpp"
#include "io/fits/fits.hpp"
#include "io/opaque.hpp"
#include "io/xmp.hpp"

namespace glconv::io {
namespace {

bool holds(const FileFormat& format, Kind kind) {
  return std::ranges::count(format.holds.metadata, kind) != 0;
}

bool holds(const FileFormat& format, const Metadata::Item& item) {
  // An account of a stack speaks of TIFF's directories.
  return holds(format, item.kind == Kind::description && item.about_all_pages ? Kind::tiff_tag : item.kind);
}

void drop_what_is_not_held(Metadata& metadata, const FileFormat& format, const Sink& sink) {
  constexpr std::array titles = {"ICC profile", "EXIF data",   "XMP data",
                                 "IPTC data",   "description", "PNG text and colour chunks",
                                 "TIFF tags",   "FITS header", "OpenEXR attributes",
                                 "video header"};
  Notes lost;
  if (metadata.resolution && !format.holds.resolution) lost.emplace_back("pixel size");
  for (const Metadata::Item& item : metadata.items) {
    const std::string title = titles.at(static_cast<std::size_t>(item.kind));
    if (!holds(format, item) && std::ranges::count(lost, title) == 0) lost.push_back(title);
  }
  std::erase_if(metadata.items, [&](const Metadata::Item& item) { return !holds(format, item); });
  if (lost.empty()) return;
  sink.notes.push_back(fmt::format("{} cannot hold the input's {}", format.title, fmt::join(lost, ", ")));
  sink.losses.push_back(fmt::format("its {}", fmt::join(lost, ", ")));
}

void scale_resolution(Page& page) {
  std::optional<Metadata::Resolution>& resolution = page.metadata.resolution;
  const Calibration& calibration = page.meaning().calibration;
  // ImageJ's pixels of exactly one unit are read as having no resolution.
  if (!resolution && !calibration.pixel_unit.empty() && calibration.pixel_width == 0)
    resolution = Metadata::Resolution();
  if (!resolution) return;
  const Placement placement = placement_of(page);
  const bool is_ratio =
      resolution->unit == Metadata::Resolution::Unit::none && calibration.pixel_unit.empty();
  // A ratio's numbers stay as large as they were, since some formats round them.
  const double common = is_ratio ? std::min(placement.x.scale, placement.y.scale) : 1;
  resolution->x *= placement.x.scale / common;
  resolution->y *= placement.y.scale / common;
}

std::string updated(const Metadata::Item& item, const Page& page, const FileFormat& format,
                    const Sink& sink) {
  switch (item.kind) {
    case Kind::exif: return updated_exif(item.bytes, page, sink);
    case Kind::xmp: return updated_xmp(item.bytes, page, format.media_type, sink);
    case Kind::iptc: return clean_iptc(item.bytes, sink);
    default:
      // Accounts of a stack are cleaned in parts, since the stack is lost without them.
      return !item.about_all_pages && looks_encoded(item.bytes) &&
                     leaves_out_opaque("an encoded description", sink)
                 ? ""
                 : item.bytes;
  }
}

}  // namespace

void fit_metadata(Page& page, const FileFormat& format, const Sink& sink) {
  Metadata& metadata = page.metadata;
  drop_what_is_not_held(metadata, format, sink);
  if (is_resized(page)) scale_resolution(page);
  for (Metadata::Item& item : metadata.items) {
    if (item.kind > Kind::icc_profile && item.kind <= Kind::description)
      item.bytes = updated(item, page, format, sink);
  }
  std::erase_if(metadata.items, [](const Metadata::Item& item) { return item.bytes.empty(); });
}

void change_format(Page& page, Format format) {
  const Format before = std::exchange(page.format, format);
  page.has_new_channels = before.channels != format.channels || before.alpha != format.alpha;
  if (!page.has_new_channels) return;
  if (page.count == 0) page.remark(fmt::format("the frames are now {}", to_string(format)));
  page.inverted = false;
  page.planar = page.planar && format.channels > 1;
  page.rank = 0;
  if (before.color_channels() == format.color_channels()) return;
  if (page.metadata.colors != Metadata::Colors::bands) page.metadata.colors = Metadata::Colors::usual;
  if (std::erase_if(page.metadata.items, [](const auto& item) { return item.kind == Kind::icc_profile; }) !=
      0)
    page.remark("left out, since the channels changed: the ICC profile");
}

void forget_positions(Page& page) {
  Metadata& metadata = page.metadata;
  const auto may_hold_positions = [](const Metadata::Item& item) {
    if (item.kind == Kind::fits_header) return item.name == fits::cards_item;
    return item.kind != Kind::icc_profile && item.kind != Kind::iptc && item.kind != Kind::video_header;
  };
  if (std::erase_if(metadata.items, may_hold_positions) != 0)
    page.lose("its metadata, whose positions cannot follow a warp, a statistic or another image");
  if (metadata.resolution && metadata.resolution->unit != Metadata::Resolution::Unit::none)
    page.remark("left out, since it may not be true of the result: the pixel size");
  metadata.resolution.reset();
  metadata.frame.reset();
  metadata.described = page.size;
  page.is_placed = false;
}

}  // namespace glconv::io
