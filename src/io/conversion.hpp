#pragma once

#include "io/codec.hpp"

namespace glconv::io {

/// What is done to a page's values so that a format can hold them, in the order of the members.
struct Conversion {
  enum class AlphaStep : std::uint8_t { none, divide, multiply, onto_white };
  struct Result {
    Image image;
    std::int64_t clipped = 0;
  };

  /// The value of white and of opaque in the source.
  double full_scale = 1;
  bool cmyk_to_rgb = false;
  AlphaStep alpha = AlphaStep::none;
  double scale = 1;
  double offset = 0;
  /// Applies after `scale`.
  double alpha_scale = 1;
  /// Of an integer type, if the file uses only some of its bits.
  std::optional<double> highest = {};
  Format output = {};
  /// NaN becomes this, and other values keep off it, except in the channel of alpha.
  std::optional<double> no_data = {};
  int alpha_channel = -1;

  /// Changes `page` into what the format will be given, and says what that costs.
  static Conversion plan(Page& page, const FileFormat& format, const WriteOptions& options, Notes& notes);
  /// Changes `page` into RGB.
  static Conversion from_cmyk(Page& page);

  bool changes_pixels() const {
    return cmyk_to_rgb || alpha != AlphaStep::none || scale != 1 || offset != 0 || alpha_scale != 1;
  }
  /// Whether it is more than a change of type.
  bool changes_values() const { return changes_pixels() || highest; }
  /// `rows` may be of any type, and has packed rows.
  Result apply(ImageView rows) const;
};

/// The same values, rounded and saturated where they must be. `rows` has packed rows.
inline Image with_type(ImageView rows, PixelType type) {
  return Conversion{.output = rows.format().with(type)}.apply(rows).image;
}

/// A type is asked for pictures only, since another would spoil flags or uncertainties.
std::optional<PixelType> asked_type(const Page& page, const WriteOptions& options);
/// The type that a page is stored in. With no format, any type is possible.
PixelType stored_type(const Page& page, const FileFormat* format, const WriteOptions& options);

}  // namespace glconv::io
