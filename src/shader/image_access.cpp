#include "shader/image_access.hpp"

#include <array>
#include <functional>
#include <vector>

#include <fmt/format.h>

namespace glconv::shader {
namespace {

constexpr std::array<char, 4> quad_pixels = {'a', 'b', 'c', 'd'};
constexpr std::array<char, 4> components = {'x', 'y', 'z', 'w'};

int bytes_of(PixelType type) { return static_cast<int>(size_of(type)); }

std::string block_type(int words) { return words == 1 ? "uint" : fmt::format("uvec{}", words); }

/// A quad moves in the widest vectors of words that divide it.
struct QuadLayout {
  explicit QuadLayout(Format format)
      : words(static_cast<int>(format.pixel_bytes())),
        per_block(words % 4 == 0   ? 4
                  : words % 2 == 0 ? 2
                                   : 1) {}

  int blocks() const { return words / per_block; }
  std::string word(int index) const {
    if (per_block == 1) return fmt::format("block{}", index);
    return fmt::format("block{}.{}", index / per_block, components[index % per_block]);
  }
  std::string first_block(std::string_view name) const {
    return fmt::format("uint first = uint({0}_shape.w + y * {0}_shape.z) / {1}u + uint(x) / 4u * {2}u;", name,
                       4 * per_block, blocks());
  }

