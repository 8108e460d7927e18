#include "viewer/model/keys.hpp"

#include <algorithm>
#include <array>

namespace glconv::viewer {
namespace {

/// For a pair of keys, of which the first means less and the second more.
int direction(int which) { return 2 * which - 1; }

template <Mode Chosen>
void show(ViewState& view, int /*which*/) {
  view.mode = Chosen;
}

template <auto Member, auto Chosen>
void toggle(ViewState& view, int /*which*/) {
  view.look.*Member = view.look.*Member == Chosen ? decltype(Chosen)() : Chosen;
}

void normalize(ViewState& view, int which) {
  toggle<&Look::range, Range::normalize>(view, which);
  view.look.held.clear();
}

constexpr std::array<std::array<std::string_view, 2>, 4> axis_keys = {
    {{",", "."}, {"[", "]"}, {";", "'"}, {"<", ">"}}};

template <int Number>
Binding along_axis(std::string_view help) {
  return {"Planes", {axis_keys[Number][0], axis_keys[Number][1]}, help, [](ViewState& view, int which) {
            view.navigation.step(Number, direction(which));
          }};
}

void step_series(ViewState& view, int which) {
  view.navigation.choose_series(view.navigation.place().series + direction(which));
}

template <class Enum>
void advance(Enum& value, Enum last) {
  value = value == last ? Enum() : static_cast<Enum>(static_cast<int>(value) + 1);
}

void pan(ViewState& view, int which) {
  constexpr double stride = 64;
  constexpr std::array<Point, 4> ways = {Point(1, 0), Point(-1, 0), Point(0, 1), Point(0, -1)};
  view.camera.pan(ways.at(which) * stride);
}

void expose(ViewState& view, int which) {
  view.look.exposure =
      std::clamp(view.look.exposure + direction(which) / 2.0, -Look::most_stops, Look::most_stops);
}

void next_panel(ViewState& view, int /*which*/) {
  if (view.panels_shown) advance(view.panel, Panel::glsl);
  view.panels_shown = true;
}

}  // namespace

std::span<const Binding> bindings() {
  using View = ViewState&;
  static const std::vector<Binding> table = {
      {"Compare", {"1"}, "Side by side", show<Mode::side_by_side>},
      {"Compare", {"2"}, "Wipe", show<Mode::wipe>},
      {"Compare", {"3"}, "Result alone", show<Mode::result>},
      {"Compare", {"4"}, "Result minus original", show<Mode::difference>},
      {"Compare", {"5"}, "GPU minus CPU reference", show<Mode::error>},
      {"Compare",
       {"Space"},
       "Hold to flip to the original",
       [](View v, int) { v.flipped = true; },
       Request::none,
       [](View v) { v.flipped = false; }},

      {"Move", {"Drag"}, "Pan, or move the wipe"},
      {"Move", {"Wheel"}, "Zoom at the cursor"},
      {"Move", {"Left", "Right", "Up", "Down"}, "Pan", pan},
      {"Move",
       {"-", "+", "="},
       "Zoom out, in",
       [](View v, int which) { v.camera.step_zoom(direction(which)); }},
      {"Move", {"f"}, "Fit", [](View v, int) { v.camera.fitted = true; }},
      {"Move", {"0"}, "Actual size, 1:1", [](View v, int) { v.camera.zoom_to(1); }},
      {"Move", {"w"}, "Jump to the worst pixel", show<Mode::error>, Request::worst_pixel},

      along_axis<0>("Along the first slider"),
      along_axis<1>("Along the second"),
      along_axis<2>("Along the third"),
      along_axis<3>("Along the fourth"),
      {"Planes", {"PgUp", "PgDn"}, "Previous, next image", step_series},
      {"Planes", {"Enter"}, "Play, or stop", [](View v, int) { v.navigation.toggle_play(); }},

      {"Inspect", {"C", "c"}, "Previous, next channel", [](View v, int i) { v.step_channel(direction(i)); }},
      {"Inspect", {"E", "e"}, "Exposure down, up", expose},
      {"Inspect", {"n"}, "Normalise", normalize},
      {"Inspect", {"k"}, "Keep the black and white points", nullptr, Request::hold},
      {"Inspect", {"u"}, "Unlink the scales, or link them", toggle<&Look::linked, true>},
      {"Inspect", {"g"}, "Gamma, for linear values", toggle<&Look::stretch, Stretch::gamma>},
      {"Inspect", {"s"}, "Next stretch", [](View v, int) { advance(v.look.stretch, Stretch::asinh); }},
      {"Inspect", {"m"}, "Next colour map", [](View v, int) { advance(v.look.map, ColorMap::cividis); }},
      {"Inspect", {"r"}, "Reset the display", [](View v, int) { v.look = {}; }},
      {"Inspect", {"l"}, "Line profile", [](View v, int) { v.profile_shown = !v.profile_shown; }},
      {"Inspect", {"Right drag"}, "Draw its line"},

      {"Work", {"Ctrl+O"}, "Open a file, or drop one", nullptr, Request::open},
      {"Work", {"Ctrl+S"}, "Save the result", nullptr, Request::save},
      {"Work", {"Ctrl+Shift+S"}, "Save the pipeline", nullptr, Request::save_pipeline},
      {"Work", {"Ctrl+C"}, "Copy the command line", nullptr, Request::copy_command},
      {"Work", {"Ctrl+Z"}, "Undo", nullptr, Request::undo},
      {"Work", {"Ctrl+Y", "Ctrl+Shift+Z"}, "Redo", nullptr, Request::redo},
      {"Work", {"Ctrl+R"}, "Restore unsaved work", nullptr, Request::restore},
      {"Work", {"t"}, "Tune the selected step", nullptr, Request::tune},
      {"Work", {"p"}, "Next panel", next_panel},
      {"Work", {"h"}, "Hide or show the panels", [](View v, int) { v.panels_shown = !v.panels_shown; }},
      {"Work", {"?", "F1"}, "This help", [](View v, int) { v.help_shown = !v.help_shown; }},
      {"Work",
       {"Esc"},
       "Close help and messages",
       [](View v, int) { v.help_shown = false; },
       Request::dismiss},
      {"Work", {"Ctrl+Q"}, "Quit", nullptr, Request::quit},
  };
  return table;
}

std::string keys_for_axis(int axis) {
  return axis < std::ssize(axis_keys) ? fmt::format("{}  and  {}", axis_keys[axis][0], axis_keys[axis][1])
                                      : "";
}

Request press_key(ViewState& view, std::string_view key) {
  for (const Binding& binding : bindings()) {
    const auto found = std::ranges::find(binding.keys, key);
    if (found == binding.keys.end()) continue;
    if (binding.press != nullptr) binding.press(view, static_cast<int>(found - binding.keys.begin()));
    return binding.request;
  }
  return Request::none;
}

void release_key(ViewState& view, std::string_view key) {
  for (const Binding& binding : bindings()) {
    if (binding.release != nullptr && std::ranges::count(binding.keys, key) > 0) binding.release(view);
  }
}

}  // namespace glconv::viewer
