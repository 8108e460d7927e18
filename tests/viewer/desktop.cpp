#include "viewer/desktop.hpp"

#include <arpa/inet.h>
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <thread>
#include <vector>

namespace glconv::test {
namespace {

constexpr Size screen{1280, 720};

std::string first_line(const Outcome& outcome) { return outcome.out.substr(0, outcome.out.find('\n')); }

}  // namespace

Rect find_color(ImageView shot, Color color) {
  int left = shot.width();
  int top = shot.height();
  int right = -1;
  int bottom = -1;
  const std::ptrdiff_t stride = shot.strides().pixel;
  for (int y = 0; y < shot.height(); ++y) {
    const auto* pixel = shot.row<std::uint8_t>(y);
    const int* wanted = color.data();
    for (int x = 0, width = shot.width(); x < width; ++x, pixel += stride) {
      if (abs(pixel[0] - wanted[0]) > 1 || abs(pixel[1] - wanted[1]) > 1 || abs(pixel[2] - wanted[2]) > 1)
        continue;
      left = std::min(left, x);
      right = std::max(right, x);
      top = std::min(top, y);
      bottom = y;
    }
  }
  return right < 0 ? Rect() : Rect{left, top, right + 1 - left, bottom + 1 - top};
}

std::string npy_of(const std::string& shape, const Image& values) {
  const std::string header =
      fmt::format("{{'descr': '<u2', 'fortran_order': False, 'shape': ({}), }}", shape);
  return std::string("\x93NUMPY\1\0\x76\0", 10) + fmt::format("{:<117}\n", header) +
         std::string(values.view().row<char>(0), 2 * values.size().volume());
}

// The time limit keeps the server from outliving a test that is killed.
Desktop::Desktop()
    : folder_(first_line(succeed("pwd"))),
      server_(first_line(succeed(fmt::format(
          "timeout 600 Xvfb -displayfd 3 -screen 0 {}x24 -fbdir . -nolisten tcp -noreset 3>display "
          ">server.log 2>&1 & echo $!",
          to_string(screen))))) {
  wait_until("Xvfb starts", [&] { return !(display_ = first_line(run("cat display"))).empty(); });
}

// The window goes with its server.
Desktop::~Desktop() { run("kill " + server_); }

std::string Desktop::on_screen(const std::string& command) const {
  return fmt::format("export DISPLAY=:{} TMPDIR=\"$PWD\" XDG_STATE_HOME=\"$PWD/.state\"; {}", display_,
                     command);
}

void Desktop::open_window(const std::string& arguments) {
  succeed(on_screen(fmt::format(
      "rm -f status; (glconv view {} & echo $! >process; wait $!; echo $? >status) >window.log 2>&1 &",
      arguments)));
  // With no window manager, keys go to the window under the mouse.
  xdotool("mousemove 5 5");
}

void Desktop::close_window() {
  xdotool("key ctrl+q");
  wait_until("the window closes", [&] { return !run("cat status").out.empty(); });
  CHECK(run("cat status window.log").out == "0\n");
}

void Desktop::kill_window() {
  succeed("kill -KILL $(cat process)");
  wait_until("the window is gone", [&] { return !run("cat status").out.empty(); });
}

void Desktop::xdotool(const std::string& commands) const { succeed(on_screen("xdotool " + commands)); }

void Desktop::drag(int from_x, int from_y, int to_x, int to_y) const {
  xdotool(fmt::format("mousemove {} {} mousedown 1 mousemove {} {} mouseup 1", from_x, from_y, to_x, to_y));
}

std::string Desktop::clipboard() const {
  return run(on_screen("timeout 20 xclip -o -selection clipboard")).out;
}

/// Xvfb keeps its screen in an XWD file: a header that starts with its own size, a palette, then BGRX pixels.
Image Desktop::screenshot() const {
  constexpr int palette_size_field = 19;
  constexpr std::streamoff bytes_per_color = 12;
  std::ifstream file(folder_ + "/Xvfb_screen0", std::ios::binary);
  std::array<std::uint32_t, palette_size_field + 1> header{};
  file.read(reinterpret_cast<char*>(header.data()), sizeof header);
  file.seekg(ntohl(header[0]) + bytes_per_color * ntohl(header[palette_size_field]));
  std::vector<char> pixels(4 * screen.area());
  file.read(pixels.data(), std::ssize(pixels));
  return Image(ImageView(&pixels[2], screen, {PixelType::u8, 3}, {std::ptrdiff_t{4} * screen.width, 4, -1}));
}

void Desktop::wait_until(const std::string& what, const std::function<bool()>& condition) const {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(90);
  bool met = false;
  while (!(met = condition()) && std::chrono::steady_clock::now() < limit) {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
  }
  REQUIRE_MESSAGE(met, "waited in vain until ", what, "\n", run("cat server.log window.log").out);
}

}  // namespace glconv::test
