#include "core/kernels/lengths.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/fail.hpp"
#include "core/kernels/weights.hpp"
#include "core/text.hpp"

namespace glconv {
namespace kernels {
namespace {

struct Unit {
  /// In lower case. A word may also have a plural, and "metre" may be "meter".
  std::string_view spellings;
  /// In nanometres or milliarcseconds, so that most ratios are exact.
  double size = 0;
  bool is_angle = false;
};

constexpr double inch = 25.4e6;
constexpr double degree = 3.6e6;
// ImageJ escapes the micro sign, or writes it in Latin-1.
constexpr std::array<Unit, 16> units = {
    {{"pm picometre", 1e-3},
     {"\u00c5 \u212b \\u00c5 \xc5 angstrom", 0.1},
     {"nm nanometre", 1},
     {"um \u00b5m \u03bcm \\u00b5m \\u03bcm \xb5m micron micrometre", 1e3},
     {"mm millimetre", 1e6},
     {"cm centimetre", 1e7},
     {"m metre", 1e9},
     {"km kilometre", 1e12},
     {"in inch inches", inch},
     {"ft foot feet", 12 * inch},
     {"uas microarcsec microarcsecond", 1e-3, true},
     {"mas milliarcsec milliarcsecond", 1, true},
     {"arcsec arcsecond", 1e3, true},
     {"arcmin arcminute", 6e4, true},
     {"deg degree \u00b0", degree, true},
     {"rad radian", degree * 180 / std::numbers::pi, true}}};

std::string in_plain_spelling(std::string_view unit) {
  std::string name(trim(unit));
  for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  if (name.size() > 4 && name.ends_with('s') && name != "inches") name.pop_back();
  if (name.ends_with("meter")) name.replace(name.size() - 2, 2, "re");
  return name;
}

const Unit* find_unit(std::string_view unit) {
  // OME has megametres and petametres.
  if (unit == "Mm" || unit == "Pm") return nullptr;
  const std::string name = in_plain_spelling(unit);
  const auto* found = std::ranges::find_if(
      units, [&](const Unit& one) { return std::ranges::count(split_words(one.spellings, " "), name) > 0; });
  return found == units.end() ? nullptr : found;
}

bool means_pixels(std::string_view unit) {
  const std::string name = in_plain_spelling(unit);
  return name.empty() || name == "px" || name == "pix" || name == "pixel";
}

}  // namespace

const Length& along(const PixelSize& size, Along axis) {
  return axis == Along::x ? size.x : axis == Along::y ? size.y : size.z;
}

std::optional<Length> length_in(std::string_view text) {
  const std::size_t end = text.find_last_of("0123456789.%") + 1;
  const std::optional<double> value = parse_weight(trim(text.substr(0, end)));
  const std::string_view unit = trim(text.substr(end));
  if (!value || !std::isfinite(*value)) return std::nullopt;
  if (means_pixels(unit)) return Length{*value};
  return find_unit(unit) != nullptr ? std::optional(Length{*value, std::string(unit)}) : std::nullopt;
}

std::vector<std::string_view> sides_in(std::string_view size) {
  std::vector<std::string_view> sides;
  std::size_t start = 0;
  for (std::size_t i = 1; i < size.size(); ++i) {
    // The x of "px" and "pixel" is no cross.
    if (!has_any(size.substr(i, 1), "xX") || has_any(size.substr(i - 1, 1), "pi")) continue;
    sides.push_back(size.substr(start, i - start));
    start = i + 1;
  }
  sides.push_back(size.substr(start));
  return sides;
}

bool is_physical(const Length& length) {
  return length.value > 0 && std::isfinite(length.value) && find_unit(length.unit) != nullptr;
}

double value_in(std::string_view unit, const Length& length) {
  const Unit* from = find_unit(length.unit);
  const Unit* to = find_unit(unit);
  if (from == nullptr || to == nullptr) return unit == length.unit ? length.value : 0;
  if (from->is_angle != to->is_angle) return 0;
  return from == to ? length.value : length.value * from->size / to->size;
}

double in_pixels(std::string_view what, const Length& length, const PixelSize& size, Along axis) {
  if (means_pixels(length.unit)) return length.value;
  const Unit* own = find_unit(length.unit);
  if (own == nullptr) fail<InvalidArgument>("{} has the unknown unit {}", what, excerpt(length.unit));
  const Length& pixel = along(size, axis);
  const char name = "xyz"[static_cast<int>(axis)];
  if (!is_physical(pixel)) {
    const bool is_strange = pixel.value > 0 && !means_pixels(pixel.unit) && find_unit(pixel.unit) == nullptr;
    fail<InvalidArgument>("{}={} needs the image's pixel size along {}, which {}", what, to_string(length),
                          name, is_strange ? "has the unknown unit " + excerpt(pixel.unit) : "is not known");
  }
  const Unit& other = *find_unit(pixel.unit);
  if (own->is_angle != other.is_angle) {
    const auto kind = [](const Unit& unit) { return unit.is_angle ? "an angle" : "a distance"; };
    fail<InvalidArgument>("{}={} is {}, but the image's pixel size along {}, {}, is {}", what,
                          to_string(length), kind(*own), name, to_string(pixel), kind(other));
  }
  // Files hold their pixel sizes to about 7 digits, and 2.0000001 pixels would make a wider kernel than 2.
  const double pixels = length.value * own->size / (pixel.value * other.size);
  const double round = std::round(pixels * 8) / 8;
  return std::abs(pixels - round) <= 1e-6 * std::abs(pixels) ? round : pixels;
}

bool is_placeholder(const Length& pixel) {
  if (!is_physical(pixel)) return true;
  const Unit& unit = *find_unit(pixel.unit);
  const double size = pixel.value * unit.size;
  // A FITS header's default step is 1.
  if (unit.is_angle) return size == degree;
  return std::ranges::any_of(std::array{1.0, 2.54, 72.0, 96.0, 150.0, 300.0},
                             [&](double dpi) { return std::abs(size * dpi / inch - 1) < 0.002; });
}

}  // namespace kernels

Length parse_length(std::string_view text) {
  const std::optional<Length> length = kernels::length_in(text);
  if (!length) {
    fail<InvalidArgument>(
        "{} is no length; write a number, with px, nm, um, mm, m, km, deg, arcmin, arcsec or mas",
        kernels::excerpt(text));
  }
  return *length;
}

std::string to_string(const Length& length) {
  const kernels::Unit* unit = kernels::find_unit(length.unit);
  if (unit == nullptr) return fmt::format("{}{}", length.value, length.unit.empty() ? "px" : length.unit);
  // The first spelling that is a plain word.
  const auto spellings = split_words(unit->spellings, " ");
  return fmt::format("{}{}", length.value, *std::ranges::find_if(spellings, [](std::string_view one) {
                       return is_letter(one[0]);
                     }));
}

}  // namespace glconv
