#include "viewer/ui/widgets.hpp"

#include <imgui_stdlib.h>

#include <algorithm>

namespace glconv::viewer {
namespace {

ImVec2 middle_of_item() {
  const ImVec2 sum = ImGui::GetItemRectMin() + ImGui::GetItemRectMax();
  return {std::floor(sum.x / 2), std::floor(sum.y / 2)};
}

void draw_icon(ImVec2 middle, Icon icon, ImU32 ink) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const float arm = px(4);
  const float thickness = 1.5F * px(4) / 4;
  const auto stroke = [&](std::initializer_list<ImVec2> points) {
    for (const ImVec2 point : points) list.PathLineTo(middle + ImVec2(point.x * arm, point.y * arm));
    list.PathStroke(ink, 0, thickness);
  };
  if (icon == Icon::up) stroke({{-1, 0.5}, {0, -0.5}, {1, 0.5}});
  if (icon == Icon::down) stroke({{-1, -0.5}, {0, 0.5}, {1, -0.5}});
  if (icon == Icon::plus || icon == Icon::minus) stroke({{-1.1F, 0}, {1.1F, 0}});
  if (icon == Icon::plus) stroke({{0, -1.1F}, {0, 1.1F}});
  if (icon == Icon::play)
    list.AddTriangleFilled(middle + ImVec2(-arm, -1.3F * arm), middle + ImVec2(1.3F * arm, 0),
                           middle + ImVec2(-arm, 1.3F * arm), ink);
  if (icon == Icon::pause) {
    stroke({{-0.6F, -1.2F}, {-0.6F, 1.2F}});
    stroke({{0.6F, -1.2F}, {0.6F, 1.2F}});
  }
  if (icon == Icon::eye) {
    stroke({{-1.6F, 0}, {-0.6F, -0.9F}, {0.6F, -0.9F}, {1.6F, 0}, {0.6F, 0.9F}, {-0.6F, 0.9F}, {-1.6F, 0}});
    list.AddCircleFilled(middle, 0.45F * arm, ink);
  }
  if (icon == Icon::undo || icon == Icon::redo) {
    const float way = icon == Icon::undo ? -1 : 1;
    stroke({{0.5F * way, -1.3F}, {1.3F * way, -0.5F}, {0.5F * way, 0.3F}});
    stroke({{1.3F * way, -0.5F},
            {-0.7F * way, -0.5F},
            {-1.3F * way, 0},
            {-1.3F * way, 0.7F},
            {-0.7F * way, 1.2F},
            {0, 1.2F}});
  }
  if (icon != Icon::remove) return;
  stroke({{-0.9F, -0.9F}, {0.9F, 0.9F}});
  stroke({{-0.9F, 0.9F}, {0.9F, -0.9F}});
}

bool colored_button(const char* label, float width, ImU32 ground, ImU32 hovered, ImU32 ink) {
  ImGui::PushStyleColor(ImGuiCol_Button, ground);
  ImGui::PushStyleColor(ImGuiCol_ButtonHovered, hovered);
  ImGui::PushStyleColor(ImGuiCol_ButtonActive, hovered);
  ImGui::PushStyleColor(ImGuiCol_Text, ink);
  const bool pressed = ImGui::Button(label, {width, 0});
  ImGui::PopStyleColor(4);
  return pressed;
}

bool state_button(const char* label, bool on, float width, ImU32 ground) {
  return on ? colored_button(label, width, color::accent_wash, color::accent_wash, color::accent)
            : colored_button(label, width, ground, color::raised, color::dim);
}

std::optional<std::string> once_entered(bool changed, const std::string& value) {
  // ImGui reports that an edit has ended after it has let go of the text.
  static std::string draft;
  if (changed) draft = value;
  return ImGui::IsItemDeactivatedAfterEdit() ? std::optional(draft) : std::nullopt;
}

}  // namespace

void begin_area(const char* name, const Box& box, ImVec2 padding, ImGuiWindowFlags flags) {
  ImGui::SetNextWindowPos(to_imgui(box.min));
  ImGui::SetNextWindowSize(to_imgui(box.size()));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, padding);
  ImGui::Begin(name, nullptr,
               flags | ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoBringToFrontOnFocus |
                   ImGuiWindowFlags_NoFocusOnAppearing | ImGuiWindowFlags_NoScrollWithMouse);
  ImGui::PopStyleVar();
}

