#pragma once

#include <array>
#include <functional>

#include "cli/shell.hpp"

namespace glconv::test {

using Color = std::array<int, 3>;

/// The smallest rectangle around the pixels of a colour, give or take one level. Empty if there are none.
Rect find_color(ImageView shot, Color color);

/// The bytes of a .npy file with these u16 values, in a shape such as "2, 3, 4".
std::string npy_of(const std::string& shape, const Image& values);

/// A virtual screen of 1280x720 for the window, with a user's keyboard and mouse.
class Desktop : public Shell {
 public:
  Desktop();
  Desktop(const Desktop&) = delete;
  Desktop& operator=(const Desktop&) = delete;
  ~Desktop();

  /// The command, as it runs on this screen.
  std::string on_screen(const std::string& command) const;
  /// Starts `glconv view`, and returns at once.
  void open_window(const std::string& arguments);
  /// Presses its key for that, and checks that it ends well.
  void close_window();
  void kill_window();
  void xdotool(const std::string& commands) const;
  void drag(int from_x, int from_y, int to_x, int to_y) const;
  std::string clipboard() const;
  Image screenshot() const;

  /// Ends the test if it does not come true, however long a busy machine may reasonably take.
  void wait_until(const std::string& what, const std::function<bool()>& condition) const;

 private:
  std::string folder_;
  std::string server_;
  std::string display_;
};

}  // namespace glconv::test
