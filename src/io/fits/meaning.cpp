// The standard has no roles for images, so these are the names and cards that are in wide use.
#include <algorithm>
#include <array>
#include <cmath>

#include "core/kernels/lengths.hpp"
#include "core/text.hpp"
#include "io/fits/fits.hpp"

namespace glconv::io::fits {
namespace {

struct Convention {
  Role role;
  Uncertainty uncertainty;
  /// These count as the first or last word of a name too, as in VAR_POISSON.
  std::string_view words;
  /// These are too common for that: STELLAR_SIGMA is a picture.
  std::string_view names = "";
};

constexpr Uncertainty none = Uncertainty::deviation;
constexpr std::array<Convention, 8> conventions = {{
    {Role::flags, none, "DQ FLAG FLAGS QUAL QUALITY PIXELDQ GROUPDQ",
     "CTX CON CONTEXT SEG SEGMAP SEGMENTATION"},
    {Role::mask, none, "MASK MSK BPM BADPIX", "APERTURE BITMASK"},
    {Role::uncertainty, Uncertainty::inverse_variance, "IVAR INVVAR WHT WGT",
     "WEIGHT WEIGHTS INVMSE INVERSEVARIANCE"},
    {Role::uncertainty, Uncertainty::inverse_deviation, "", "INVRMSE"},
    {Role::uncertainty, Uncertainty::variance, "VAR VARIANCE", "STAT MSE VARIANCEUNCERTAINTY"},
    {Role::uncertainty, Uncertainty::deviation, "ERR ERRS ERROR ERRORS UNC UNCERT UNCERTAINTY",
     "SIGMA STD STDEV STDDEV NOISE RMS RMSE STDDEVUNCERTAINTY"},
    {Role::lookup_table, none, "", "WCSDVARR D2IMARR ICCPROFILE AREA TIME SAMP WAVE WAVELENGTH PSF PSFIMAGE"},
    {Role::preview, none, "", "THUMBNAIL PREVIEW"},
}};

bool is_among(std::string_view list, std::string_view word) {
  return std::ranges::count(split_words(lower_case(list), " "), lower_case(word)) != 0;
}

const Convention* convention_for(const std::string& name) {
  const std::vector<std::string_view> words = split_words(name, "_.- 0123456789");
  if (words.empty()) return nullptr;
  const auto* found = std::ranges::find_if(conventions, [&](const Convention& one) {
    return is_among(one.words, words.front()) || is_among(one.words, words.back()) ||
           (words.size() == 1 && is_among(one.names, words[0]));
  });
  return found == conventions.end() ? nullptr : found;
}

/// Cards that state a role count before the name: Astropy's, ESO's and the Rubin Observatory's.
const Convention* convention_in(const Header& header) {
  if (header.text("HDUCLAS2") == "DATA") return nullptr;
  for (const std::string_view key : {"UTYPE", "HDUCLAS3", "HDUCLAS2", "EXTTYPE", "EXTNAME"}) {
    if (const Convention* found = convention_for(header.text(key))) return found;
  }
  return nullptr;
}

Axis axis_of(const Header& header, std::size_t number, std::int64_t length) {
  const std::string type = header.text(fmt::format("CTYPE{}", number));
  const std::string_view stem = std::string_view(type).substr(0, type.find('-'));
  const Axis::Kind kind = is_among("STOKES RGB COLOR COMPLEX", stem)     ? Axis::Kind::channel
                          : is_among("TIME UTC TAI TT TDB MJD JD", stem) ? Axis::Kind::time
                          : number == 3 || is_among("FREQ WAVE AWAV VELO VRAD VOPT ENER", stem)
                              ? Axis::Kind::z
                              : Axis::Kind::other;
  // Astropy writes the step of a CD matrix as PC, with a CDELT of 1.
  const std::optional<double> factor = header.number(fmt::format("PC{0}_{0}", number));
  const double step = header.number(fmt::format("CDELT{}", number)).value_or(factor ? 1 : 0);
  const double spacing = header.number(fmt::format("CD{0}_{0}", number)).value_or(step * factor.value_or(1));
  return {kind, length, 0, spacing, header.text(fmt::format("CUNIT{}", number))};
}

double pixel_length(const Header& header, int axis) {
  const auto element = [&](std::string_view matrix, int row, double otherwise) {
    return header.number(fmt::format("{}{}_{}", matrix, row, axis)).value_or(otherwise);
  };
  const double by_matrix = std::hypot(element("CD", 1, 0), element("CD", 2, 0));
  if (by_matrix != 0) return by_matrix;
  const double unit = header.has("PC1_1") ? 1 : 0;
  return std::hypot(header.number("CDELT1").value_or(unit) * element("PC", 1, axis == 1 ? 1 : 0),
                    header.number("CDELT2").value_or(unit) * element("PC", 2, axis == 2 ? 1 : 0));
}

/// Four letters for Bayer's pattern, and 36 for Fujifilm's.
Size mosaic_in(const Header& header) {
  for (const std::string_view key : {"BAYERPAT", "COLORTYP", "CFAPAT"}) {
    const std::string pattern = header.text(key);
    if (pattern.find_first_not_of("RGBCMYrgbcmy") != pattern.npos) continue;
    if (pattern.size() == 4) return {2, 2};
    if (pattern.size() == 36) return {6, 6};
  }
  return {1, 1};
}

}  // namespace

Meaning meaning_of(const Header& header, const Header& primary, std::span<const std::int64_t> lengths) {
  Meaning meaning{.name = header.text("EXTNAME"),
                  .version = static_cast<int>(std::clamp(header.number("EXTVER").value_or(1), 0.0, 1e9))};
  if (const Convention* convention = convention_in(header)) {
    meaning.role = convention->role;
    meaning.uncertainty = convention->uncertainty;
  }
  for (std::size_t i = 0; i < lengths.size(); ++i) meaning.axes.push_back(axis_of(header, i + 3, lengths[i]));
  const bool is_sky =
      header.text("CTYPE1").find("--") != std::string::npos || header.text("CTYPE1").starts_with("GLON");
  const std::string unit = is_sky && !header.has("CUNIT1") ? "deg" : header.text("CUNIT1");
  const Length height{pixel_length(header, 2),
                      header.has("CUNIT2") && !unit.empty() ? header.text("CUNIT2") : unit};
  meaning.calibration = {.unit = header.text("BUNIT"),
                         .pixel_width = pixel_length(header, 1),
                         .pixel_height = kernels::value_in(unit, height),
                         .pixel_unit = unit};
  // Models of telescopes' PSFs have no coordinates, and are often oversampled.
  if (const double scale = header.number("PIXELSCL").value_or(0); scale > 0 && unit.empty())
    meaning.calibration = {
        .unit = header.text("BUNIT"), .pixel_width = scale, .pixel_height = scale, .pixel_unit = "arcsec"};
  // Programs leave the card in when they turn a mosaic into three planes.
  if (lengths.empty() || lengths[0] != 3)
    meaning.mosaic = mosaic_in(mosaic_in(header).area() > 1 ? header : primary);
  return meaning;
}

bool is_distortion_table(const Header& header) {
  return is_among("WCSDVARR D2IMARR", header.text("EXTNAME"));
}

bool refers_to(const Header& image, const Header& unit) {
  const std::string name = unit.text("EXTNAME");
  return !name.empty() && std::ranges::any_of(image.keys(), [&](const std::string& key) {
    if (key.starts_with("CPDIS") || key.starts_with("CQDIS")) return name == "WCSDVARR";
    if (key.starts_with("D2IM") || key == "AXISCORR") return name == "D2IMARR";
    // The table of a -TAB axis.
    return key.starts_with("PS") && key.find("_0") != key.npos && image.text(key) == name;
  });
}

}  // namespace glconv::io::fits
