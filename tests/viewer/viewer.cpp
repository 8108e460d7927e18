#include "viewer/viewer.hpp"

#include <fmt/core.h>

namespace glconv::test {

Image flat(Size size, Color color) {
  Image image(size, {PixelType::u8, 3});
  for (int i = 0; i < 3 * size.area(); ++i) image.view().row<std::uint8_t>(0)[i] = color[i % 3];
  return image;
}

Rect find_in(const Image& shot, Rect area, Color color) {
  const Rect found = find_color(shot.view().region(area), color);
  return found.width == 0 ? found : Rect{found.x + area.x, found.y + area.y, found.width, found.height};
}

void Viewer::wait_for_only(const std::string& what, Color shown, Color gone, Rect area) const {
  wait_until(what, [&] { return shows(shown, area) && !shows(gone, area); });
}

glm::ivec2 Viewer::first_slider() const {
  const Image shot = screenshot();
  for (int y = 0; y < sidebar.height; ++y) {
    const Rect run = find_in(shot, {0, y, sidebar.width, 1}, accent);
    if (run.width > 20 && find_in(shot, {run.x, y, 20, 3}, accent).size() == Size{20, 3} && y > 100)
      return {run.x + 5, y + 1};
  }
  return {0, 0};
}

std::string Viewer::copied_command(const std::string& expected_part) const {
  std::string command;
  wait_until("the command has " + expected_part, [&] {
    xdotool("key ctrl+c");
    return (command = clipboard()).find(expected_part) != std::string::npos;
  });
  return command;
}

Image Viewer::shot_of(const std::string& arguments, const std::string& environment) const {
  succeed(on_screen(fmt::format("{} glconv view {} --screenshot shot.png", environment, arguments)));
  return load("shot.png");
}

void Viewer::click(int x, int y) const { xdotool(fmt::format("mousemove {} {} click 1", x, y)); }

void Viewer::answer(const std::string& keys, const std::string& text) const {
  xdotool(fmt::format("key {} type '{}'", keys, text));
  xdotool("key Return");
}

}  // namespace glconv::test
