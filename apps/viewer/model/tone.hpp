#pragma once

#include <array>
#include <string>

#include "viewer/model/look.hpp"
#include "viewer/model/statistics.hpp"

namespace glconv::viewer {

/// The values at the two ends of the colour scale.
struct Tone {
  double low = 0;
  double high = 1;
  /// Then `low` is -`high`, and zero is dark.
  bool two_color = false;

  bool operator==(const Tone&) const = default;
};

/// The layer whose scale this one is shown on. A result shares the original's, so that the two can be
/// compared, unless it alone is signed, or the panes are not linked.
Layer scale_owner(Layer layer, const Statistics& own, const Statistics& original, const Look& look);
Tone choose_tone(Layer layer, const Statistics& own, const Statistics& original, const Look& look,
                 std::optional<double> white = {});
/// Whether a shader's floats are too coarse for the scale, or cannot reach it.
bool is_beyond_floats(const Tone& tone);
/// What a histogram covers: a little more than the scale, where the values go on.
Levels histogram_range(const Tone& tone, const Summary& values);

using Rgb = std::array<float, 3>;
/// The two-colour map, at equal steps from -1 to 1.
inline constexpr std::array<Rgb, 5> two_color_stops = {{{0.72F, 0.90F, 1.00F},
                                                        {0.13F, 0.47F, 0.88F},
                                                        {0.05F, 0.05F, 0.06F},
                                                        {0.90F, 0.42F, 0.10F},
                                                        {1.00F, 0.90F, 0.62F}}};
Rgb two_color(double value);

/// Colours at equal steps from 0 to 1.
using Palette = std::array<Rgb, 9>;
/// Nothing for the maps that leave colours as they are.
std::optional<Palette> palette_of(ColorMap map);
/// The colour at a share of the way from a scale's low end to its high end, as the display draws it.
Rgb color_on_scale(double share, const Tone& tone, const Look& look);

/// As in "R", "A" or "5".
std::string channel_name(Format format, int channel);
/// The fewest digits that identify the value in its type.
std::string exact_text(double value, PixelType type);
/// Rounded to some digits, though whole numbers stay whole.
std::string short_text(double value, int digits = 4);

}  // namespace glconv::viewer
