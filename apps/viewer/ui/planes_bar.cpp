#include <algorithm>

#include "viewer/model/units.hpp"
#include "viewer/ui/parts.hpp"
#include "viewer/ui/widgets.hpp"

namespace glconv::viewer {
namespace {

void choose_series(Navigation& navigation, float width) {
  ImGui::SetNextItemWidth(width);
  if (!begin_choice("##series", fitted(series_title(navigation.series()), width - px(30), Font::text)))
    return;
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(navigation.all_series().size()));
  while (clipper.Step()) {
    for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
      ImGui::PushID(i);
      if (choice_entry(series_title(navigation.all_series()[i]), "", i == navigation.place().series))
        navigation.choose_series(i);
      ImGui::PopID();
    }
  }
  ImGui::EndCombo();
}

void choose_rate(double& rate, float width) {
  ImGui::SetNextItemWidth(width);
  if (!begin_choice("##rate", fmt::format("{:g} fps", rate))) return;
  for (const int choice : {2, 5, 10, 25, 30, 60}) {
    if (choice_entry(fmt::format("{} fps", choice), "", choice == rate)) rate = choice;
  }
  ImGui::EndCombo();
}

/// Counted from 0, as pages are.
std::string position_text(const Axis& axis, std::int64_t index, bool with_unit) {
  std::string count = fmt::format("{} / {}", index, axis.length - 1);
  if (!with_unit || axis.spacing == 0 || axis.unit.empty()) return count;
  return count + "  ·  " + length_text(static_cast<double>(index) * axis.spacing, axis.unit);
}

void axis_slider(Navigation& navigation, int number, float width) {
  const Axis axis = navigation.axis(number);
  const auto last = static_cast<double>(axis.length - 1);
  const ImVec2 start = ImGui::GetCursorScreenPos();
  if (icon_button("play", navigation.playing_axis() == number ? Icon::pause : Icon::play))
    navigation.toggle_play(number);
  ImGui::SameLine(0, px(2));
  text(axis_name(axis.kind), color::dim);
  ImGui::SameLine(0, px(6));
  const float room = width - (ImGui::GetCursorScreenPos().x - start.x);
  const bool with_unit = room > px(190);
  const float label =
      text_size(position_text(axis, axis.length - 1, with_unit), Font::small).x + px(with_unit ? 16 : 6);
  if (const auto place = slider("slider", static_cast<double>(axis.index) / last, room - label))
    navigation.move_to(number, std::llround(*place * last));
  tooltip(keys_for_axis(number));
  draw_text({ImGui::GetItemRectMax().x + px(4), start.y + ImGui::GetFrameHeight() / 2}, {0, 0.5},
            position_text(axis, axis.index, with_unit), color::text, Font::small);
  ImGui::SameLine(0, label + px(8));
}

}  // namespace

bool has_planes(const Navigation& navigation) {
  return navigation.all_series().size() > 1 || navigation.count_axes() > 0;
}

void planes_bar(Navigation& navigation, const Box& box) {
  begin_area("planes", box,
             {px(14), std::round((static_cast<float>(box.size().y) - ImGui::GetFrameHeight()) / 2)});
  if (navigation.all_series().size() > 1) {
    choose_series(navigation, px(170));
    ImGui::SameLine();
  }
  const int axes = navigation.count_axes();
  const float width =
      (ImGui::GetContentRegionAvail().x - px(80)) / static_cast<float>(std::max(axes, 1)) - px(8);
  for (int i = 0; i < axes; ++i) {
    ImGui::PushID(i);
    ImGui::AlignTextToFramePadding();
    axis_slider(navigation, i, std::floor(width));
    ImGui::PopID();
  }
  if (axes > 0) choose_rate(navigation.rate, px(80));
  ImGui::End();
}

}  // namespace glconv::viewer
