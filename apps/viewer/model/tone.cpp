#include "viewer/model/tone.hpp"

#include <algorithm>
#include <span>

#include <fmt/core.h>

namespace glconv::viewer {
namespace {

/// Other types than u8 and u16 say nothing of their scale. Pictures in floats have white at 1.
double white_of(PixelType type, std::optional<double> white) {
  return is_integer(type) ? white.value_or(highest_value(type)) : 1;
}

/// A photograph that is dark is meant to be.
bool fills_type(const Statistics& statistics, const Summary& values, double white) {
  const Format format = statistics.format;
  if (format.type == PixelType::u8 && format.color_channels() == 3) return true;
  // A few highlights above 1 do not make a colour picture something else.
  const bool stays_below = format.color_channels() == 3
                               ? values.bright <= 16 * white && values.mean() <= white
                               : values.bright <= 1.05 * white;
  return stays_below && values.bright - values.dark >= white / 4 && std::abs(values.dark) <= white / 2;
}

Levels levels_for(const Summary& values, bool fills, Range range, double white) {
  if (range == Range::whole_type || (range == Range::automatic && fills)) return {0, white};
  if (range != Range::normalize && values.dark < values.bright) return {values.dark, values.bright};
  if (values.min < values.max) return {values.min, values.max};
  return values.finite > 0 && values.max > white ? Levels{0, values.max} : Levels{0, white};
}

/// Stars above a sky that was subtracted are no swing about zero.
bool swings(const Summary& values) { return values.is_signed() && -values.min > values.max / 8; }

Rgb between(std::span<const Rgb> stops, double share) {
  const double place = std::clamp(share, 0.0, 1.0) * static_cast<double>(stops.size() - 1);
  const auto stop = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  Rgb color;
  for (std::size_t i = 0; i < color.size(); ++i)
    color[i] = std::lerp(stops[stop][i], stops[stop + 1][i], place - static_cast<double>(stop));
  return color;
}

double stretched(double value, Stretch stretch) {
  switch (stretch) {
    case Stretch::gamma: return std::pow(value, 1 / 2.2);
    case Stretch::log: return std::log1p(1000 * value) / std::log(1001);
    case Stretch::asinh: return std::asinh(10 * value) / std::asinh(10);
    default: return value;
  }
}

}  // namespace

Layer scale_owner(Layer layer, const Statistics& own, const Statistics& original, const Look& look) {
  if (layer != Layer::result || !look.linked || look.range == Range::normalize) return layer;
  const bool is_signed = own.summary(look.channel).is_signed() || look.map == ColorMap::two_color;
  return is_signed && !original.summary(look.channel).is_signed() ? layer : Layer::original;
}

Tone choose_tone(Layer layer, const Statistics& own, const Statistics& original, const Look& look,
                 std::optional<double> white) {
  const Layer owner = scale_owner(layer, own, original, look);
  const Summary first = original.summary(look.channel);
  const Summary values = owner == Layer::original ? first : own.summary(look.channel);
  const double full = white_of(original.format.type, white);
  const bool original_fills = fills_type(original, first, full);
  const auto held = look.held.find(owner);
  const double gain = std::exp2(look.exposure);

  const bool forced = look.map == ColorMap::two_color && (owner != Layer::original || first.is_signed());
  if (owner >= Layer::difference || forced || (first.is_signed() ? swings(values) : values.is_signed())) {
    const bool is_robust = owner != Layer::error && (look.range == Range::percentiles ||
                                                     (look.range == Range::automatic && !original_fills));
    double peak = is_robust ? std::max(-values.dark, values.bright) : 0;
    if (peak <= 0) peak = values.peak() > 0 ? values.peak() : 1;
    if (held != look.held.end()) peak = std::max(-held->second.low, held->second.high);
    return {-peak / gain, peak / gain, look.map == ColorMap::automatic || look.map == ColorMap::two_color};
  }
  const bool fills = owner == Layer::original ? original_fills : fills_type(own, values, full);
  const Levels levels = held != look.held.end() ? held->second : levels_for(values, fills, look.range, full);
  return {levels.low, levels.low + (levels.high - levels.low) / gain};
}

bool is_beyond_floats(const Tone& tone) {
  const double span = tone.high - tone.low;
  return span < 1e-30 || span > 1e30 || span < std::abs(tone.low) / (1 << 14);
}

Levels histogram_range(const Tone& tone, const Summary& values) {
  const double margin = (tone.high - tone.low) / 4;
  return {std::clamp(values.min, tone.low - margin, tone.low),
          std::clamp(values.max, tone.high, tone.high + margin)};
}

Rgb two_color(double value) { return between(two_color_stops, (value + 1) / 2); }

std::optional<Palette> palette_of(ColorMap map) {
  if (map < ColorMap::viridis) return std::nullopt;
  // Samples of viridis and magma (Smith and van der Walt) and of cividis (Nuñez and others).
  constexpr std::array<std::array<unsigned, Palette().size()>, 3> codes = {{
      {0x440154, 0x472D7B, 0x3B528B, 0x2C728E, 0x21918C, 0x28AE80, 0x5EC962, 0xADDC30, 0xFDE725},
      {0x000004, 0x1D1147, 0x51127C, 0x832681, 0xB73779, 0xE75263, 0xFC8961, 0xFEC488, 0xFCFDBF},
      {0x00224E, 0x1A386F, 0x434E6C, 0x61656F, 0x7D7C78, 0x9B9476, 0xBCAE6C, 0xDEC958, 0xFEE838},
  }};
  Palette palette;
  std::ranges::transform(
      codes.at(static_cast<int>(map) - static_cast<int>(ColorMap::viridis)), palette.begin(),
      [](unsigned code) {
        return Rgb{(code >> 16) / 255.0F, (code >> 8 & 255) / 255.0F, (code & 255) / 255.0F};
      });
  return palette;
}

Rgb color_on_scale(double share, const Tone& tone, const Look& look) {
  if (tone.two_color)
    return two_color(std::copysign(stretched(std::abs(2 * share - 1), look.stretch), share - 0.5));
  const auto value = static_cast<float>(stretched(share, look.stretch));
  const std::optional<Palette> palette = palette_of(look.map);
  return palette ? between(*palette, value) : Rgb{value, value, value};
}

std::string channel_name(Format format, int channel) {
  if (channel == format.color_channels()) return "A";
  if (format.color_channels() == 1) return "Y";
  return format.color_channels() == 3 ? std::string(1, "RGB"[channel]) : std::to_string(channel);
}

std::string exact_text(double value, PixelType type) {
  if (std::isnan(value)) return "NaN";
  const bool single = type == PixelType::f32 || type == PixelType::f16;
  return single ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
}

std::string short_text(double value, int digits) {
  if (std::isnan(value)) return "NaN";
  const double size = std::abs(value);
  if (size >= std::pow(10, digits - 1) && size < 1e6) return fmt::format("{:.0f}", value);
  if (size > 0 && size < 0.01) return fmt::format("{:.{}e}", value, std::max(digits - 3, 1));
  return fmt::format("{:.{}g}", value + 0.0, digits);
}

}  // namespace glconv::viewer
