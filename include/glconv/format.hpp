#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace glconv {

enum class PixelType : std::uint8_t { u8, u16, i16, i32, f16, f32, f64 };

std::size_t size_of(PixelType type);
bool is_integer(PixelType type);
/// The smallest and largest finite values of a type.
double lowest_value(PixelType type);
double highest_value(PixelType type);
std::string_view to_string(PixelType type);
PixelType parse_pixel_type(std::string_view name);

/// What one pixel holds.
struct Format {
  PixelType type = PixelType::f32;
  int channels = 1;
  /// The last of two or four channels is alpha.
  bool alpha = false;
  /// The colours are already multiplied by alpha, as in OpenEXR files.
  bool premultiplied = false;

  std::size_t pixel_bytes() const { return size_of(type) * static_cast<std::size_t>(channels); }
  int color_channels() const { return alpha ? channels - 1 : channels; }
  Format with(PixelType other) const { return {other, channels, alpha, premultiplied}; }
  bool operator==(const Format&) const = default;
};

/// As in "u8 x3" or "u16 x4 with alpha".
std::string to_string(Format format);

/// Of an image, or of a volume of several planes.
struct Size {
  int width = 0;
  int height = 0;
  int depth = 1;

  Size plane() const { return {width, height}; }
  /// The pixels in one plane, and in all.
  std::int64_t area() const { return std::int64_t{width} * height; }
  std::int64_t volume() const { return area() * depth; }
  bool empty() const { return width <= 0 || height <= 0 || depth <= 0; }
  bool operator==(const Size&) const = default;
};

/// As in "640x480", or "5x5x3" with a depth.
std::string to_string(Size size);
/// The first refuses a depth.
Size parse_size(std::string_view text);
Size parse_volume_size(std::string_view text);

/// A region. Row 0 is the top row.
struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
  /// Its first plane, and how many it has.
  int z = 0;
  int depth = 1;

  static Rect all_of(Size size) { return {0, 0, size.width, size.height, 0, size.depth}; }
  Size size() const { return {width, height, depth}; }
  /// The same rows and columns of other planes.
  Rect in_planes(int first, int count = 1) const { return {x, y, width, height, first, count}; }
  bool operator==(const Rect&) const = default;
};

}  // namespace glconv
