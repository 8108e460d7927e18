#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>

#include "viewer/model/edits.hpp"
#include "viewer/ui/parts.hpp"
#include "viewer/ui/widgets.hpp"

// It alone has the text box's scrolling, and lets a drag take the mouse from it.
#include <imgui_internal.h>

namespace glconv::viewer {
namespace {

/// Where a text box shows each part of its text.
struct TextPlaces {
  Box box_of(Span span) const {
    const std::string_view before = text.substr(0, span.begin);
    const std::string_view own = text.substr(span.begin, span.end - span.begin);
    const auto line = static_cast<float>(std::ranges::count(before, '\n'));
    const ImVec2 min = corner + ImVec2(text_size(before.substr(before.rfind('\n') + 1), Font::mono).x,
                                       line * font(Font::mono)->FontSize);
    return {to_point(min), to_point(min + ImVec2(std::max(text_size(own, Font::mono).x, px(7)),
                                                 font(Font::mono)->FontSize))};
  }

  std::string_view text;
  ImVec2 corner;
};

/// The word or the character that an error points at.
Span blamed_span(const std::string& text, const Blame& blame) {
  std::size_t begin = 0;
  for (int line = 1; line < blame.line && text.find('\n', begin) != text.npos; ++line)
    begin = text.find('\n', begin) + 1;
  const std::size_t line_end = std::min(text.find('\n', begin), text.size());
  begin = std::min(begin + blame.column - 1, line_end);
  return {begin, std::min(text.find_first_of(" ()[],=;", begin + 1), line_end)};
}

void drag_numbers(Session& session, const Outline& outline, const TextPlaces& places, ImGuiWindow& box) {
  static struct {
    std::optional<std::size_t> number;
    std::string first_value;
  } drag;
  const ImGuiID id = ImGui::GetID("number");
  const bool is_dragging = ImGui::GetActiveID() == id;
  const bool may_point = ImGui::GetCurrentContext()->HoveredWindow == &box;
  for (std::size_t i = 0; i < outline.numbers.size(); ++i) {
    if (outline.numbers[i].is_matrix) continue;
    const Box own = places.box_of(outline.numbers[i].span);
    const bool is_lit =
        is_dragging ? drag.number == i : may_point && own.contains(to_point(ImGui::GetMousePos()));
    box.DrawList->AddRectFilled(to_imgui(own.min) - ImVec2(px(1), 0), to_imgui(own.max) + ImVec2(px(1), 0),
                                color::with_alpha(color::accent, is_lit ? 100 : 45), px(3));
    if (!is_lit) continue;
    ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) drag = {i, outline.at(outline.numbers[i].span)};
  }
  if (!drag.number) return;
  const ImGuiIO& io = ImGui::GetIO();
  const float distance = (io.MousePos.x - io.MouseClickedPos[ImGuiMouseButton_Left].x) / px(8) * 8;
  if ((is_dragging || std::abs(distance) > 3) && *drag.number < outline.numbers.size()) {
    ImGui::SetActiveID(id, ImGui::GetCurrentWindow());
    session.design.formula =
        outline.with(outline.numbers[*drag.number].span, dragged_number(drag.first_value, distance));
  }
  if (ImGui::IsMouseDown(ImGuiMouseButton_Left)) return;
  drag.number.reset();
  if (ImGui::GetActiveID() == id) ImGui::ClearActiveID();
}

void formula_box(Session& session, const std::optional<Blame>& blame) {
  std::string edited = session.design.formula;
  ImGui::PushFont(font(Font::mono));
  ImGui::PushStyleColor(ImGuiCol_FrameBg, color::well);
  const float lines = std::clamp<float>(std::ranges::count(edited, '\n') + 3.0F, 8, 20);
  ImGui::InputTextMultiline("##formula", &edited, {-FLT_MIN, lines * ImGui::GetTextLineHeight() + px(8)});
  ImGui::PopStyleColor();
  ImGui::PopFont();
  // ImGui takes back all that was typed at this key, which here only leaves the box.
  if (!ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Escape))) session.design.formula = edited;

  ImGuiWindow& box = *ImGui::GetCurrentWindow()->DC.ChildWindows.back();
  const ImGuiID id = ImGui::GetID("##formula");
  const float scrolled = ImGui::GetActiveID() == id ? ImGui::GetInputTextState(id)->ScrollX : 0;
  const Outline outline(session.design.formula);
  const TextPlaces places{outline.text,
                          box.Pos + ImGui::GetStyle().FramePadding - ImVec2(scrolled, box.Scroll.y)};
  box.DrawList->PushClipRect(box.InnerClipRect.Min, box.InnerClipRect.Max);
  drag_numbers(session, outline, places, box);
  if (blame) {
    const Box own = places.box_of(blamed_span(outline.text, *blame));
    box.DrawList->AddRectFilled(to_imgui(own.min), to_imgui(own.max), color::with_alpha(color::fault, 60));
    box.DrawList->AddRectFilled(to_imgui({own.min.x, own.max.y - px(2)}), to_imgui(own.max), color::fault);
  }
  box.DrawList->PopClipRect();
}

void name_buttons(Session& session, const Outline& outline) {
  Words names = {""};
  for (const Outline::Statement& statement : outline.statements) {
    if (statement.is_image && std::ranges::count(names, statement.name) == 0) names.push_back(statement.name);
  }
  if (names.size() == 1) return;
  heading("SHOW");
  const float right = ImGui::GetCursorScreenPos().x + ImGui::GetContentRegionAvail().x;
  for (const std::string& name : names) {
    const std::string label = name.empty() ? "the result" : name;
    if (!name.empty() && ImGui::GetItemRectMax().x + text_size(label, Font::text).x + px(24) < right)
      ImGui::SameLine();
    bool is_shown = name == session.shown_name;
    if (toggle_button(label.c_str(), is_shown)) session.shown_name = name;
  }
}

}  // namespace

std::optional<Blame> blame_in_place(const Session& session) {
  const auto message = session.messages.all().find(Topic::filter);
  if (message == session.messages.all().end() || !session.view.panels_shown ||
      session.view.panel != Panel::formula)
    return std::nullopt;
  return Blame::in(message->second.text);
}

void formula_panel(Session& session) {
  const Draft& draft = session.draft();
  ImGui::AlignTextToFramePadding();
  const std::string name = draft.file().empty() ? "FORMULA" : draft.file().filename().string();
  text(name + (draft.is_saved() ? "" : "  ·  not saved"), color::dim, Font::small);
  undo_buttons(session, 0);
  const std::optional<Blame> blame = blame_in_place(session);
  formula_box(session, blame);
  blame ? wrapped_text(fmt::format("Line {}: {}", blame->line, blame->cause), color::fault)
        : wrapped_text("Edits show as you type. Drag a number to change it.");
  const Outline outline(session.design.formula);
  parameter_rows(session, outline);
  name_buttons(session, outline);
}

}  // namespace glconv::viewer