void place_in_middle(float share_down) {
  const ImVec2 window = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({window.x / 2, window.y * share_down}, ImGuiCond_Always, {0.5, 0.5});
}

void text(std::string_view words, ImU32 ink, Font face) {
  ImGui::PushFont(font(face));
  ImGui::PushStyleColor(ImGuiCol_Text, ink);
  ImGui::TextUnformatted(words.data(), words.data() + words.size());
  ImGui::PopStyleColor();
  ImGui::PopFont();
}

void wrapped_text(std::string_view words, ImU32 ink) {
  ImGui::PushTextWrapPos();
  text(words, ink);
  ImGui::PopTextWrapPos();
}

void heading(std::string_view words) {
  if (ImGui::GetCursorPosY() > ImGui::GetCursorStartPos().y + ImGui::GetScrollY()) ImGui::Dummy({0, px(4)});
  text(words, color::dim, Font::small);
}

void heading_note(std::string_view words, ImU32 ink) {
  const float right = ImGui::GetWindowPos().x + ImGui::GetContentRegionMax().x;
  draw_text({right, ImGui::GetItemRectMin().y}, {1, 0}, words, ink, Font::small);
}

void row_label(std::string_view words) {
  const float start = ImGui::GetCursorPosX();
  ImGui::AlignTextToFramePadding();
  text(words, color::dim);
  ImGui::SameLine(start + px(78));
  ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x);
}

void tooltip(std::string_view words) {
  if (words.empty() || !ImGui::IsItemHovered() || ImGui::IsAnyItemActive()) return;
  ImGui::BeginTooltip();
  ImGui::PushTextWrapPos(px(420));
  text(words);
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

void align_right(float width) {
  ImGui::SameLine();
  ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), ImGui::GetContentRegionMax().x - width));
}

ImVec2 text_size(std::string_view words, Font face) {
  return font(face)->CalcTextSizeA(font(face)->FontSize, FLT_MAX, 0, words.data(),
                                   words.data() + words.size());
}

void draw_text(ImVec2 at, ImVec2 anchor, std::string_view words, ImU32 ink, Font face) {
  const ImVec2 size = text_size(words, face);
  ImGui::GetWindowDrawList()->AddText(font(face), font(face)->FontSize,
                                      at - ImVec2(size.x * anchor.x, size.y * anchor.y), ink, words.data(),
                                      words.data() + words.size());
}

std::string fitted(std::string words, float width, Font face) {
  if (text_size(words, face).x <= width) return words;
  const char* end = nullptr;
  font(face)->CalcTextSizeA(font(face)->FontSize, width - text_size("…", face).x, 0, words.c_str(), nullptr,
                            &end);
  words.resize(end - words.c_str());
  return words + "…";
}

bool accent_button(const char* label, float width) {
  ImGui::PushFont(font(Font::strong));
  const bool pressed =
      colored_button(label, width, color::accent, IM_COL32(112, 228, 204, 255), color::canvas);
  ImGui::PopFont();
  return pressed;
}

bool toggle_button(const char* label, bool& on, float width) {
  const bool pressed = state_button(label, on, width, color::well);
  if (pressed) on = !on;
  return pressed;
}

bool icon_button(const char* id, Icon icon, bool enabled) {
  const float side = ImGui::GetFrameHeight();
  const bool pressed = ImGui::InvisibleButton(id, {side, side});
  const bool lit = enabled && ImGui::IsItemHovered();
  if (lit) {
    ImGui::GetWindowDrawList()->AddRectFilled(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(),
                                              color::hovered, px(4));
  }
  draw_icon(middle_of_item(), icon, lit ? color::text : color::with_alpha(color::dim, enabled ? 255 : 70));
  return pressed && enabled;
}

