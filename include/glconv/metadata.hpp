#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "glconv/meaning.hpp"
#include "glconv/placement.hpp"

namespace glconv {

/// What a file says about its picture. Written with a result, it is brought up to date with that result's
/// size and type.
struct Metadata {
  enum class Kind : std::uint8_t {
    icc_profile,
    exif,  ///< A TIFF structure, as it follows "Exif\0\0" in a JPEG file.
    xmp,
    iptc,
    description,  ///< Free text, or ImageJ's or OME's account of a stack.
    // Only their own formats hold these.
    png_chunk,
    tiff_tag,
    fits_header,
    exr_attribute,
    video_header,
  };
  struct Item {
    Kind kind;
    /// Tells items of one kind apart.
    std::string name;
    std::string bytes;
    /// It describes a whole stack, and is cut down for pages that are taken out of it.
    bool about_all_pages = false;
  };
  /// Pixels per unit. With no unit, it is an aspect ratio, or the description names the unit.
  struct Resolution {
    enum class Unit : std::uint8_t { none, inch, centimetre };
    double x = 1;
    double y = 1;
    Unit unit = Unit::none;

    bool operator==(const Resolution&) const = default;
  };
  /// What the channels stand for. The usual meaning of three channels, before any alpha, is RGB.
  enum class Colors : std::uint8_t { usual, rgb_and_more, bands, cmyk };

  /// How a file tells pixels that are missing. Among floats, NaN always does.
  struct Marks {
    /// GDAL's: a page of the TIFF file, or a .msk file.
    enum class Mask : std::uint8_t { none, inside, beside };
    /// GDAL's no-data value, or FITS's BLANK.
    std::optional<double> value = {};
    Mask mask = Mask::none;
    /// What the pixels are read as where none is missing.
    PixelType type = PixelType::f32;
  };

  std::vector<Item> items;
  std::optional<Resolution> resolution;
  Colors colors = Colors::usual;
  Meaning meaning;
  /// The file that this was read from, and the image's place among all that are stored there.
  std::filesystem::path source;
  std::int64_t place = 0;
  /// The size of the image that this was read with.
  Size described;
  /// Where the result shows that image. Without it, a result of another size is taken to have the same
  /// centre, and pixels of the same size.
  std::optional<Placement> placement;
  /// The orientation that reading applied, as EXIF numbers it.
  int turned = 1;
  /// What a viewer shows, in the image's pixels, where that is not the image: OpenEXR's display window.
  std::optional<Rect> frame;
  /// What the work since reading multiplies a flat image by, which a calibration's offset has to follow.
  /// Nothing if there is no such number.
  std::optional<double> gain = 1;
  /// The value of white in what read_image() gave, such as 4095 for 12 bits, if the file says.
  std::optional<double> white;
  /// Only after ReadOptions::missing_as_nan, and where the file has a way to say what is missing. NaN is then
  /// written in that way, and no other value looks like it.
  std::optional<Marks> missing;
  /// Lines for the user about what reading left behind. Writing reports them.
  std::vector<std::string> remarks;
  /// What reading left behind that exists nowhere else, as in "its other pages". Writing refuses to replace
  /// `source` while there is any.
  std::vector<std::string> losses;

  /// Empty if there is no such item.
  std::string_view find(Kind kind, std::string_view name = "") const;
  /// Does nothing if `bytes` is empty.
  void add(Kind kind, std::string_view bytes, std::string_view name = "", bool about_all_pages = false);
};

}  // namespace glconv
