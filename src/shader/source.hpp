#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "glconv/format.hpp"

namespace glconv::shader {

enum class Stage : std::uint8_t { fragment, compute };

/// A whole shader, from #version on.
struct Source {
  Stage stage = Stage::compute;
  std::string text;
};

using Substitutions = std::initializer_list<std::pair<std::string_view, std::string_view>>;

/// A file under shaders/, with each ${name} replaced. Text that takes a line's place is indented as it was.
std::string embedded(std::string_view file, Substitutions substitutions = {});

/// The vertex shader of every fragment program.
std::string covering_vertex_shader();

/// A constant in f32 or f64, with round-trip digits, whatever the locale.
std::string literal(double value, PixelType type);

/// "float", "dvec3" and so on.
std::string vector_type(PixelType arithmetic, int components);

/// Lines of GLSL, indented by their braces.
class Code {
 public:
  template <class... Args>
  void line(fmt::format_string<Args...> text, Args&&... args) {
    text_.append(2 * depth_, ' ');
    fmt::format_to(std::back_inserter(text_), text, std::forward<Args>(args)...);
    text_ += '\n';
  }
  /// A line that ends in an opening brace.
  void open(std::string_view head = {}) {
    line("{}{}{{", head, head.empty() ? "" : " ");
    ++depth_;
  }
  void close() {
    --depth_;
    line("}}");
  }
  template <class Value>
  void define(std::string_view name, const Value& value) {
    line("#define {} {}", name, value);
  }
  void define_flag(std::string_view name, bool on) { define(name, on ? 1 : 0); }
  /// Whole lines, as they are.
  void append(std::string_view lines) { text_ += lines; }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::size_t depth_ = 0;
};

/// The #version line, and the types Real and Real4 that arithmetic is done in.
Code preamble(Stage stage, PixelType arithmetic);

/// Declares `unknown_zero`: if `hidden`, as a uniform that is never set. Compilers keep results for their
/// next use, and unroll loops to start all loads at once, even where the values then spill. Adding a multiple
/// of it makes an index look new, and a loop's length unknown.
std::string_view unknown_zero(bool hidden);

}  // namespace glconv::shader
