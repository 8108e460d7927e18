// Makes a FITS header true of a result.
#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "io/fits/fits.hpp"

namespace glconv::io::fits {
namespace {

void add_to(Header& header, std::string_view key, double amount) {
  if (amount != 0) header.set_real(key, header.number(key).value_or(0) + amount);
}

/// Each coordinate system has its own last letter, and the first has none.
constexpr std::string_view system_letters = " ABCDEFGHIJKLMNOPQRSTUVWXYZ";

std::string key_in(char system, std::string_view stem) {
  return std::string(trim(fmt::format("{}{}", stem, system)));
}

bool has_axis(const Header& header, char system, std::size_t axis) {
  return std::ranges::any_of(std::array{"CRPIX", "CRVAL", "CTYPE", "CDELT"}, [&](const char* stem) {
    return header.has(key_in(system, fmt::format("{}{}", stem, axis)));
  });
}

/// A missing reference pixel is 0.
void move_reference_pixels(Header& header, std::size_t axis, Placement::Line line) {
  // The first pixel's centre is at 1.
  line = line.counted_from(-0.5);
  const auto move = [&](const std::string& key) {
    const double before = header.number(key).value_or(0);
    if (line(before) != before) header.set_real(key, line(before));
  };
  for (const char system : system_letters) {
    if (has_axis(header, system, axis)) move(key_in(system, fmt::format("CRPIX{}", axis)));
  }
  // IRAF's physical coordinates.
  if (header.has(fmt::format("LTV{}", axis)) || header.has(fmt::format("LTM{0}_{0}", axis)))
    move(fmt::format("LTV{}", axis));
}

void multiply(Header& header, std::string_view key, double factor, std::optional<double> otherwise = {}) {
  const std::optional<double> value = header.has(key) ? header.number(key) : otherwise;
  if (value && factor != 1) header.set_real(key, *value * factor);
}

/// Every system's step from pixel to pixel, in each of its spellings.
void scale_steps(Header& header, std::array<double, 2> scales) {
  constexpr std::size_t most_axes = 9;
  const auto scale = [&](std::size_t axis) { return axis <= 2 ? scales.at(axis - 1) : 1; };
  for (const char system : system_letters) {
    if (!has_axis(header, system, 1) && !has_axis(header, system, 2)) continue;
    const bool has_matrix =
        std::ranges::any_of(std::array{"CD1_1", "CD1_2", "CD001001"},
                            [&](const char* key) { return header.has(key_in(system, key)); });
    for (std::size_t i = 1; i <= most_axes; ++i) {
      multiply(header, key_in(system, fmt::format("CDELT{}", i)), 1 / scale(i),
               has_matrix || !has_axis(header, system, i) ? std::nullopt : std::optional(1.0));
      for (std::size_t j = 1; j <= most_axes; ++j) {
        for (const std::string& place : {fmt::format("{}_{}", i, j), fmt::format("00{}00{}", i, j)}) {
          multiply(header, key_in(system, "CD" + place), 1 / scale(j));
          multiply(header, key_in(system, "PC" + place), scale(i) / scale(j));
        }
      }
    }
  }
  for (const std::size_t i : {1, 2}) {
    const bool has_offset = header.has(fmt::format("LTV{}", i));
    for (const std::size_t j : {1, 2})
      multiply(header, fmt::format("LTM{}_{}", i, j), scale(i),
               i == j && has_offset ? std::optional(1.0) : std::nullopt);
  }
}

/// SIP's polynomials turn offsets in pixels into offsets in pixels.
void scale_polynomials(Header& header, std::array<double, 2> scales) {
  for (const std::string& key : header.keys()) {
    const auto words = split_fields(key, "_");
    if (words.size() != 3 || (words[0] != "A" && words[0] != "B" && words[0] != "AP" && words[0] != "BP"))
      continue;
    const std::optional<int> across = parse_number<int>(words[1]);
    const std::optional<int> down = parse_number<int>(words[2]);
    if (across && down)
      multiply(header, key,
               scales.at(key[0] - 'A') / std::pow(scales[0], *across) / std::pow(scales[1], *down));
  }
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
  const Placement placement = placement_of(page);
  for (const std::size_t at : {0, 2}) {
    const int length = at == 0 ? page.size.width : page.size.height;
    for (const std::size_t end : {at, at + 1}) ends.at(end) += shift_of(at == 0 ? placement.x : placement.y);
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
    if (starts_with_any(key, "DATASEC TRIMSEC BIASSEC DSEC TSEC BSEC") && !is_resized(page) &&
        move_section(*ends, page)) {
      header.set_text(key, fmt::format("[{}:{},{}:{}]", (*ends)[0], (*ends)[1], (*ends)[2], (*ends)[3]));
    } else if (header.erase(key)) {
      stale.push_back(key);
    }
  }
}

/// Cards in the detector's pixels: their size and binning, plate solutions, tabulated distortions, and the
/// zero points of fluxes that are summed over pixels.
void erase_detector_cards(Header& header, Notes& stale) {
  constexpr std::string_view starts =
      "XPIXSZ YPIXSZ XPIXELSZ YPIXELSZ PIXSIZE PIXSCAL PIXELSCL PIXAR_ SECPIX PLTSCALE IDCSCALE XBINNING "
      "YBINNING "
      "CCDSUM BINAXIS AMDX AMDY PPO PLTRA PLTDEC CPDIS CQDIS CPERR DP1 DP2 DQ1 DQ2 D2IM AXISCORR A_DMAX "
      "B_DMAX OCX "
      "OCY FWHM MAGZP MAGZERO PHOTFLAM PHOTFNU";
  const auto counts_pixels = [](std::string_view key) {
    return std::ranges::any_of(counts,
                               [&](const Count& count) { return std::ranges::count(count.keys, key) > 0; });
  };
  for (const std::string& key : header.keys()) {
    if ((starts_with_any(key, starts) || counts_pixels(key)) && header.erase(key)) stale.push_back(key);
  }
}

void move(Header& header, const Page& page, Notes& stale) {
  const Placement placement = placement_of(page);
  if (placement.resizes()) erase_detector_cards(header, stale);
  for (const std::size_t axis : {0, 1}) {
    const Placement::Line line = axis == 0 ? placement.x : placement.y;
    const int growth = axis == 0 ? growth_of(page).width : growth_of(page).height;
    if (line == Placement::Line() && growth == 0) continue;
    move_reference_pixels(header, axis + 1, line);
    for (const Count& count : counts) {
      if (const std::optional<double> value = header.number(count.keys.at(axis)))
        header.set(count.keys.at(axis),
                   fmt::format("{}", *value + count.per_growth * growth + count.per_shift * shift_of(line)));
    }
  }
  if (placement.resizes()) {
    scale_steps(header, {placement.x.scale, placement.y.scale});
    scale_polynomials(header, {placement.x.scale, placement.y.scale});
  }
  move_sections(header, page, stale);
}

}  // namespace

void describe_plane(Header& header, std::span<const Axis> axes) {
  for (std::size_t i = 0; i < axes.size(); ++i)
    move_reference_pixels(header, i + 3, {1, -static_cast<double>(axes[i].index)});
}

void update(Header& header, const Page& page, Notes& notes) {
  Notes stale;
  if (growth_of(page) != Size{} || placement_of(page) != Placement()) move(header, page, stale);
  if (const int added = page.added_planes.value_or(0); added != 0) {
    const std::vector<Axis>& axes = page.meaning().axes;
    const auto z = std::ranges::find_if(
        axes, [&](const Axis& axis) { return axis.kind == Axis::Kind::z && axis.length - added > 1; });
    move_reference_pixels(header, z - axes.begin() + 3, {1, added / 2.0});
  }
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
  if (!page.metadata.gain) {
    for (const char* key : {"BUNIT", "GAIN", "EGAIN", "MAGZP", "MAGZERO", "PHOTFLAM", "PHOTFNU"}) {
      if (header.erase(key)) stale.emplace_back(key);
    }
  }
  if (!stale.empty())
    notes.push_back(
        fmt::format("left out, since they are not true of the result: {}", fmt::join(stale, ", ")));
}

void move_distortion_table(Header& header, const Placement& placement) {
  // A resized image no longer refers to it.
  if (placement.resizes()) return;
  add_to(header, "CRVAL1", placement.x.shift);
  if (header.number("NAXIS") != 1) add_to(header, "CRVAL2", placement.y.shift);
}

}  // namespace glconv::io::fits
