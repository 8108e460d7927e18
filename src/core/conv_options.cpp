#include "core/names.hpp"
#include "core/numbers.hpp"
#include "glconv/convolution.hpp"

namespace glconv {
namespace {

constexpr std::array<std::string_view, 6> border_names = {"replicate",  "zero", "symmetric",
                                                          "reflect101", "wrap", "constant=V"};
constexpr std::array<std::string_view, 3> shape_names = {"same", "full", "valid"};
constexpr std::array<std::string_view, 6> color_names = {"auto",     "each", "keep-alpha",
                                                         "weighted", "luma", "first"};
constexpr std::array<std::string_view, 4> missing_names = {"auto", "spread", "interpolate", "keep"};

}  // namespace

Border parse_border(std::string_view text) {
  if (text == "reflect") {
    fail<InvalidArgument>(
        "tools disagree on the border 'reflect'; use symmetric (repeats the edge pixel) or reflect101 (does "
        "not)");
  }
  constexpr std::string_view constant = "constant=";
  if (!text.starts_with(constant)) return {parse_name<BorderMode>("border", border_names, text)};
  const auto value = parse_number<double>(text.substr(constant.size()));
  if (!value) fail<InvalidArgument>("the border '{}' needs a number, as in constant=128", text);
  return Border::constant(*value);
}

std::string to_string(Border border) {
  if (border.mode == BorderMode::constant && border.value != 0)
    return fmt::format("constant={}", border.value);
  return std::string(border_names[static_cast<std::size_t>(border.mode)]);
}

Shape parse_shape(std::string_view text) { return parse_name<Shape>("shape", shape_names, text); }
std::string_view to_string(Shape shape) { return shape_names[static_cast<std::size_t>(shape)]; }

ColorMode parse_color_mode(std::string_view text) {
  return parse_name<ColorMode>("color mode", color_names, text);
}
std::string_view to_string(ColorMode mode) { return color_names[static_cast<std::size_t>(mode)]; }

Missing parse_missing(std::string_view text) {
  return parse_name<Missing>("way with missing pixels", missing_names, text);
}
std::string_view to_string(Missing mode) { return missing_names[static_cast<std::size_t>(mode)]; }

}  // namespace glconv
