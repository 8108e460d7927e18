#include <fmt/core.h>

#include <algorithm>

#include "viewer/model/units.hpp"
#include "viewer/ui/parts.hpp"
#include "viewer/ui/widgets.hpp"

namespace glconv::viewer {
namespace {

void outline(const Camera& camera, const Pane& pane, glm::ivec2 pixel, ImU32 ink) {
  const ImVec2 min = to_imgui(camera.to_screen(pane.frame, pixel));
  const ImVec2 max = to_imgui(camera.to_screen(pane.frame, pixel + 1));
  const float margin = std::max(0.0F, px(6) - (max.x - min.x) / 2);
  const ImVec2 around(margin, margin);
  // The dark edge sets it off from a picture of its own colour.
  ImGui::GetWindowDrawList()->AddRect(min - around, max + around, color::canvas, 0, 0, px(6));
  ImGui::GetWindowDrawList()->AddRect(min - around, max + around, ink, 0, 0, px(3));
}

void write_values(const Image& image, glm::ivec2 pixel, int first, int count, ImVec2 middle) {
  const float line = px(14);
  std::vector<std::string> lines;
  float half_width = 0;
  for (int c = first; c < first + count; ++c) {
    lines.push_back(short_text(image.at(pixel.x, pixel.y, c)));
    half_width = std::max(half_width, text_size(lines.back(), Font::small).x / 2);
  }
  const ImVec2 half(half_width + px(4), line * static_cast<float>(count) / 2 + px(1));
  ImGui::GetWindowDrawList()->AddRectFilled(middle - half, middle + half,
                                            color::with_alpha(color::canvas, 190));
  for (int i = 0; i < count; ++i) {
    draw_text(middle + ImVec2(0, line * static_cast<float>(2 * i + 1 - count) / 2), {0.5, 0.5}, lines[i],
              color::of_channel(image.format(), first + i), Font::small);
  }
}

void write_all_values(const Image& image, const ViewState& view, const Drawing& drawing) {
  const int first = view.look.channel.value_or(0);
  const int count = view.look.channel ? 1 : std::min(image.channels(), Texture::most_channels);
  if (view.camera.zoom < px(std::max(56.0F, 16.0F * count)) || first >= image.channels()) return;
  const Pane& pane = drawing.pane;
  const glm::ivec2 min = view.camera.to_image(pane.frame, pane.clip.min) - Point(drawing.origin);
  const glm::ivec2 max = view.camera.to_image(pane.frame, pane.clip.max) - Point(drawing.origin);
  for (int y = std::max(min.y, 0); y <= std::min(max.y, image.height() - 1); ++y) {
    for (int x = std::max(min.x, 0); x <= std::min(max.x, image.width() - 1); ++x) {
      const Point middle = view.camera.to_screen(pane.frame, Point(drawing.origin) + Point(x, y) + 0.5);
      write_values(image, {x, y}, first, count, to_imgui(middle));
    }
  }
}

/// Draws a dark label's ground in a corner of the pane, and returns the left end of its middle line.
ImVec2 plate(const Box& clip, float width, bool at_right, bool at_bottom) {
  const ImVec2 size(width + px(20), px(26));
  const ImVec2 min = to_imgui({at_right ? clip.max.x - px(8) - size.x : clip.min.x + px(8),
                               at_bottom ? clip.max.y - px(8) - size.y : clip.min.y + px(8)});
  ImGui::GetWindowDrawList()->AddRectFilled(min, min + size, color::panel, px(5));
  ImGui::GetWindowDrawList()->AddRect(min, min + size, color::hovered, px(5));
  return min + ImVec2(px(10), size.y / 2);
}

void color_scale(const Tone& tone, const Look& look, Calibration calibration, const Box& clip,
                 bool at_right) {
  const int digits = digits_for({tone.low, tone.high}, calibration, 3);
  const std::string high = calibrated_text(tone.high, calibration, digits);
  calibration.unit.clear();
  const std::string low = calibrated_text(tone.low, calibration, digits);
  const float start = std::round(text_size(low, Font::small).x) + px(8);
  const float length = px(96);
  const ImVec2 at = plate(clip, start + length + px(8) + text_size(high, Font::small).x, at_right, true);
  draw_text(at, {0, 0.5}, low, color::text, Font::small);
  draw_text(at + ImVec2(start + length + px(8), 0), {0, 0.5}, high, color::text, Font::small);

  const auto shade = [&](float share) { return color::from(color_on_scale(share, tone, look)); };
  constexpr int pieces = 24;
  for (int i = 0; i < pieces; ++i) {
    const float from = static_cast<float>(i) / pieces;
    const float to = static_cast<float>(i + 1) / pieces;
    ImGui::GetWindowDrawList()->AddRectFilledMultiColor(at + ImVec2(start + length * from, -px(4)),
                                                        at + ImVec2(start + length * to, px(4)), shade(from),
                                                        shade(to), shade(to), shade(from));
  }
}

void scale_bar(const Length& pixel, double zoom, const Box& clip) {
  const double length = round_length(px(80) / zoom * pixel.value);
  const auto bar = static_cast<float>(std::round(length / pixel.value * zoom));
  const std::string words = length_text(length, pixel.unit);
  const ImVec2 at = plate(clip, bar + px(8) + text_size(words, Font::small).x, true, true);
  ImGui::GetWindowDrawList()->AddRectFilled(at - ImVec2(0, px(2)), at + ImVec2(bar, px(2)), color::text);
  draw_text(at + ImVec2(bar + px(8), 0), {0, 0.5}, words, color::text, Font::small);
}

void draw_line(const Line& line, const Camera& camera, const Pane& pane) {
  const ImVec2 from = to_imgui(camera.to_screen(pane.frame, Point(line.from) + 0.5));
  const ImVec2 to = to_imgui(camera.to_screen(pane.frame, Point(line.to) + 0.5));
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddLine(from, to, color::with_alpha(color::canvas, 140), px(4));
  list.AddLine(from, to, color::warning, px(2));
  list.AddCircleFilled(from, px(4), color::warning);
}

/// Whether the original's scale would show the result all black or all white.
bool is_off_scale(const Session& session) {
  const Summary& values = session.picture(Layer::result).statistics->summary(session.view.look.channel);
  const Tone tone = session.tone(Layer::result);
  return session.scale_owner(Layer::result) == Layer::original && values.dark < values.bright &&
         (values.bright < tone.low + (tone.high - tone.low) / 50 || values.dark > tone.high);
}

std::string subtitle(const Session& session, Layer layer) {
  const bool working = session.is_busy(Topic::filter) || session.is_busy(Topic::reference);
  if (layer == Layer::error && session.check() != nullptr) {
    const Check& check = *session.check();
    if (check.worst_error == 0) return "identical  ·  " + check.title;
    return fmt::format("worst {} at {}, {}  ·  {}", short_text(check.worst_error), check.worst_pixel.x,
                       check.worst_pixel.y, check.title);
  }
  if (layer == Layer::error && working) return "checking…";
  if (!session.picture(layer).can_be_drawn()) return working ? "working…" : "none";
  if (layer != Layer::original && session.messages.all().contains(Topic::filter)) return "the last good one";
  if (layer == Layer::error) return "out of date";
  if (layer != Layer::original && !session.outcome().stage.empty()) return session.outcome().stage;
  if (layer == Layer::result && is_off_scale(session)) return "off the original's scale; u unlinks it";
  return layer == Layer::difference ? "result minus original" : "";
}

}  // namespace

std::string_view name_of(Layer layer) {
  constexpr std::array<std::string_view, 4> names = {"Original", "Result", "Difference", "GPU − CPU"};
  return names.at(static_cast<std::size_t>(layer));
}

void mark_pixels(const Session& session, const Drawing& drawing, std::optional<glm::ivec2> hovered) {
  const ViewState& view = session.view;
  const Pane& pane = drawing.pane;
  const Size size = drawing.size;
  const auto corner = [&](glm::ivec2 pixel) {
    const Point point = view.camera.to_screen(pane.frame, drawing.origin + pixel);
    return to_imgui({std::round(point.x), std::round(point.y)});
  };
  // Without it, a dark picture would have no visible edge.
  ImGui::GetWindowDrawList()->AddRect(corner({0, 0}) - ImVec2(1, 1),
                                      corner({size.width, size.height}) + ImVec2(1, 1), color::line);
  if (const auto& pixels = session.picture(pane.layer).pixels) write_all_values(*pixels, view, drawing);
  if (view.profile_shown) draw_line(profile_line(session), view.camera, pane);
  if (hovered && view.camera.zoom >= px(8)) outline(view.camera, pane, *hovered, color::accent);
  const Check* check = session.check();
  if (pane.layer == Layer::error && check != nullptr && check->worst_error > 0) {
    outline(view.camera, pane, drawing.origin + check->worst_pixel, color::fault);
  }
}

void caption(const Session& session, const Pane& pane, bool at_right) {
  const bool is_named = pane.layer == Layer::result && !session.shown_name.empty();
  const std::string_view name = is_named ? session.shown_name : name_of(pane.layer);
  const float room = static_cast<float>(pane.frame.size().x) - text_size(name, Font::strong).x - px(46);
  const std::string more = fitted(subtitle(session, pane.layer), std::max(room, px(40)), Font::text);
  const float name_width = text_size(name, Font::strong).x + (more.empty() ? 0 : px(10));
  const ImVec2 at = plate(pane.clip, name_width + text_size(more, Font::text).x, at_right, false);
  draw_text(at, {0, 0.5}, name, color::text, Font::strong);
  draw_text(at + ImVec2(name_width, 0), {0, 0.5}, more, color::dim, Font::text);
  if (!session.picture(pane.layer).can_be_drawn()) return;
  color_scale(session.tone(pane.layer), session.view.look, session.calibration(pane.layer), pane.clip,
              at_right);
  const Length pixel = shown_pixel_size(session.outcome().pixel_size).x;
  const bool has_own_pixels =
      pane.layer == Layer::original || session.picture(pane.layer).size() == session.page().size;
  if (pixel.value > 0 && has_own_pixels && !at_right && pane.clip.size().x > px(400))
    scale_bar(pixel, session.view.camera.zoom, pane.clip);
}

}  // namespace glconv::viewer
