#include "glconv/format.hpp"

#include <array>
#include <cfloat>

#include "core/names.hpp"
#include "core/numbers.hpp"

namespace glconv {
namespace {

struct TypeFacts {
  std::size_t bytes;
  double lowest;
  double highest;
};

constexpr std::array<std::string_view, 7> type_names = {"u8", "u16", "i16", "i32", "f16", "f32", "f64"};
constexpr std::array<TypeFacts, 7> type_facts = {{{1, 0, UINT8_MAX},
                                                  {2, 0, UINT16_MAX},
                                                  {2, INT16_MIN, INT16_MAX},
                                                  {4, INT32_MIN, INT32_MAX},
                                                  {2, -65504, 65504},
                                                  {4, -FLT_MAX, FLT_MAX},
                                                  {8, -DBL_MAX, DBL_MAX}}};

const TypeFacts& facts(PixelType type) { return type_facts[static_cast<std::size_t>(type)]; }

}  // namespace

std::size_t size_of(PixelType type) { return facts(type).bytes; }
bool is_integer(PixelType type) { return type < PixelType::f16; }
double lowest_value(PixelType type) { return facts(type).lowest; }
double highest_value(PixelType type) { return facts(type).highest; }
std::string_view to_string(PixelType type) { return type_names[static_cast<std::size_t>(type)]; }
PixelType parse_pixel_type(std::string_view name) { return parse_name<PixelType>("type", type_names, name); }

std::string to_string(Format format) {
  const char* alpha = !format.alpha ? "" : format.premultiplied ? " with premultiplied alpha" : " with alpha";
  return fmt::format("{} x{}{}", to_string(format.type), format.channels, alpha);
}

std::string to_string(Size size) {
  if (size.depth != 1) return fmt::format("{}x{}x{}", size.width, size.height, size.depth);
  return fmt::format("{}x{}", size.width, size.height);
}

Size parse_size(std::string_view text) {
  const std::size_t cross = text.find_first_of("xX");
  const auto width = parse_number<int>(text.substr(0, cross));
  const auto height = cross == std::string_view::npos ? width : parse_number<int>(text.substr(cross + 1));
  if (!width || !height || *width < 1 || *height < 1) {
    fail<InvalidArgument>("'{}' is no size; write WIDTHxHEIGHT, as in 640x480", text);
  }
  return {*width, *height};
}

Size parse_volume_size(std::string_view text) {
  const std::size_t last = text.find_last_of("xX");
  if (last == text.find_first_of("xX")) return parse_size(text);
  const auto depth = parse_number<int>(text.substr(last + 1));
  if (!depth || *depth < 1)
    fail<InvalidArgument>("'{}' is no size; write WIDTHxHEIGHTxDEPTH, as in 5x5x3", text);
  const Size plane = parse_size(text.substr(0, last));
  return {plane.width, plane.height, *depth};
}

}  // namespace glconv
