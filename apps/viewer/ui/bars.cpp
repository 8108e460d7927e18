#include "cli/output.hpp"
#include "cli/run_options.hpp"
#include "viewer/model/units.hpp"
#include "viewer/ui/parts.hpp"
#include "viewer/ui/widgets.hpp"

namespace glconv::viewer {
namespace {

/// A small kernel, as the program's mark.
void draw_logo() {
  const float cell = px(6);
  ImGui::Dummy({3 * cell, ImGui::GetFrameHeight()});
  const ImVec2 corner =
      ImGui::GetItemRectMin() + ImVec2(0, std::round((ImGui::GetFrameHeight() - 3 * cell) / 2));
  for (const int y : {0, 1, 2}) {
    for (const int x : {0, 1, 2}) {
      const ImVec2 min = corner + ImVec2(cell * x, cell * y);
      ImGui::GetWindowDrawList()->AddRectFilled(min, min + ImVec2(cell - px(1), cell - px(1)),
                                                color::with_alpha(color::accent, 63 << (x % 2 + y % 2)));
    }
  }
  ImGui::SameLine();
  ImGui::AlignTextToFramePadding();
  text("glconv", color::text, Font::strong);
}

void zoom_controls(Camera& camera) {
  int chosen = camera.fitted ? 0 : camera.zoom == 1 ? 1 : -1;
  if (segments("zoom", {"Fit", "1:1"}, chosen)) {
    camera.zoom_to(1);
    camera.fitted = chosen == 0;
  }
  ImGui::SameLine();
  text(fmt::format("{:.0f}%", 100 * camera.zoom), color::dim);
}

Request file_buttons(ViewState& view) {
  Request request = Request::none;
  align_right(px(60 + 122 + 60 + 24) + 3 * ImGui::GetStyle().ItemSpacing.x);
  if (ImGui::Button("Open", {px(60), 0})) request = Request::open;
  ImGui::SameLine();
  if (ImGui::Button("Copy command", {px(122), 0})) request = Request::copy_command;
  tooltip("The 'glconv filter' command line that gives this result");
  ImGui::SameLine();
  if (accent_button("Save", px(60))) request = Request::save;
  ImGui::SameLine();
  if (ImGui::Button("?", {px(24), 0})) view.help_shown = true;
  return request;
}

}  // namespace

Request toolbar(Session& session, const Box& box) {
  begin_area("toolbar", box,
             {px(14), std::round((static_cast<float>(box.size().y) - ImGui::GetFrameHeight()) / 2)});
  if (box.size().x >= px(1000)) {
    draw_logo();
    ImGui::SameLine(box.size().x >= px(1220) ? px(328) : px(108));
  }
  segments_for("mode", {"Side by side", "Wipe", "Result", "Difference", "GPU − CPU"}, session.view.mode);
  ImGui::SameLine(0, px(16));
  zoom_controls(session.view.camera);
  const Request request = file_buttons(session.view);
  ImGui::End();
  return request;
}

void status_bar(const Session& session, const Box& box) {
  begin_area("status", box, {px(14), 0});
  const io::Page& page = session.page();
  const Outcome& outcome = session.outcome();
  std::string left = fmt::format("{}   ·   {} × {}   ·   {}", session.original().name(), page.size.width,
                                 page.size.height, to_string(page.format));
  if (session.original().count_pages() > 1)
    left += fmt::format("   ·   page {}", session.view.navigation.page());
  if (const Length pixel = shown_pixel_size(outcome.pixel_size).x; pixel.value > 0)
    left += fmt::format("   ·   {} a pixel", length_text(pixel.value, pixel.unit));
  const ImVec2 start = to_imgui({box.min.x + px(14), box.center().y});
  const ImVec2 end = to_imgui({box.max.x - px(14), box.center().y});
  draw_text(start, {0, 0.5}, left, color::dim, Font::small);
  if (outcome.result.can_be_drawn()) {
    const std::string right =
        fmt::format("updated in {}   ·   {}", cli::format_time(outcome.ms), cli::describe(outcome.run));
    const std::string shown =
        fitted(right, end.x - start.x - text_size(left, Font::small).x - px(48), Font::small);
    draw_text(end, {1, 0.5}, shown, color::dim, Font::small);
    ImGui::GetWindowDrawList()->AddCircleFilled(end - ImVec2(text_size(shown, Font::small).x + px(10), 0),
                                                px(3), session.is_busy() ? color::warning : color::accent);
  }
  ImGui::End();
}

}  // namespace glconv::viewer
