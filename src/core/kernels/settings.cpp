#include "core/kernels/settings.hpp"

#include <array>
#include <cmath>

#include "core/kernels/limits.hpp"
#include "core/kernels/weights.hpp"
#include "core/text.hpp"

namespace glconv::kernels {
namespace {

using Kind = Parameter::Kind;

bool is_length_with_unit(std::string_view text) {
  const std::optional<Length> length = length_in(text);
  return length && !length->unit.empty();
}

}  // namespace

Settings::Settings(std::span<const Parameter> parameters, std::string_view text, const PixelSize* pixel_size)
    : parameters_(parameters), pixel_size_(pixel_size) {
  for (const std::string_view assignment : split_words(text, ",")) {
    const auto sides = split_fields(assignment, "=");
    if (parameters.empty()) fail<InvalidArgument>("it takes no parameters");
    if (sides.size() != 2) {
      fail<InvalidArgument>("'{}' is not NAME=VALUE; the names are {}, and decimals take a point", assignment,
                            names_of(parameters));
    }
    if (find(sides[0]) == nullptr)
      fail<InvalidArgument>("unknown parameter '{}'; use {}", sides[0], names_of(parameters));
    if (!given_.emplace(sides[0], sides[1]).second) fail<InvalidArgument>("{} is given twice", sides[0]);
  }
  for (const Parameter& parameter : parameters) {
    if (given_.contains(parameter.name) && given_.contains(parameter.instead_of))
      fail<InvalidArgument>("give {} or {}, not both", parameter.instead_of, parameter.name);
  }
}

const Parameter* Settings::find(std::string_view name) const {
  const auto found = std::ranges::find(parameters_, name, &Parameter::name);
  return found == parameters_.end() ? nullptr : &*found;
}

std::string_view Settings::given_as(std::string_view name) const {
  const auto other = std::ranges::find(parameters_, name, &Parameter::instead_of);
  return other != parameters_.end() && given_.contains(other->name) ? other->name : name;
}

std::optional<double> Settings::optional(std::string_view name) const {
  const Parameter& wanted = *find(name);
  if (!given_.contains(name)) return wanted.default_value;
  const std::string_view text = given_.at(name);
  const auto value = parse_weight(text);
  if (!value || !std::isfinite(*value)) fail<InvalidArgument>("{} must be a number, not '{}'", name, text);
  if (wanted.kind == Kind::integer && (*value < 0 || *value >= 0x1p53 || *value != std::floor(*value))) {
    fail<InvalidArgument>("{} must be a whole number from 0 to 2^53 - 1, not {}", name, text);
  }
  return value;
}

std::optional<bool> Settings::optional_flag(std::string_view name) const {
  if (!given_.contains(name)) {
    const std::optional<double> usual = optional(name);
    return usual ? std::optional(*usual == 1) : std::nullopt;
  }
  const std::string_view text = given_.at(name);
  const std::optional<double> value = parse_weight(text);
  if (text == "true" || value == 1) return true;
  if (text == "false" || value == 0) return false;
  fail<InvalidArgument>("{} must be 0 or 1, or false or true, not '{}'", name, text);
}

bool Settings::flag(std::string_view name) const { return optional_flag(name).value(); }

std::optional<Size> Settings::size() const {
  if (!given_.contains("size")) {
    const auto side = optional("size");
    return side ? std::optional(Size{static_cast<int>(*side), static_cast<int>(*side)}) : std::nullopt;
  }
  const std::string_view text = given_.at("size");
  std::vector<std::string_view> sides = sides_in(text);
  if (sides.size() > 3 ||
      std::ranges::none_of(sides, [](auto side) { return length_in(side) && is_letter(side.back()); }))
    return parse_volume_size(text);
  if (sides.size() == 1) sides.push_back(sides[0]);
  std::array<double, 3> counts = {1, 1, 1};
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const Length side = parse_length(sides[i]);
    if (side.value <= 0 || (side.unit.empty() && side.value != std::floor(side.value)))
      fail<InvalidArgument>("'{}' is no size; a side is a length above 0, or a whole number of pixels", text);
    // The nearest odd number, since an even kernel would shift the image.
    counts.at(i) = side.unit.empty() ? side.value
                   : pixel_size_ == nullptr
                       ? 3
                       : 2 * std::floor(in_pixels("size", side, *pixel_size_, static_cast<Along>(i)) / 2) + 1;
  }
  return checked_size(counts[0], counts[1], counts[2]);
}

std::optional<double> Settings::frequency(std::string_view name) const {
  const double pixels_per_degree = (*this)["ppd"];
  if (pixels_per_degree <= 0) fail<InvalidArgument>("ppd must be above 0, not {}", pixels_per_degree);
  const auto value = optional(name);
  return value ? std::optional(*value / pixels_per_degree) : std::nullopt;
}

std::optional<Length> Settings::length(std::string_view name, double fwhm) const {
  const std::string_view key = given_as(name);
  if (!given_.contains(key)) {
    const Parameter* wanted = find(name);
    if (wanted == nullptr || !wanted->default_value) return std::nullopt;
    return Length{*wanted->default_value};
  }
  const std::string_view text = given_.at(key);
  std::optional<Length> given = length_in(text);
  if (!given) {
    fail<InvalidArgument>("{} must be a number, or a length such as 0.4um or 1.5arcsec, not '{}'", key, text);
  }
  // No width along z is a kernel of one plane.
  if (given->value < 0 || (given->value == 0 && !key.ends_with("_z")))
    fail<InvalidArgument>("{} must be above 0, not {}", key, text);
  if (key != name) given->value /= fwhm;
  return given;
}

double Settings::pixels(std::string_view name, Along axis, double fwhm) const {
  const std::optional<Length> given = length(name);
  if (!given || given->value == 0) return 0;
  if (given->unit.empty()) return length(name, fwhm)->value;
  if (pixel_size_ == nullptr) return find(name)->default_value.value_or(1);
  const std::string_view key = given_as(name);
  const double count = in_pixels(key, *given, *pixel_size_, axis);
  // Such a filter would do nothing, and is what comes of a picture's 72 dpi.
  if (count < 0.01 && axis != Along::z) {
    fail<InvalidArgument>("{}={} is only {:.2g} of a pixel of {}; is that the image's true pixel size?", key,
                          to_string(*given), count, to_string(along(*pixel_size_, axis)));
  }
  return key == name ? count : count / fwhm;
}

Widths Settings::widths(std::string_view name, double fwhm) const {
  return {pixels(name, Along::x, fwhm), pixels(name, Along::y, fwhm),
          pixels(std::string(name) + "_z", Along::z, fwhm)};
}

bool Settings::has_unit(std::string_view name) const {
  const std::optional<Length> given = length(name);
  return given && given->value > 0 && !given->unit.empty();
}

double Settings::pixel_side(Along axis, std::initializer_list<std::string_view> lengths) const {
  for (const std::string_view name : lengths) {
    if (!has_unit(name) || pixel_size_ == nullptr) continue;
    return in_pixels(given_as(name), *length(name), *pixel_size_, Along::x) /
           in_pixels(given_as(name), *length(name), *pixel_size_, axis);
  }
  return 1;
}

bool has_units(std::string_view settings) {
  return std::ranges::any_of(split_words(settings, ",="), [](std::string_view value) {
    return std::ranges::any_of(sides_in(value), is_length_with_unit);
  });
}

}  // namespace glconv::kernels
