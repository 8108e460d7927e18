// Makes a FITS header true of a result.
#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "io/fits/fits.hpp"

namespace glconv::io::fits {
namespace {

void add_to(Header& header, std::string_view key, double amount) {
  if (amount != 0) header.set_real(key, header.number(key).value_or(0) + amount);
}

/// In each of the coordinate systems, which a last letter tells apart. A missing reference pixel is 0.
void move_reference_pixels(Header& header, std::size_t axis, double by) {
  for (const char letter : std::string_view(" ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
    const auto key = [&](std::string_view stem) {
      return std::string(trim(fmt::format("{}{}{}", stem, axis, letter)));
    };
    if (header.has(key("CRPIX")) || header.has(key("CRVAL")) || header.has(key("CTYPE")))
      add_to(header, key("CRPIX"), by);
  }
  // IRAF's physical coordinates.
  if (header.has(fmt::format("LTV{}", axis)) || header.has(fmt::format("LTM{0}_{0}", axis)))
    add_to(header, fmt::format("LTV{}", axis), by);
}

/// Cards that count whole pixels, with what each gains for a pixel of growth and of shift.
struct Count {
  std::array<std::string_view, 2> keys;
  int per_growth;
  int per_shift;
};
constexpr std::array<Count, 7> counts = {{{{"CNPIX1", "CNPIX2"}, 0, -1},
                                          {{"SUBSTRT1", "SUBSTRT2"}, 0, -1},
                                          {{"XORGSUBF", "YORGSUBF"}, 0, -1},
                                          {{"SUBSIZE1", "SUBSIZE2"}, 1, 0},
                                          {{"SIZAXIS1", "SIZAXIS2"}, 1, 0},
                                          {{"IMAGEW", "IMAGEH"}, 1, 0},
                                          {{"XREF_SCI", "YREF_SCI"}, 0, 1}}};

/// The numbers of "[x1:x2,y1:y2]".
std::optional<std::array<int, 4>> section_in(std::string_view text) {
  const auto fields = split_fields(trim(text, "[]"), ":,");
  if (!text.starts_with('[') || fields.size() != 4 || std::ranges::count(text, ':') != 2) return std::nullopt;
  std::array<int, 4> ends{};
  for (std::size_t i = 0; i < 4; ++i) {
    const std::optional<int> end = parse_number<int>(fields[i]);
    if (!end || *end < -(1 << 30) || *end > 1 << 30) return std::nullopt;
    ends.at(i) = *end;
  }
  return ends;
}

/// False if none of it is left.
bool move_section(std::array<int, 4>& ends, const Page& page) {
  const Size growth = growth_of(page);
  for (const std::size_t at : {0, 2}) {
    const int length = at == 0 ? page.size.width : page.size.height;
    for (const std::size_t end : {at, at + 1})
      ends.at(end) += shift_of(at == 0 ? growth.width : growth.height);
    if (std::max(ends.at(at), ends.at(at + 1)) < 1 || std::min(ends.at(at), ends.at(at + 1)) > length)
      return false;
    for (const std::size_t end : {at, at + 1}) ends.at(end) = std::clamp(ends.at(end), 1, length);
  }
  return true;
}

bool starts_with_any(std::string_view key, std::string_view starts) {
  return std::ranges::any_of(split_words(starts, " "),
                             [&](std::string_view start) { return key.starts_with(start); });
}

void move_sections(Header& header, const Page& page, Notes& stale) {
  for (const std::string& key : header.keys()) {
    std::optional<std::array<int, 4>> ends = section_in(header.text(key));
    if (!ends || key.find("SIZE") != key.npos) continue;
    // The others count the detector's pixels, and pair with the section that was there before.
    if (starts_with_any(key, "DATASEC TRIMSEC BIASSEC DSEC TSEC BSEC") && move_section(*ends, page)) {
      header.set_text(key, fmt::format("[{}:{},{}:{}]", (*ends)[0], (*ends)[1], (*ends)[2], (*ends)[3]));
    } else if (header.erase(key)) {
      stale.push_back(key);
    }
  }
}

void move(Header& header, const Page& page, Notes& stale) {
  const Size growth = growth_of(page);
  for (const std::size_t axis : {0, 1}) {
    const int by = axis == 0 ? growth.width : growth.height;
    if (by == 0) continue;
    move_reference_pixels(header, axis + 1, by / 2.0);
    for (const Count& count : counts) {
      if (const std::optional<double> value = header.number(count.keys.at(axis)))
        header.set(count.keys.at(axis),
                   fmt::format("{}", *value + count.per_growth * by + count.per_shift * shift_of(by)));
    }
  }
  move_sections(header, page, stale);
}

}  // namespace

void describe_plane(Header& header, std::span<const Axis> axes) {
  for (std::size_t i = 0; i < axes.size(); ++i)
    move_reference_pixels(header, i + 3, -static_cast<double>(axes[i].index));
}

void update(Header& header, const Page& page, Notes& notes) {
  Notes stale;
  if (growth_of(page) != Size{}) move(header, page, stale);
  if (page.values != Values::unchanged || has_moved(page) ||
      std::ranges::count(page.metadata.losses, other_pages) != 0) {
    constexpr std::string_view statistics =
        "DATAMIN DATAMAX DATAMEAN DATAMED DATARMS DATASKEW DATAKURT DATAP0 DATAP1 DATAP2 DATAP7 DATAP9 "
        "GOODMIN GOODMAX "
        "GOODMEAN NGOODPIX SNRMIN SNRMAX SNRMEAN IRAF-MIN IRAF-MAX";
    for (const std::string& key : header.keys()) {
      if (starts_with_any(key, statistics) && header.erase(key)) stale.push_back(key);
    }
  }
  if (page.metadata.gain != 1) {
    // The levels of black, white and saturation, and of an offset that was added.
    for (const char* key : {"CBLACK", "CWHITE", "SATURATE", "PEDESTAL"}) {
      if (header.erase(key)) stale.emplace_back(key);
    }
  }
  if (!stale.empty())
    notes.push_back(
        fmt::format("left out, since they are not true of the result: {}", fmt::join(stale, ", ")));
}

void move_distortion_table(Header& header, Size growth) {
  add_to(header, "CRVAL1", growth.width / 2.0);
  if (header.number("NAXIS") != 1) add_to(header, "CRVAL2", growth.height / 2.0);
}

}  // namespace glconv::io::fits