  int words;
  int per_block;
};

/// One value, given the word that it starts in, the word after, and its first bit.
std::string decode(PixelType type, std::string_view word, std::string_view next_word, std::string_view bit) {
  if (type == PixelType::f64) return fmt::format("decode_f64({}, {})", word, next_word);
  if (bytes_of(type) == 4) return fmt::format("decode_{}({})", to_string(type), word);
  return fmt::format("decode_{}({}, {})", to_string(type), word, bit);
}

std::string pixel_of(int channels, const std::function<std::string(int)>& value) {
  std::vector<std::string> values(4, "0");
  for (int channel = 0; channel < channels; ++channel) values[channel] = value(channel);
  return fmt::format("Real4({})", fmt::join(values, ", "));
}

bool is_signed_integer(PixelType type) { return type == PixelType::i16 || type == PixelType::i32; }

}  // namespace

void ImageAccess::include_once(const std::string& file) {
  if (included_.insert(file).second) code_.append(embedded(file));
}

void ImageAccess::readable(const ImageBinding& image) {
  image.storage == Storage::buffer ? readable_buffer(image, 1, "readonly") : readable_texture(image);
}

void ImageAccess::include_rounding(PixelType type) {
  if (is_integer(type)) include_once("access/saturate.glsl");
  if (type == PixelType::f16) include_once("access/round_to_half.glsl");
}

void ImageAccess::writable(const ImageBinding& image) {
  include_rounding(image.format.type);
  image.storage == Storage::buffer ? writable_buffer(image) : writable_texture(image);
}

std::string ImageAccess::decoded(PixelType type, std::string_view words, int index) {
  include_once(fmt::format("access/decode_{}.glsl", to_string(type)));
  const int byte = index * bytes_of(type);
  return decode(type, fmt::format("{}[{}]", words, byte / 4), fmt::format("{}[{}]", words, byte / 4 + 1),
                fmt::format("{}u", byte % 4 * 8));
}

std::string ImageAccess::encoded(PixelType type, int word, const std::function<std::string(int)>& value) {
  include_rounding(type);
  include_once(fmt::format("access/encode_{}.glsl", to_string(type)));
  const int bytes = bytes_of(type);
  std::vector<std::string> parts;
  for (int byte = 4 * word; byte < 4 * word + 4; byte += bytes) {
    std::string part = fmt::format("encode_{}({})", to_string(type), value(byte / bytes));
    if (bytes == 8) part += word % 2 == 0 ? ".x" : ".y";
    if (byte % 4 != 0) part += fmt::format(" << {}", byte % 4 * 8);
    parts.push_back(part);
  }
  return fmt::format("{}", fmt::join(parts, " | "));
}

void ImageAccess::readable_buffer(const ImageBinding& image, int per_block, std::string_view qualifiers) {
  const Format format = image.format;
  const int pixel_bytes = static_cast<int>(format.pixel_bytes());
  const int block_bytes = 4 * per_block;
  include_once(fmt::format("access/decode_{}.glsl", to_string(format.type)));

  // The word that holds this byte of the pixel. A pixel of whole words or blocks needs no sum per channel.
  const auto word = [&](int byte) {
    if (per_block > 1 && pixel_bytes % block_bytes == 0) {
      return fmt::format("{}_blocks[at / {}u + {}u][{}]", image.name, block_bytes, byte / block_bytes,
                         byte / 4 % per_block);
    }
    const std::string index = pixel_bytes % 4 == 0
                                  ? fmt::format("(at / 4u + {}u)", byte / 4)
                                  : fmt::format("(at + {}u) / 4u", format.channels == 3 ? byte : 0);
    if (per_block == 1) return fmt::format("{}_blocks[{}]", image.name, index);
    return fmt::format("{0}_blocks[{1} / {2}u][{1} % {2}u]", image.name, index, per_block);
  };
  const std::string pixel = pixel_of(format.channels, [&](int channel) {
    const int byte = channel * bytes_of(format.type);
    return decode(
        format.type, word(byte), word(byte + 4),
        pixel_bytes % 4 == 0 ? fmt::format("{}u", byte % 4 * 8) : fmt::format("(at + {}u) % 4u * 8u", byte));
  });
  code_.append(embedded("access/read_buffer.glsl", {{"name", image.name},
                                                    {"binding", std::to_string(image.binding)},
                                                    {"qualifiers", qualifiers},
                                                    {"block", block_type(per_block)},
                                                    {"pixel_bytes", std::to_string(pixel_bytes)},
                                                    {"pixel", pixel}}));
}

void ImageAccess::readable_in_quads(const ImageBinding& image, bool may_alias) {
  if (image.storage == Storage::texture) return readable_texture(image);
  const Format format = image.format;
  const int bytes = bytes_of(format.type);
  const QuadLayout layout(format);
  readable_buffer(image, layout.per_block, may_alias ? "readonly" : "readonly restrict");
  Code quad;
  quad.line("{}", layout.first_block(image.name));
  for (int block = 0; block < layout.blocks(); ++block) {
    quad.line("{0} block{1} = {2}_blocks[first + {1}u];", block_type(layout.per_block), block, image.name);
  }
  for (int x = 0; x < 4; ++x) {
    quad.line("{} = {};", quad_pixels[x], pixel_of(format.channels, [&](int channel) {
                const int byte = (x * format.channels + channel) * bytes;
                return decode(format.type, layout.word(byte / 4), layout.word(byte / 4 + 1),
                              fmt::format("{}u", byte % 4 * 8));
              }));
  }
  code_.append(embedded("access/read_quad.glsl", {{"name", image.name}, {"quad", quad.text()}}));
}

void ImageAccess::readable_texture(const ImageBinding& image) {
  const PixelType type = image.format.type;
  std::string value = "Real4(texel)";
  if (is_integer(type) && !is_signed_integer(type)) {
    value = fmt::format("Real4(roundEven(texel * {}))", literal(highest_value(type), PixelType::f32));
  }
  code_.append(embedded("access/read_texture.glsl",
                        {{"name", image.name}, {"i", is_signed_integer(type) ? "i" : ""}, {"value", value}}));
}

std::string ImageAccess::border_rule(BorderMode border) {
  constexpr std::array<std::string_view, 5> rules = {"replicate", "constant", "symmetric", "reflect101",
                                                     "wrap"};
  const std::string_view rule = rules[static_cast<std::size_t>(border)];
  if (border != BorderMode::replicate && border != BorderMode::constant) include_once("access/periodic.glsl");
  include_once(fmt::format("access/border_{}.glsl", rule));
  return fmt::format("border_{}", rule);
}

void ImageAccess::bordered(const ImageBinding& image, BorderMode border, std::string_view adjust) {
  const std::string rule = border_rule(border);
  code_.append(embedded("access/bordered.glsl", {{"name", image.name},
                                                 {"rule", rule},
                                                 {"adjust", adjust},
                                                 {"constant", border == BorderMode::constant ? "1" : "0"}}));
}

void ImageAccess::writable_buffer(const ImageBinding& image) {
  const QuadLayout layout(image.format);
  const auto value = [channels = image.format.channels](int index) {
    return fmt::format("{}.{}", quad_pixels[index / channels], components[index % channels]);
  };
  Code quad;
  quad.line("{}", layout.first_block(image.name));
  for (int block = 0; block < layout.blocks(); ++block) {
    std::vector<std::string> words;
    words.reserve(layout.per_block);
    for (int i = 0; i < layout.per_block; ++i)
      words.push_back(encoded(image.format.type, block * layout.per_block + i, value));
    quad.line("{}_blocks[first + {}u] = {}({});", image.name, block, block_type(layout.per_block),
              fmt::join(words, ", "));
  }
  code_.append(embedded("access/write_buffer.glsl", {{"name", image.name},
                                                     {"binding", std::to_string(image.binding)},
                                                     {"block", block_type(layout.per_block)},
                                                     {"quad", quad.text()}}));
}

void ImageAccess::writable_texture(const ImageBinding& image) {
  const PixelType type = image.format.type;
  const auto real = [&](double value) { return literal(value, arithmetic_); };
  std::string value = "float(value)";
  if (type == PixelType::f16) value = "round_to_half(value)";
  if (is_integer(type)) {
    value = fmt::format("saturate(value, {}, {})", static_cast<int>(lowest_value(type)),
                        static_cast<int>(highest_value(type)));
    if (!is_signed_integer(type)) value = fmt::format("float({}) / {}", value, real(highest_value(type)));
  }
  const bool is_int = is_signed_integer(type);
  code_.append(embedded("access/write_fragment.glsl", {{"name", image.name},
                                                       {"i", is_int ? "i" : ""},
                                                       {"scalar", is_int ? "int" : "float"},
                                                       {"value", value},
                                                       {"opaque", image.format.channels == 3 ? "1" : "0"}}));
}

}  // namespace glconv::shader
