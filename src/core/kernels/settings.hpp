#pragma once

#include <map>

#include "core/kernels/lengths.hpp"

namespace glconv::kernels {

/// The values that a text such as "sigma=2,size=9" gives to some parameters, over their defaults.
class Settings {
 public:
  /// Without a pixel size, each length that needs one is given a usual number of pixels.
  Settings(std::span<const Parameter> parameters, std::string_view text, const PixelSize* pixel_size);

  std::optional<double> optional(std::string_view name) const;
  double operator[](std::string_view name) const { return optional(name).value(); }
  bool flag(std::string_view name) const;
  std::optional<bool> optional_flag(std::string_view name) const;
  std::optional<Size> size() const;
  /// In cycles per pixel.
  std::optional<double> frequency(std::string_view name) const;

  /// A length, or the FWHM that stands for it and is `fwhm` times as long.
  std::optional<Length> length(std::string_view name, double fwhm = 1) const;
  /// The same in pixels, or 0 if there is none.
  double pixels(std::string_view name, Along axis, double fwhm = 1) const;
  /// Along x and y, and NAME_z along z if there is such a parameter.
  Widths widths(std::string_view name, double fwhm = 1) const;
  /// Whether it is given as a distance or an angle.
  bool has_unit(std::string_view name) const;
  /// A pixel's side along the axis, in pixel widths, if one of these lengths has a unit. Else 1.
  double pixel_side(Along axis, std::initializer_list<std::string_view> lengths) const;

 private:
  const Parameter* find(std::string_view name) const;
  /// The name itself, or that of the FWHM which is given instead.
  std::string_view given_as(std::string_view name) const;

  std::span<const Parameter> parameters_;
  std::map<std::string_view, std::string_view> given_;
  const PixelSize* pixel_size_;
};

/// Whether any value in such a text is a distance or an angle.
bool has_units(std::string_view settings);

template <class Named>
std::string names_of(const Named& items) {
  std::string names;
  for (const auto& item : items) names.append(names.empty() ? "" : ", ").append(item.name);
  return names;
}

}  // namespace glconv::kernels
