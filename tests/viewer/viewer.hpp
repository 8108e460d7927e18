#pragma once

#include <glm/ext/vector_int2.hpp>

#include "viewer/desktop.hpp"

namespace glconv::test {

constexpr Color orange = {200, 120, 40};
constexpr Color half_orange = {100, 60, 20};
constexpr Color quarter_orange = {50, 30, 10};
constexpr Color accent = {64, 208, 180};
constexpr Color fault = {255, 110, 104};
constexpr Color amber = {244, 176, 74};
/// The canvas, less its captions and colour scales; the sidebar; and its tabs.
constexpr Rect pictures = {314, 84, 966, 410};
constexpr Rect sidebar = {0, 0, 314, 690};
constexpr Rect tabs = {0, 50, 314, 30};

Image flat(Size size, Color color);
Rect find_in(const Image& shot, Rect area, Color color);

/// The real window. The tests find things by their colours, and assume little about the layout.
struct Viewer : Desktop {
  Rect find(Color color, Rect area = pictures) const { return find_in(screenshot(), area, color); }
  bool shows(Color color, Rect area = pictures) const { return find(color, area).width > 0; }
  void wait_for_only(const std::string& what, Color shown, Color gone, Rect area = pictures) const;
  /// A point on the first filled slider: the first run of the accent colour that is too long for text.
  glm::ivec2 first_slider() const;
  void click(int x, int y) const;
  /// Types it after pressing the keys, and presses Enter.
  void answer(const std::string& keys, const std::string& text) const;
  std::string copied_command(const std::string& expected_part) const;
  Image shot_of(const std::string& arguments, const std::string& environment = "") const;
};

}  // namespace glconv::test