bool segments(const char* id, const std::vector<std::string>& labels, int& chosen, float width) {
  float natural = 0;
  for (const std::string& label : labels) natural += std::ceil(text_size(label, Font::text).x);
  const auto count = static_cast<float>(labels.size());
  const float margins = width > 0 ? (width - natural) / count : px(22);
  const ImVec2 start = ImGui::GetCursorScreenPos();
  ImGui::GetWindowDrawList()->AddRectFilled(
      start, start + ImVec2(natural + count * margins, ImGui::GetFrameHeight()), color::well, px(4));

  const int before = chosen;
  ImGui::PushID(id);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, ImGui::GetStyle().FramePadding.y});
  for (int i = 0; i < std::ssize(labels); ++i) {
    if (i > 0) ImGui::SameLine(0, 0);
    const float own = std::round(std::ceil(text_size(labels[i], Font::text).x) + margins);
    const float rest = width - (ImGui::GetCursorScreenPos().x - start.x);
    if (state_button(labels[i].c_str(), i == before, width > 0 && i + 1 == std::ssize(labels) ? rest : own,
                     0))
      chosen = i;
  }
  ImGui::PopStyleVar();
  ImGui::PopID();
  return chosen != before;
}

bool begin_choice(const char* id, const std::string& shown) {
  const ImVec2 start = ImGui::GetCursorScreenPos();
  const ImVec2 size(ImGui::CalcItemWidth(), ImGui::GetFrameHeight());
  const bool lit = ImGui::IsWindowHovered() && ImGui::IsMouseHoveringRect(start, start + size);
  ImGui::GetWindowDrawList()->AddRectFilled(start, start + size, lit ? color::hovered : color::raised, px(4));
  draw_icon(start + ImVec2(size.x - size.y / 2, size.y / 2), Icon::down, color::dim);
  ImGui::PushStyleColor(ImGuiCol_FrameBg, 0U);
  ImGui::PushStyleColor(ImGuiCol_FrameBgHovered, 0U);
  const bool open =
      ImGui::BeginCombo(id, shown.c_str(), ImGuiComboFlags_NoArrowButton | ImGuiComboFlags_HeightLargest);
  ImGui::PopStyleColor(2);
  return open;
}

bool choice_entry(const std::string& name, std::string_view summary, bool chosen, float name_width) {
  const bool picked = ImGui::Selectable(name.c_str(), chosen);
  if (!summary.empty()) {
    ImGui::SameLine(name_width);
    text(summary.substr(0, summary.find('\n')), color::dim);
  }
  return picked;
}

std::optional<double> slider(const char* id, std::optional<double> place, float width, double origin) {
  const float radius = px(6);
  ImGui::InvisibleButton(id, {std::max(width, 4 * radius), ImGui::GetFrameHeight()});
  const float left = ImGui::GetItemRectMin().x + radius;
  const float length = ImGui::GetItemRectSize().x - 2 * radius;
  std::optional<double> dragged;
  if (ImGui::IsItemActive())
    place = dragged = std::clamp((ImGui::GetMousePos().x - left) / length, 0.0F, 1.0F);

  ImDrawList& list = *ImGui::GetWindowDrawList();
  const auto at = [&](double share) {
    return ImVec2(left + length * static_cast<float>(share), middle_of_item().y);
  };
  const auto track = [&](double from, double to, ImU32 ink) {
    list.AddRectFilled(at(from) - ImVec2(px(2), px(2)), at(to) + ImVec2(px(2), px(2)), ink, px(2));
  };
  track(0, 1, color::hovered);
  if (!place) return dragged;
  track(std::min(origin, *place), std::max(origin, *place), color::accent);
  list.AddCircleFilled(at(*place), radius + (ImGui::IsItemHovered() || dragged ? px(1) : 0), color::text, 24);
  return dragged;
}

std::optional<std::string> text_field(const char* id, std::string value, const std::string& hint) {
  const bool changed = ImGui::InputTextWithHint(id, hint.c_str(), &value, ImGuiInputTextFlags_AutoSelectAll);
  return once_entered(changed, value);
}

std::optional<std::string> text_box(const char* id, std::string value) {
  const auto lines = std::clamp<float>(std::ranges::count(value, '\n') + 1.5F, 1.5F, 14);
  const bool changed = ImGui::InputTextMultiline(
      id, &value, {ImGui::GetContentRegionAvail().x, lines * ImGui::GetTextLineHeight()});
  return once_entered(changed, value);
}

}  // namespace glconv::viewer
