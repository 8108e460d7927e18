#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <glm/ext/vector_int2.hpp>

#include "viewer/model/camera.hpp"
#include "viewer/model/look.hpp"
#include "viewer/model/navigation.hpp"

namespace glconv::viewer {

enum class Mode : std::uint8_t { side_by_side, wipe, result, difference, error };
enum class Panel : std::uint8_t { filter, formula, tune, glsl };

Mode parse_mode(const std::string& name);

/// From one pixel of the original to another.
struct Line {
  glm::ivec2 from{0};
  glm::ivec2 to{0};
};

/// Everything about how the pictures are shown. None of it changes the result.
struct ViewState {
  Navigation navigation = {};
  Mode mode = Mode::side_by_side;
  /// While the flip key is held.
  bool flipped = false;
  /// The divider's place, as a share of the canvas's width.
  double wipe = 0.5;
  Camera camera = {};
  Look look = {};
  /// Of the image.
  int channels = 1;
  /// The profile along `line` takes the histogram's place. Without a line, it is the middle row's.
  bool profile_shown = false;
  std::optional<Line> line = {};
  Panel panel = Panel::filter;
  bool panels_shown = true;
  bool help_shown = false;

  /// Goes round all channels together, then each one.
  void step_channel(int direction);
  /// The layer that the histogram describes.
  Layer subject() const;
};

struct Pane {
  Layer layer = Layer::result;
  /// The camera looks at the middle of this.
  Box frame;
  /// The part of the frame that is drawn.
  Box clip;

  bool operator==(const Pane&) const = default;
};

/// Side by side, the panes are `gap` apart, and one above the other where that shows the image much larger.
std::vector<Pane> arrange_panes(const ViewState& view, const Box& canvas, Size image, double gap);

}  // namespace glconv::viewer
