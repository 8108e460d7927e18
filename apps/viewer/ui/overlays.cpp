#include <fmt/core.h>

#include "viewer/ui/parts.hpp"
#include "viewer/ui/widgets.hpp"

namespace glconv::viewer {
namespace {

void begin_card(const char* name, ImVec2 padding, ImGuiWindowFlags flags = 0) {
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, padding);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, px(8));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 1);
  ImGui::Begin(name, nullptr, floating | flags);
  ImGui::PopStyleVar(3);
}

/// Dims the window, and keeps clicks from it.
void draw_veil() {
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
  ImGui::PushStyleColor(ImGuiCol_WindowBg, color::with_alpha(color::canvas, 170));
  ImGui::Begin("veil", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
  ImGui::End();
  ImGui::PopStyleColor();
}

float cap_width(std::string_view key) {
  return std::max(px(22), std::round(text_size(key, Font::text).x) + px(12));
}

void key_cap(std::string_view key) {
  const ImVec2 size(cap_width(key), px(22));
  ImGui::Dummy(size);
  ImGui::GetWindowDrawList()->AddRectFilled(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(), color::raised,
                                            px(4));
  draw_text(ImGui::GetItemRectMin() + ImVec2(size.x / 2, size.y / 2), {0.5, 0.5}, key, color::text,
            Font::text);
}

void help_row(const Binding& binding, float room) {
  const ImVec2 start = ImGui::GetCursorScreenPos();
  draw_text(start + ImVec2(0, px(11)), {0, 0.5}, binding.help, color::text, Font::text);
  float width = 0;
  for (const std::string_view key : binding.keys) width += cap_width(key) + px(3);
  ImGui::Dummy({room - width, px(22)});
  for (const std::string_view key : binding.keys) {
    ImGui::SameLine(0, px(3));
    key_cap(key);
  }
}

}  // namespace

void help_overlay(ViewState& view) {
  if (!view.help_shown) return;
  draw_veil();
  place_in_middle(0.5);
  ImGui::SetNextWindowFocus();
  begin_card("help", {px(28), px(22)});
  const std::span<const Binding> all = bindings();
  constexpr std::size_t columns = 3;
  const ImVec2 window = ImGui::GetIO().DisplaySize;
  std::size_t column = 1;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, window.y > px(540) ? px(3) : 0});
  ImGui::BeginGroup();
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i == 0 || all[i].group != all[i - 1].group) {
      if (column < columns && 5 * columns * i >= 4 * column * all.size()) {
        ++column;
        ImGui::EndGroup();
        ImGui::SameLine(0, px(40));
        ImGui::BeginGroup();
      } else if (i > 0) {
        ImGui::Dummy({0, px(8)});
      }
      text(all[i].group, color::accent, Font::strong);
    }
    help_row(all[i], std::min(px(300), (window.x - px(140)) / columns));
  }
  ImGui::EndGroup();
  ImGui::PopStyleVar();
  if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) view.help_shown = false;
  ImGui::End();
}

void message_list(Session& session, const Box& canvas) {
  Messages& messages = session.messages;
  const bool is_in_place = blame_in_place(session).has_value();
  constexpr std::size_t longest = 900;
  if (messages.all().size() == (is_in_place ? 1 : 0)) return;
  ImGui::SetNextWindowPos(to_imgui({canvas.center().x, canvas.max.y - px(44)}), ImGuiCond_Always, {0.5, 1});
  begin_card("messages", {px(14), px(10)}, ImGuiWindowFlags_NoFocusOnAppearing);
  ImGui::PushTextWrapPos(std::min(px(760), static_cast<float>(canvas.size().x) - px(48)));
  for (const auto& [topic, message] : messages.all()) {
    if (is_in_place && topic == Topic::filter) continue;
    const ImVec2 dot = ImGui::GetCursorScreenPos() + ImVec2(px(4), px(8));
    ImGui::GetWindowDrawList()->AddCircleFilled(dot, px(4), message.expiry ? color::accent : color::fault);
    ImGui::Indent(px(18));
    text(message.text.size() > longest ? message.text.substr(0, longest) + "…" : message.text);
    ImGui::Unindent(px(18));
  }
  ImGui::PopTextWrapPos();
  if (ImGui::IsWindowHovered() && ImGui::IsMouseClicked(ImGuiMouseButton_Left)) messages.clear();
  ImGui::End();
}

void offer_card(Session& session, const Box& canvas) {
  const UnsavedWork* work = session.draft().offer();
  if (work == nullptr) return;
  ImGui::SetNextWindowPos(to_imgui({canvas.center().x, canvas.min.y + px(44)}), ImGuiCond_Always, {0.5, 0});
  begin_card("offer", {px(14), px(10)}, ImGuiWindowFlags_NoFocusOnAppearing);
  const std::string image = work->image.empty() ? "the test chart" : work->image.filename().string();
  ImGui::AlignTextToFramePadding();
  text(fitted("A pipeline for " + image + " was not saved.", static_cast<float>(canvas.size().x) - px(260),
              Font::text));
  tooltip(work->design.formula);
  ImGui::SameLine();
  const bool restores = accent_button("Restore");
  ImGui::SameLine();
  if (ImGui::Button("Discard")) session.draft().discard_offer();
  ImGui::SameLine();
  if (ImGui::Button("Later")) session.draft().ignore_offers();
  if (restores) session.restore_unsaved_work();
  ImGui::End();
}

}  // namespace glconv::viewer
