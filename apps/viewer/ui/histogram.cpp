#include <algorithm>

#include "viewer/model/units.hpp"
#include "viewer/ui/parts.hpp"
#include "viewer/ui/widgets.hpp"

namespace glconv::viewer {
namespace {

/// From values to the window's columns.
struct Ruler {
  double column_of(double value) const {
    return std::round(box.min.x +
                      box.size().x * std::clamp((value - range.low) / (range.high - range.low), 0.0, 1.0));
  }
  double value_at(double column) const {
    return std::lerp(range.low, range.high, (column - box.min.x) / box.size().x);
  }

  Box box;
  Levels range;
};

/// Square roots keep rare values in sight beside a flat background's spike.
void draw_bars(const Statistics& statistics, std::optional<int> only, const Ruler& ruler) {
  const int first = only.value_or(0);
  const int end = only ? first + 1 : std::min(statistics.format.color_channels(), Texture::most_channels);
  std::vector<Histogram> all;
  int most = 1;
  for (int c = first; c < end; ++c) {
    for (const int count :
         all.emplace_back(histogram_of(statistics, c, ruler.range.low, ruler.range.high)).counts)
      most = std::max(most, count);
  }
  ImDrawList& list = *ImGui::GetWindowDrawList();
  for (int c = first; c < end; ++c) {
    const auto& [low, width, counts] = all[c - first];
    const ImU32 ink = color::of_channel(statistics.format, c);
    for (int bin = 0; bin < std::ssize(counts); ++bin) {
      if (counts[bin] == 0) continue;
      const double top =
          ruler.box.max.y - std::ceil(ruler.box.size().y * std::sqrt(1.0 * counts[bin] / most));
      const double left = ruler.column_of(low + width * bin);
      const double right = ruler.column_of(low + width * (bin + 1));
      list.AddRectFilled(to_imgui({left, top}), to_imgui({right, ruler.box.max.y}),
                         color::with_alpha(ink, 80));
      list.AddRectFilled(to_imgui({left, top}), to_imgui({right, top + px(1)}), color::with_alpha(ink, 220));
    }
  }
}

void draw_point(double value, bool is_white, const Calibration& calibration, const Ruler& ruler) {
  const auto x = static_cast<float>(ruler.column_of(value));
  const ImVec2 top(x, static_cast<float>(ruler.box.min.y));
  const ImVec2 foot(x, static_cast<float>(ruler.box.max.y));
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(top - ImVec2(px(1), 0), foot + ImVec2(px(1), 0), color::accent);
  list.AddCircleFilled(foot, px(6), color::accent, 16);
  list.AddCircleFilled(foot, px(4), is_white ? IM_COL32_WHITE : IM_COL32_BLACK, 16);
  draw_text(top + ImVec2(is_white ? -px(5) : px(5), 0), {is_white ? 1.0F : 0.0F, 0},
            calibrated_text(value, calibration, digits_for(ruler.range, calibration, 4)), color::accent,
            Font::small);
}

/// The nearer point follows the mouse. Meanwhile the ruler keeps its range.
void drag_points(Session& session, Layer layer, Ruler& ruler) {
  static struct {
    Levels range;
    bool is_white = false;
    double offset = 0;
  } drag;
  const Tone tone = session.tone(layer);
  const double mouse = ImGui::GetMousePos().x;
  if (ImGui::IsItemHovered() || ImGui::IsItemActive()) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  if (ImGui::IsItemActivated()) {
    const bool is_white = ruler.value_at(mouse) > (tone.low + tone.high) / 2;
    const double offset = ruler.column_of(is_white ? tone.high : tone.low) - mouse;
    drag = {ruler.range, is_white, std::abs(offset) < px(8) ? offset : 0};
  }
  if (!ImGui::IsItemActive()) return;
  ruler.range = drag.range;
  const double value = ruler.value_at(mouse + drag.offset);
  const double least_span = (drag.range.high - drag.range.low) / 500;
  Levels levels = drag.is_white ? Levels{tone.low, std::max(value, tone.low + least_span)}
                                : Levels{std::min(value, tone.high - least_span), tone.high};
  if (tone.low == -tone.high) {
    const double peak = std::max(std::abs(value), least_span);
    levels = {-peak, peak};
  }
  session.view.look.held[session.scale_owner(layer)] = levels;
  session.view.look.exposure = 0;
}

}  // namespace

void histogram(Session& session, const Box& box) {
  const Layer layer = session.view.subject();
  const Statistics* statistics = session.picture(layer).statistics.get();
  if (!session.picture(layer).can_be_drawn()) return;
  const std::optional<int> only =
      session.view.look.channel < statistics->format.channels ? session.view.look.channel : std::nullopt;
  const Summary& summary = statistics->summary(only);
  if (summary.non_finite > 0 && statistics->is_exact)
    heading_note(fmt::format("{} NaN or infinite", summary.non_finite), color::not_a_number);
  if (summary.finite == 0) return;

  Ruler ruler{{box.min + Point(px(10), px(6)), box.max - Point(px(10), px(8))},
              histogram_range(session.tone(layer), summary)};
  ImGui::SetCursorScreenPos(to_imgui(box.min));
  ImGui::InvisibleButton("points", to_imgui(box.size()));
  drag_points(session, layer, ruler);
  draw_bars(*statistics, only, ruler);
  const Calibration calibration = session.calibration(layer);
  draw_point(session.tone(layer).low, false, calibration, ruler);
  draw_point(session.tone(layer).high, true, calibration, ruler);

  const int digits = digits_for({summary.min, summary.max}, calibration, 5);
  const auto figure = [&](const char* name, double value) {
    return fmt::format("{} {}", name, short_text(calibration.scale * value + calibration.offset, digits));
  };
  const auto draw = [&](float share, const std::string& words) {
    draw_text(to_imgui({std::lerp(box.min.x, box.max.x, share), box.max.y + px(6)}), {share, 0}, words,
              statistics->is_exact ? color::text : color::dim, Font::text);
  };
  const std::string least = figure("min", calibration.scale < 0 ? summary.max : summary.min);
  const std::string mean = figure("mean", summary.mean());
  const std::string most = figure("max", calibration.scale < 0 ? summary.min : summary.max);
  draw(0, least);
  draw(1, most);
  const float side = std::max(text_size(least, Font::text).x, text_size(most, Font::text).x);
  if (2 * side + text_size(mean, Font::text).x < box.size().x) draw(0.5, mean);
}

}  // namespace glconv::viewer
