#pragma once

#include "viewer/ui/file_dialog.hpp"
#include "viewer/ui/input.hpp"
#include "viewer/ui/parts.hpp"

namespace glconv::viewer {

/// Lays out the window's parts, and draws them.
class Interface {
 public:
  /// Without a scale, it follows the screen's.
  Interface(Window& window, Session& session, std::optional<float> scale);
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;
  ~Interface();

  /// Takes in what has happened, and returns whether that calls for a frame.
  bool wants_frame();
  /// Draws a frame, but does not present it. Returns false if it only took in the user's input.
  bool draw();
  double seconds_to_wait() const;

 private:
  void start_frame();
  void serve(Request request);
  void sidebar(const Box& box);
  void render(const Box& canvas, const std::vector<Drawing>& drawings, bool hurried);

  Window& window_;
  Session& session_;
  std::optional<float> chosen_scale_;
  float scale_ = 0;
  bool software_;
  Display display_;
  Input input_;
  FileDialog file_dialog_;
  /// As the last frame left it.
  std::string drawn_formula_;
  /// ImGui shows the effect of a click, or the size of a new overlay, a frame or two later.
  int frames_owed_ = 0;
  int rendered_number_ = 0;
  /// Until then, a frame may wait for the result that is on its way.
  Clock::time_point render_by_;
  bool has_skipped_ = false;
};

}  // namespace glconv::viewer
