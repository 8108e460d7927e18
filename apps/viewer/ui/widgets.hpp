#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "viewer/model/camera.hpp"
#include "viewer/ui/theme.hpp"

namespace glconv::viewer {

inline ImVec2 operator+(ImVec2 a, ImVec2 b) { return {a.x + b.x, a.y + b.y}; }
inline ImVec2 operator-(ImVec2 a, ImVec2 b) { return {a.x - b.x, a.y - b.y}; }
inline ImVec2 to_imgui(Point point) { return {static_cast<float>(point.x), static_cast<float>(point.y)}; }
inline Point to_point(ImVec2 point) { return {point.x, point.y}; }

/// A fixed part of the window with no background of its own. End it with ImGui::End().
void begin_area(const char* name, const Box& box, ImVec2 padding, ImGuiWindowFlags flags = 0);

/// For a window that lies over the others.
constexpr ImGuiWindowFlags floating =
    ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_AlwaysAutoResize;
void place_in_middle(float share_down);

void text(std::string_view words, ImU32 ink = color::text, Font face = Font::text);
void wrapped_text(std::string_view words, ImU32 ink = color::dim);
void heading(std::string_view words);
/// At the right end of the heading that was just drawn.
void heading_note(std::string_view words, ImU32 ink = color::dim);
/// Starts a row with a label, and makes the next control fill the rest of it.
void row_label(std::string_view words);
void tooltip(std::string_view words);
/// Moves along the present line, so that something this wide ends it.
void align_right(float width);

ImVec2 text_size(std::string_view words, Font face);
/// `anchor` is the point of the text that lies at `at`: (0, 0) for its top left, (1, 1) for its bottom right.
void draw_text(ImVec2 at, ImVec2 anchor, std::string_view words, ImU32 ink, Font face);
/// Shortened with an ellipsis where it is wider.
std::string fitted(std::string words, float width, Font face);

bool accent_button(const char* label, float width = 0);
bool toggle_button(const char* label, bool& on, float width = 0);
enum class Icon : std::uint8_t { up, down, remove, plus, minus, play, pause, eye, undo, redo };
bool icon_button(const char* id, Icon icon, bool enabled = true);

/// A row of buttons, of which one is chosen. With no width, each is as wide as its label needs.
bool segments(const char* id, const std::vector<std::string>& labels, int& chosen, float width = 0);
template <class Enum>
void segments_for(const char* id, const std::vector<std::string>& labels, Enum& value, float width = 0) {
  int chosen = static_cast<int>(value);
  if (segments(id, labels, chosen, width)) value = static_cast<Enum>(chosen);
}

/// Opens like ImGui::BeginCombo(), and ends with ImGui::EndCombo().
bool begin_choice(const char* id, const std::string& shown);
/// One of its entries, or of a menu's.
bool choice_entry(const std::string& name, std::string_view summary, bool chosen, float name_width = px(130));

/// Returns the new place, from 0 to 1, while it is dragged. The track is filled from `origin`.
std::optional<double> slider(const char* id, std::optional<double> place, float width, double origin = 0);
/// Returns the new text once it has been entered.
std::optional<std::string> text_field(const char* id, std::string value, const std::string& hint = "");
/// The same for several lines, across the whole width.
std::optional<std::string> text_box(const char* id, std::string value);

}  // namespace glconv::viewer
