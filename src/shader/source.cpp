#include "shader/source.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "core/fail.hpp"
#include "shader/tokens.hpp"

namespace glconv::shader {
namespace {

std::string_view lookup(Substitutions substitutions, std::string_view name) {
  const auto* found =
      std::ranges::find_if(substitutions, [&](const auto& pair) { return pair.first == name; });
  if (found == substitutions.end()) fail("no text was given for ${{{}}} in a shader", name);
  return found->second;
}

void append_expanded(std::string& text, std::string_view line, Substitutions substitutions) {
  const std::string_view indent = line.substr(0, line.find_first_not_of(' '));
  for (std::size_t start = line.find("${"); start != line.npos; start = line.find("${")) {
    const std::size_t end = line.find('}', start);
    text += line.substr(0, start);
    bool first = true;
    for (const auto piece : lines_of(lookup(substitutions, line.substr(start + 2, end - start - 2)))) {
      if (!std::exchange(first, false)) text.append("\n").append(indent);
      text += piece;
    }
    line.remove_prefix(end + 1);
  }
  text.append(line).append("\n");
}

}  // namespace

std::string embedded(std::string_view file, Substitutions substitutions) {
  static const std::map<std::string_view, std::string_view> files = {
#include "shaders.inc"
  };
  std::string text = "\n";
  for (const auto line : lines_of(files.at(file))) append_expanded(text, line, substitutions);
  return text;
}

std::string covering_vertex_shader() { return "#version 330 core\n" + embedded("cover.vert"); }

std::string literal(double value, PixelType type) {
  const bool wide = type == PixelType::f64;
  std::string text = wide ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return wide ? text + "lf" : text;
}

std::string vector_type(PixelType arithmetic, int components) {
  const bool wide = arithmetic == PixelType::f64;
  if (components == 1) return wide ? "double" : "float";
  return fmt::format("{}vec{}", wide ? "d" : "", components);
}

Code preamble(Stage stage, PixelType arithmetic) {
  Code code;
  code.line("#version {} core", stage == Stage::compute ? 430 : 330);
  code.define_flag("FLOAT64", arithmetic == PixelType::f64);
  code.define("Real", vector_type(arithmetic, 1));
  code.define("Real4", vector_type(arithmetic, 4));
  return code;
}

std::string_view unknown_zero(bool hidden) {
  return hidden ? "uniform int unknown_zero;\n" : "const int unknown_zero = 0;\n";
}

}  // namespace glconv::shader
