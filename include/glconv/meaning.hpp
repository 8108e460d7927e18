#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "glconv/format.hpp"

// What the planes of a file stand for.
namespace glconv {

/// Only pictures are filtered, each with its alpha.
enum class Role : std::uint8_t { picture, alpha, uncertainty, flags, mask, depth, lookup_table, preview };
std::string_view to_string(Role role);

/// How a plane of uncertainty states it.
enum class Uncertainty : std::uint8_t { deviation, variance, inverse_deviation, inverse_variance };

/// A direction in which a series has planes, and one plane's place in it.
struct Axis {
  enum class Kind : std::uint8_t { z, channel, time, other };

  Kind kind = Kind::other;
  std::int64_t length = 1;
  std::int64_t index = 0;
  /// From one plane to the next; 0 if the file does not say.
  double spacing = 0;
  std::string unit = {};
};
std::string_view to_string(Axis::Kind kind);

/// Units are spelt as the file spells them.
struct Calibration {
  /// A value as it is read stands for scale * value + offset. Where bands differ, this is the first's.
  double scale = 1;
  double offset = 0;
  std::string unit = {};
  /// The file's own readers calibrate only u8 and u16, as ImageJ does.
  bool only_for_unsigned = false;
  /// 0 if the file does not say.
  double pixel_width = 0;
  double pixel_height = 0;
  std::string pixel_unit = {};
};

/// Neighbouring channels that belong together.
struct Layer {
  Role role = Role::picture;
  int first = 0;
  int count = 1;
  /// The channel that is a picture's alpha. It is in a layer of its own.
  std::optional<int> alpha = {};
  bool premultiplied = false;
  std::string name = {};
};

struct Meaning {
  Role role = Role::picture;
  Uncertainty uncertainty = Uncertainty::deviation;
  /// A FITS extension's, an OpenEXR part's, an OME image's or a TIFF page's.
  std::string name = {};
  /// Tells series of one name apart, as FITS's EXTVER does.
  int version = 1;
  /// Planes of one series have one size, and differ only in their place on the axes.
  int series = 0;
  /// The one that changes fastest comes first.
  std::vector<Axis> axes = {};
  Calibration calibration = {};
  /// They cover all channels. Empty if all have the plane's role, with alpha as the format says.
  std::vector<Layer> layers = {};
  /// The period at which separate pictures are interleaved: 2x2 for Bayer colours, 1x2 for two fields.
  Size mosaic = {1, 1};
  /// How many pixels of the whole picture one pixel stands for: 2x2 for 4:2:0 chroma.
  Size subsampling = {1, 1};
  /// The size of that whole picture, where it is subsampled.
  Size picture_size = {};
  /// False where its pixels are not a picture's, as in a distortion table.
  bool on_picture_grid = true;
};

}  // namespace glconv
