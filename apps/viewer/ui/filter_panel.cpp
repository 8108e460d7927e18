#include <algorithm>

#include "viewer/model/edits.hpp"
#include "viewer/ui/parts.hpp"
#include "viewer/ui/widgets.hpp"

namespace glconv::viewer {
namespace {

void step_buttons(Session& session, const Outline& outline, std::size_t index) {
  const std::string& name = outline.statements[index].name;
  const auto swap = [&](const char* id, Icon icon, std::size_t first, std::size_t selected) {
    const std::optional<std::string> swapped =
        first < outline.statements.size() ? swapped_with_next(outline, first) : std::nullopt;
    ImGui::SameLine(0, 0);
    if (!icon_button(id, icon, swapped.has_value())) return;
    session.design.formula = *swapped;
    session.selected_step = selected;
  };
  ImGui::SameLine(0, 0);
  if (icon_button("show", Icon::eye, !name.empty()))
    session.shown_name = session.shown_name == name ? "" : name;
  tooltip("Show this image in the result's place");
  swap("up", Icon::up, index - 1, index - 1);
  swap("down", Icon::down, index, index + 1);
  ImGui::SameLine(0, 0);
  if (icon_button("remove", Icon::remove, steps_of(outline).size() > 1))
    session.design.formula = without_step(outline, index);
}

void step_row(Session& session, const Outline& outline, std::size_t index, int number) {
  const Outline::Statement& statement = outline.statements[index];
  const float height = ImGui::GetFrameHeight();
  const ImVec2 start = ImGui::GetCursorScreenPos();
  const ImVec2 size(ImGui::GetContentRegionAvail().x, height);
  const bool selected = index == session.selected_step;
  const bool has_buttons = selected || ImGui::IsMouseHoveringRect(start, start + size);
  const float width = size.x - (has_buttons ? 4 * height : 0);
  ImGui::GetWindowDrawList()->AddRectFilled(start, start + size, selected ? color::accent_wash : color::well,
                                            px(4));
  if (ImGui::InvisibleButton("select", {width, height})) session.selected_step = index;
  tooltip(outline.at(statement.span));
  const bool is_shown = !statement.name.empty() && statement.name == session.shown_name;
  draw_text(start + ImVec2(px(8), height / 2), {0, 0.5}, std::to_string(number),
            is_shown   ? color::warning
            : selected ? color::accent
                       : color::dim,
            Font::strong);
  // The names that chain steps say nothing.
  std::string title = outline.at(statement.name.starts_with("step") ? statement.value : statement.span);
  std::ranges::replace(title, '\n', ' ');
  draw_text(start + ImVec2(px(26), height / 2), {0, 0.5}, fitted(title, width - px(28), Font::text),
            color::text, Font::text);
  if (has_buttons) step_buttons(session, outline, index);
}

void step_list(Session& session, const Outline& outline) {
  ImGui::AlignTextToFramePadding();
  text("STEPS", color::dim, Font::small);
  undo_buttons(session, px(76) + ImGui::GetStyle().ItemSpacing.x);
  ImGui::SameLine();
  if (ImGui::Button("Add step", {px(76), 0})) session.add_step("gaussian(in, sigma=1)");
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, px(3)});
  int number = 0;
  for (const std::size_t index : steps_of(outline)) {
    ImGui::PushID(++number);
    step_row(session, outline, index, number);
    ImGui::PopID();
  }
  ImGui::PopStyleVar();
}

}  // namespace

void undo_buttons(Session& session, float room_after) {
  align_right(2 * ImGui::GetFrameHeight() + room_after);
  if (icon_button("undo", Icon::undo, session.draft().can_move(-1))) session.draft().move(-1);
  tooltip("Undo");
  ImGui::SameLine(0, 0);
  if (icon_button("redo", Icon::redo, session.draft().can_move(1))) session.draft().move(1);
  tooltip("Redo");
}

void filter_panel(Session& session) {
  const Outline outline(session.design.formula);
  step_list(session, outline);
  if (steps_of(outline).empty()) wrapped_text("The formula gives no image. Mend it in the next panel.");
  ImGui::Dummy({0, px(2)});
  if (session.selected_step < outline.statements.size()) {
    ImGui::PushID(static_cast<int>(session.selected_step));
    step_editor(session, outline);
    ImGui::PopID();
  }
  parameter_rows(session, outline);
  if (const auto& kernel = session.outcome().kernel) kernel_plots(*kernel);
  heading("ALL STEPS");
  toggle_button("linear light", session.design.linear_light, ImGui::GetContentRegionAvail().x);
  tooltip("Decode sRGB first, and encode it last");
}

}  // namespace glconv::viewer
