#include <algorithm>

#include "viewer/model/units.hpp"
#include "viewer/ui/parts.hpp"
#include "viewer/ui/widgets.hpp"

namespace glconv::viewer {
namespace {

std::vector<double> values_along(const Session& session, Layer layer, const Line& line) {
  const auto& image = session.picture(layer).pixels;
  if (!image) return {};
  const glm::ivec2 origin = result_origin(session.outcome().original.size(), image->size());
  return profile(*image, line.from - origin, line.to - origin, session.view.look.channel);
}

void include(Levels& range, const std::vector<double>& values) {
  for (const double value : values) {
    if (std::isfinite(value)) range = {std::min(range.low, value), std::max(range.high, value)};
  }
}

/// Each column of the window shows the extremes of its values, so that no peak is lost. NaN leaves a gap.
void draw_curve(const std::vector<double>& values, Levels range, const Box& box, ImU32 ink) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const std::size_t run = std::max<std::size_t>(values.size() / static_cast<std::size_t>(box.size().x), 1);
  const auto stroke = [&] { list.PathStroke(ink, 0, px(2) / 2); };
  for (std::size_t i = 0; i < values.size(); i += run) {
    const std::span part = std::span(values).subspan(i, std::min(run, values.size() - i));
    if (!std::ranges::all_of(part, [](double value) { return std::isfinite(value); })) {
      stroke();
      continue;
    }
    const auto [least, most] = std::ranges::minmax_element(part);
    for (const auto value : {std::min(least, most), std::max(least, most)}) {
      const double height = range.high > range.low ? (*value - range.low) / (range.high - range.low) : 0.5;
      const auto place = static_cast<double>(&*value - values.data());
      list.PathLineToMergeDuplicate(
          to_imgui(box.min + box.size() * Point(place / static_cast<double>(values.size() - 1), 1 - height)));
    }
  }
  stroke();
}

std::string length_of(const Line& line, const PixelSize& pixel) {
  const Point way = line.to - line.from;
  if (pixel.x.value == 0) return length_text(std::hypot(way.x, way.y), "") + " pixels";
  return length_text(std::hypot(way.x * pixel.x.value, way.y * pixel.y.value), pixel.x.unit);
}

}  // namespace

Line profile_line(const Session& session) {
  const Size size = session.page().size;
  return session.view.line.value_or(Line{{0, size.height / 2}, {size.width - 1, size.height / 2}});
}

void profile_plot(const Session& session, const Box& box) {
  const Line line = profile_line(session);
  const std::vector<double> original = values_along(session, Layer::original, line);
  const std::vector<double> result = values_along(session, Layer::result, line);
  const bool is_linked =
      session.picture(Layer::result).can_be_drawn() && session.scale_owner(Layer::result) == Layer::original;
  Levels first{INFINITY, -INFINITY};
  Levels second = first;
  include(first, original);
  include(is_linked ? first : second, result);
  // Beside the curves, the ends of their scales. It returns the room that they take.
  const Box well{box.min + Point(px(6), px(6)), box.max - Point(px(6), px(6))};
  const auto label = [&](Levels range, Layer layer, float side, ImU32 ink) {
    if (range.low > range.high) return 0.0F;
    const Calibration calibration = session.calibration(layer);
    const int digits = digits_for(range, calibration, 3);
    float room = px(44);
    for (const float down : {0.0F, 1.0F}) {
      const std::string words =
          short_text(calibration.scale * (down == 0 ? range.high : range.low) + calibration.offset, digits);
      draw_text(to_imgui(well.min + well.size() * Point(side, down)), {side, down}, words, ink, Font::small);
      room = std::max(room, text_size(words, Font::small).x + px(4));
    }
    return room;
  };
  const Box inner{well.min + Point(label(first, Layer::original, 0, color::text), 0),
                  well.max - Point(label(second, Layer::result, 1, color::accent), 0)};
  draw_curve(original, first, inner, color::dim);
  draw_curve(result, is_linked ? first : second, inner, color::accent);
  heading_note(length_of(line, shown_pixel_size(session.outcome().pixel_size)), color::text);

  const double share = (ImGui::GetMousePos().x - inner.min.x) / inner.size().x;
  const bool points = ImGui::IsWindowHovered() && share >= 0 && share <= 1;
  const auto legend = [&](const std::vector<double>& values, Layer layer, float side, ImU32 ink) {
    std::string words(name_of(layer));
    if (points && !values.empty())
      words += "  " + calibrated_text(values[std::lround(share * static_cast<double>(values.size() - 1))],
                                      session.calibration(layer), 5);
    draw_text(to_imgui({std::lerp(box.min.x, box.max.x, side), box.max.y + px(6)}), {side, 0}, words, ink,
              Font::text);
  };
  legend(original, Layer::original, 0, color::dim);
  legend(result, Layer::result, 1, color::accent);
  if (points) {
    ImGui::GetWindowDrawList()->AddLine(to_imgui({ImGui::GetMousePos().x, box.min.y}),
                                        to_imgui({ImGui::GetMousePos().x, box.max.y}), color::hovered);
  }
}

}  // namespace glconv::viewer
