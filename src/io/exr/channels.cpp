#include <algorithm>
#include <cctype>
#include <set>
#include <tuple>

#include "core/text.hpp"
#include "io/exr/exr.hpp"

namespace glconv::io::exr {
namespace {

std::string_view layer_of(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return name.substr(0, dot == name.npos ? 0 : dot);
}

/// R, G, B, Y or A, however the renderer spells it; else 0.
char letter_of(std::string_view name) {
  const std::string base = lower_case(name.substr(name.rfind('.') + 1));
  for (const std::string_view word : {"red", "green", "blue", "y", "alpha"}) {
    if (base == word || base == word.substr(0, 1)) return static_cast<char>(std::toupper(word[0]));
  }
  return 0;
}

/// `is_vector` if its layer has an X, so that Y and Z are neither luminance nor depth.
Role role_of(const NamedChannel& channel, bool is_vector, std::string_view part_name) {
  const std::string name = lower_case(channel.name);
  const std::string_view base = std::string_view(name).substr(name.rfind('.') + 1);
  const std::string layer = layer_of(name).empty() ? lower_case(part_name) : std::string(layer_of(name));
  const std::string_view last = std::string_view(layer).substr(layer.rfind('.') + 1);
  // Cryptomatte's numbered layers hold hashes of names in floats.
  const bool is_crypto = last.find("crypto") != last.npos && is_digit(last.back());
  if (channel.type == Imf::UINT || is_crypto || base == "id" || last == "id" || last == "indexob" ||
      last == "indexma")
    return Role::flags;
  if (base == "zback" || base == "depth" || (base == "z" && !is_vector) || last == "depth")
    return Role::depth;
  if (base == "mask" || last == "mask") return Role::mask;
  return Role::picture;
}

}  // namespace

Channels usual_channels(Format format) {
  std::vector<std::string> names;
  if (format.color_channels() == 1) names = {"Y"};
  if (format.color_channels() == 3) names = {"R", "G", "B"};
  if (format.alpha) names.emplace_back("A");
  while (std::ssize(names) < format.channels) names.push_back(fmt::format("channel{:05}", names.size()));
  Channels channels;
  for (std::string& name : names)
    channels.push_back({std::move(name), format.type == PixelType::f16 ? Imf::HALF : Imf::FLOAT});
  return channels;
}

// Each is its type as a digit, its name and a zero.
void keep_channels(const Channels& channels, Metadata& metadata) {
  std::string list;
  for (const NamedChannel& channel : channels)
    list += static_cast<char>('0' + channel.type) + channel.name + '\0';
  metadata.add(Kind::exr_attribute, list, channels_item);
}

Channels kept_channels(const Page& page) {
  Channels channels;
  for (std::string_view list = page.metadata.find(Kind::exr_attribute, channels_item); list.size() > 1;) {
    const std::string_view entry = take_field(list);
    if (entry.empty()) break;
    channels.push_back(
        {std::string(entry.substr(1)), static_cast<Imf::PixelType>(std::clamp(entry[0] - '0', 0, 2))});
  }
  return std::ssize(channels) == page.format.channels && !page.has_new_channels ? channels : Channels();
}

std::vector<Layer> arrange(Channels& channels, std::string_view part_name) {
  std::set<std::string> vectors;
  for (const NamedChannel& channel : channels) {
    if (lower_case(channel.name.substr(channel.name.rfind('.') + 1)) == "x")
      vectors.emplace(layer_of(channel.name));
  }
  const auto is_vector = [&](const NamedChannel& channel) {
    return vectors.contains(std::string(layer_of(channel.name)));
  };
  const auto role = [&](const NamedChannel& channel) {
    return role_of(channel, is_vector(channel), part_name);
  };
  const auto letter = [&](const NamedChannel& channel) {
    const char own = letter_of(channel.name);
    return own == 'Y' && is_vector(channel) ? '\0' : own;
  };
  // Blender names its finished picture so.
  std::ranges::stable_sort(channels, {}, [&](const NamedChannel& channel) {
    const std::string_view layer = layer_of(channel.name);
    return std::tuple(role(channel) != Role::picture, !layer.empty(), !layer.ends_with("Combined"), layer,
                      std::string_view("RGBYA").find(letter(channel)));
  });
  std::vector<Layer> layers;
  for (int i = 0; i < std::ssize(channels); ++i) {
    Layer own{role(channels[i]), i, 1, {}, true, std::string(layer_of(channels[i].name))};
    const bool follows = i > 0 && layers.back().name == own.name && layers.back().role == own.role;
    const bool follows_color = follows && own.role == Role::picture && letter(channels[i - 1]) != 0;
    if (follows_color && letter(channels[i]) == 'A') {
      layers.back().alpha = i;
      own.role = Role::alpha;
    } else if (follows && (!follows_color || letter(channels[i]) != 0)) {
      ++layers.back().count;
      continue;
    }
    layers.push_back(std::move(own));
  }
  return layers;
}

PixelType common_type(const Channels& channels) {
  const auto has = [&](Imf::PixelType type) {
    return std::ranges::count(channels, type, &NamedChannel::type) != 0;
  };
  return has(Imf::UINT) ? PixelType::f64 : has(Imf::FLOAT) ? PixelType::f32 : PixelType::f16;
}

PixelType carrier_of(Imf::PixelType type) {
  return type == Imf::HALF ? PixelType::f16 : type == Imf::FLOAT ? PixelType::f32 : PixelType::i32;
}

Imf::Slice slice_of(ImageView channel, Imf::PixelType type, const Imath::V2i& origin) {
  return Imf::Slice::Make(type, channel.data(), origin, channel.width(), channel.height(),
                          channel.strides().pixel, channel.strides().row);
}

}  // namespace glconv::io::exr
