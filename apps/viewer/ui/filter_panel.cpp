#include <fmt/core.h>

#include <algorithm>

#include "glconv/error.hpp"
#include "viewer/ui/parts.hpp"
#include "viewer/ui/widgets.hpp"

namespace glconv::viewer {
namespace {

std::string title_of(const StepText& step) {
  std::string title(option_of(step) == "--kernel" ? "" : option_of(step).substr(2));
  for (const std::string& value : step.values) title += (title.empty() ? "" : " ") + value;
  std::ranges::replace(title, '\n', ' ');
  return title;
}

void step_row(Session& session, std::size_t index) {
  std::vector<StepText>& steps = session.design.steps.list();
  const float height = ImGui::GetFrameHeight();
  const ImVec2 start = ImGui::GetCursorScreenPos();
  const float width = ImGui::GetContentRegionAvail().x;
  const bool selected = index == session.selected_step;
  ImGui::GetWindowDrawList()->AddRectFilled(start, start + ImVec2(width, height),
                                            selected ? color::accent_wash : color::well, px(4));
  if (ImGui::InvisibleButton("select", {width - 3 * height, height})) session.selected_step = index;
  draw_text(start + ImVec2(px(8), height / 2), {0, 0.5}, std::to_string(index + 1),
            selected ? color::accent : color::dim, Font::strong);
  draw_text(start + ImVec2(px(26), height / 2), {0, 0.5},
            fitted(title_of(steps[index]), width - 3 * height - px(26), Font::text), color::text, Font::text);

  const auto swap_with = [&](std::size_t other) {
    std::swap(steps[index], steps[other]);
    session.selected_step = other;
  };
  ImGui::SameLine(0, 0);
  if (icon_button("up", Icon::up, index > 0)) swap_with(index - 1);
  ImGui::SameLine(0, 0);
  if (icon_button("down", Icon::down, index + 1 < steps.size())) swap_with(index + 1);
  ImGui::SameLine(0, 0);
  if (icon_button("remove", Icon::remove, steps.size() > 1)) {
    steps.erase(steps.begin() + static_cast<std::ptrdiff_t>(index));
    if (session.selected_step > 0 && session.selected_step >= index) --session.selected_step;
  }
}

void step_list(Session& session) {
  ImGui::AlignTextToFramePadding();
  text("STEPS", color::dim, Font::small);
  align_right(px(76));
  if (ImGui::Button("Add step", {px(76), 0})) session.add_step(make_step("--kernel", {"gaussian:sigma=1"}));
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, px(3)});
  for (std::size_t i = 0; i < session.design.steps.list().size(); ++i) {
    ImGui::PushID(static_cast<int>(i));
    step_row(session, i);
    ImGui::PopID();
  }
  ImGui::PopStyleVar();
}

struct Named {
  const char* name;
  const char* summary;
};

/// Returns the name that was picked.
std::optional<std::string> choose(const char* label, std::string_view present,
                                  std::initializer_list<Named> choices) {
  std::optional<std::string> picked;
  row_label(label);
  if (!begin_choice(fmt::format("##{}", label).c_str(), std::string(present))) return picked;
  for (const Named& choice : choices) {
    if (choice_entry(choice.name, choice.summary, present == choice.name)) picked = choice.name;
  }
  ImGui::EndCombo();
  return picked;
}

void number_field(const char* id, double& value, float width) {
  ImGui::SetNextItemWidth(width);
  const auto entered = text_field(id, fmt::format("{}", value));
  if (!entered) return;
  try {
    value = cli::to_real(*entered);
  } catch (const InvalidArgument&) {
    // The field goes back to the number that it had.
  }
}

void options(cli::Steps& steps) {
  ConvOptions& chosen = steps.options();
  heading("ALL STEPS");
  const auto border = choose("Border", to_string(chosen.border),
                             {{"replicate", "a a | a b c d | d d"},
                              {"zero", "0 0 | a b c d | 0 0"},
                              {"constant=128", "V V | a b c d | V V"},
                              {"symmetric", "b a | a b c d | d c"},
                              {"reflect101", "c b | a b c d | c b"},
                              {"wrap", "c d | a b c d | a b"}});
  if (border) chosen.border = parse_border(*border);
  if (chosen.border.mode == BorderMode::constant && chosen.border.value != 0) {
    row_label("");
    number_field("##constant", chosen.border.value, ImGui::GetContentRegionAvail().x);
  }
  const auto color = choose("Colour", to_string(chosen.color),
                            {{"auto", "weighted for a blur with alpha, else keep-alpha"},
                             {"each", "every channel by itself"},
                             {"keep-alpha", "alpha passes through"},
                             {"weighted", "colour is weighted by alpha"},
                             {"luma", "filters the brightness"},
                             {"first", "filters the first channel"}});
  if (color) chosen.color = parse_color_mode(*color);
  row_label("Shape");
  const float room = ImGui::GetContentRegionAvail().x;
  segments_for("shape", {"same", "full", "valid"}, chosen.shape, room);

  const float half = std::floor((room - ImGui::GetStyle().ItemSpacing.x) / 2);
  const float third =
      std::floor((ImGui::GetContentRegionAvail().x - 2 * ImGui::GetStyle().ItemSpacing.x) / 3);
  toggle_button("correlate", chosen.correlate, third);
  tooltip("Do not flip the kernels");
  ImGui::SameLine();
  toggle_button("sum to 1", chosen.normalize, third);
  tooltip("Divide each kernel by its sum");
  ImGui::SameLine();
  toggle_button("linear light", steps.linear_light(), third);
  tooltip("Decode sRGB first, and encode it last");
  row_label("Scale, add");
  number_field("##scale", chosen.scale, half);
  ImGui::SameLine();
  number_field("##offset", chosen.offset, half);
}

}  // namespace

void filter_panel(Session& session) {
  step_list(session);
  ImGui::Dummy({0, px(2)});
  ImGui::PushID(static_cast<int>(session.selected_step));
  step_editor(session);
  ImGui::PopID();
  const auto& kernels = session.outcome().kernels;
  if (session.specimen() && session.selected_step < kernels.size() && kernels[session.selected_step]) {
    kernel_plots(*kernels[session.selected_step]);
  }
  options(session.design.steps);
}

}  // namespace glconv::viewer
