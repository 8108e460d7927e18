#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace glconv::viewer {

/// What a pane shows. The difference is result minus original; the error is result minus CPU reference.
enum class Layer : std::uint8_t { original, result, difference, error };

enum class Range : std::uint8_t { automatic, percentiles, normalize, whole_type };
enum class Stretch : std::uint8_t { linear, gamma, log, asinh };
enum class ColorMap : std::uint8_t { automatic, plain, two_color, viridis, magma, cividis };

struct Levels {
  double low = 0;
  double high = 1;

  bool operator==(const Levels&) const = default;
};

/// How values become colours.
struct Look {
  /// Empty for all channels together.
  std::optional<int> channel = {};
  /// In stops.
  double exposure = 0;
  Range range = Range::automatic;
  Stretch stretch = Stretch::linear;
  ColorMap map = ColorMap::automatic;
  /// Whether the result shares the original's scale.
  bool linked = true;
  /// Black and white points that take the place of `range`, and stay from plane to plane.
  std::map<Layer, Levels> held = {};

  static constexpr double most_stops = 10;
  bool operator==(const Look&) const = default;
};

}  // namespace glconv::viewer
