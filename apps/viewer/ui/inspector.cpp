#include <fmt/core.h>

#include <algorithm>

#include "viewer/model/units.hpp"
#include "viewer/ui/parts.hpp"
#include "viewer/ui/widgets.hpp"

namespace glconv::viewer {
namespace {

void choose_channel(Look& look, Format format) {
  constexpr int most_buttons = 6;
  Words names = {"All"};
  for (int c = 0; c < format.channels; ++c) names.push_back(channel_name(format, c));
  int chosen = std::min(look.channel.value_or(-1) + 1, format.channels);
  row_label("Channel");
  if (std::ssize(names) <= most_buttons) {
    segments("channel", names, chosen, ImGui::GetContentRegionAvail().x);
  } else if (begin_choice("##channel", names[chosen])) {
    for (int i = 0; i < std::ssize(names); ++i) {
      if (choice_entry(names[i], "", i == chosen)) chosen = i;
    }
    ImGui::EndCombo();
  }
  look.channel = chosen > 0 ? std::optional(chosen - 1) : std::nullopt;
}

/// Returns the place of the name that was picked.
std::optional<int> choose(const char* id, const std::string& shown, const Words& names, float width) {
  std::optional<int> picked;
  ImGui::SetNextItemWidth(width);
  if (!begin_choice(id, shown)) return picked;
  for (int i = 0; i < std::ssize(names); ++i) {
    if (choice_entry(names[i], "", names[i] == shown)) picked = i;
  }
  ImGui::EndCombo();
  return picked;
}

template <class Enum>
void choose_for(const char* id, const Words& names, Enum& value, float width) {
  if (const auto picked = choose(id, names[static_cast<int>(value)], names, width))
    value = static_cast<Enum>(*picked);
}

void choose_range(Session& session, float width) {
  Look& look = session.view.look;
  const Words names = {"auto", "percentiles", "normalise", "whole type", "kept"};
  const auto picked =
      choose("##range", look.held.empty() ? names[static_cast<int>(look.range)] : names.back(), names, width);
  if (!picked) return;
  const bool keeps = *picked + 1 == std::ssize(names);
  if (keeps == look.held.empty()) session.toggle_hold();
  if (!keeps) look.range = static_cast<Range>(*picked);
}

void display_controls(Session& session) {
  Look& look = session.view.look;
  heading("DISPLAY");
  choose_channel(look, session.format());
  row_label("Range");
  const float room = ImGui::GetContentRegionAvail().x;
  const float first = px(108);
  const float second = room - first - ImGui::GetStyle().ItemSpacing.x;
  choose_range(session, first);
  ImGui::SameLine();
  toggle_button("linked", look.linked, second);
  tooltip("Show the result on the original's scale");
  row_label("Map");
  choose_for("##map", {"auto", "plain", "signed", "viridis", "magma", "cividis"}, look.map, first);
  ImGui::SameLine();
  choose_for("##stretch", {"linear", "gamma", "log", "asinh"}, look.stretch, second);
  row_label("Exposure");
  if (const auto place =
          slider("exposure", look.exposure / (2 * Look::most_stops) + 0.5, room - px(42), 0.5)) {
    look.exposure = std::round(4 * Look::most_stops * (2 * *place - 1)) / 4 + 0.0;
  }
  align_right(px(34));
  text(fmt::format("{:+.1f}", look.exposure), look.exposure == 0 ? color::dim : color::text);
}

void plots(Session& session) {
  bool& profile_shown = session.view.profile_shown;
  for (const bool is_profile : {false, true}) {
    if (is_profile) ImGui::SameLine(0, px(14));
    text(is_profile ? "PROFILE" : "HISTOGRAM", is_profile == profile_shown ? color::text : color::dim,
         Font::small);
    if (ImGui::IsItemClicked()) profile_shown = is_profile;
    tooltip(is_profile ? "Along a line that you drag with the right button"
                       : fmt::format("{}. Drag its black and white points", name_of(session.view.subject())));
  }
  const ImVec2 min = ImGui::GetCursorScreenPos();
  const ImVec2 max = min + ImGui::GetContentRegionAvail() - ImVec2(0, px(22));
  ImGui::GetWindowDrawList()->AddRectFilled(min, max, color::well, px(4));
  const Box box{to_point(min), to_point(max)};
  profile_shown ? profile_plot(session, box) : histogram(session, box);
}

std::optional<double> value_at(const Session& session, Layer layer, std::optional<glm::ivec2> pixel,
                               int channel) {
  const auto& image = session.picture(layer).pixels;
  if (!image || !pixel || channel >= image->channels()) return std::nullopt;
  const glm::ivec2 at = *pixel - result_origin(session.outcome().original.size(), image->size());
  if (at.x < 0 || at.y < 0 || at.x >= image->width() || at.y >= image->height()) return std::nullopt;
  return image->at(at.x, at.y, channel);
}

void pixel_values(const Session& session, std::optional<glm::ivec2> pixel) {
  heading("UNDER THE CURSOR");
  if (pixel) heading_note(fmt::format("x {}   y {}", pixel->x, pixel->y), color::text);
  const Format format = session.format();
  const Layer subject = session.view.subject();
  const bool derived = subject == Layer::difference || subject == Layer::error;
  const std::array<Layer, 2> layers = {derived ? Layer::result : Layer::original,
                                       derived ? subject : Layer::result};
  const int first = session.outcome().order.first_channel;

  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 size = ImGui::GetContentRegionAvail();
  ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + size, color::well, px(4));
  const float column = (size.x - px(36)) / 2;
  const auto cell = [&](int across, int down) {
    return corner + ImVec2(px(26) + column * across, px(16) + px(20) * down);
  };
  for (const int i : {0, 1}) draw_text(cell(i + 1, 0), {1, 0.5}, name_of(layers[i]), color::dim, Font::text);
  for (int c = first; c < std::min(format.channels, first + Texture::most_channels); ++c) {
    draw_text(cell(0, c - first + 1) - ImVec2(px(16), 0), {0, 0.5}, channel_name(format, c),
              color::of_channel(format, c), Font::strong);
    for (const int i : {0, 1}) {
      const std::optional<double> stored = value_at(session, layers[i], pixel, c);
      const std::string value = !stored ? "–"
                                : layers[i] == Layer::difference
                                    ? short_text(*stored, 7)
                                    : exact_text(*stored, session.picture(layers[i]).pixels->type());
      draw_text(cell(i + 1, c - first + 1), {1, 0.5}, value, stored ? color::text : color::dim,
                text_size(value, Font::mono).x < column ? Font::mono : Font::small);
      const Calibration calibration = session.calibration(layers[i]);
      if (stored && format.channels == 1 && is_calibrated(calibration))
        draw_text(cell(i + 1, 2), {1, 0.5},
                  fitted(calibrated_text(*stored, calibration), column, Font::small), color::dim,
                  Font::small);
    }
  }
  const PixelSize size_of_pixel = shown_pixel_size(session.outcome().pixel_size);
  if (!pixel || size_of_pixel.x.value == 0 || format.channels >= Texture::most_channels) return;
  draw_text(cell(2, 4), {1, 0.5},
            fmt::format("x {}   y {}", length_text(pixel->x * size_of_pixel.x.value, size_of_pixel.x.unit),
                        length_text(pixel->y * size_of_pixel.y.value, size_of_pixel.y.unit)),
            color::dim, Font::small);
}

}  // namespace

void inspector(Session& session, const Box& box, std::optional<glm::ivec2> pixel) {
  const Box left{box.min, {box.min.x + std::min<double>(px(304), box.size().x), box.max.y}};
  const Box right{{std::max(box.max.x - px(280), left.max.x), box.min.y}, box.max};
  const Box middle{{left.max.x, box.min.y}, {right.min.x, box.max.y}};
  begin_area("display", left, {px(14), px(10)});
  display_controls(session);
  ImGui::End();
  // Where the two have to share their place, the values have it while the cursor is over a picture.
  const bool has_room = middle.size().x >= px(240);
  if (has_room || !pixel) {
    begin_area("plots", has_room ? middle : right, {px(has_room ? 6 : 14), px(10)});
    plots(session);
    ImGui::End();
  }
  if (!has_room && !pixel) return;
  begin_area("pixel", right, {px(14), px(10)});
  pixel_values(session, pixel);
  ImGui::End();
}

}  // namespace glconv::viewer
