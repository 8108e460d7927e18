#include <algorithm>

#include "viewer/ui/parts.hpp"
#include "viewer/ui/widgets.hpp"

namespace glconv::viewer {
namespace {

const Pane* pane_at(const std::vector<Pane>& panes, Point point) {
  const auto found = std::ranges::find_if(panes, [&](const Pane& pane) { return pane.clip.contains(point); });
  return found == panes.end() ? nullptr : &*found;
}

/// The divider takes the mouse before the pictures do, since it comes first.
void drag_wipe(ViewState& view, const Box& box) {
  const float reach = px(12);
  ImGui::SetCursorScreenPos(to_imgui({box.min.x + view.wipe * box.size().x - reach, box.min.y}));
  ImGui::InvisibleButton("wipe", to_imgui({2 * reach, box.size().y}));
  if (ImGui::IsItemHovered() || ImGui::IsItemActive()) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  if (!ImGui::IsItemActive()) return;
  view.wipe = std::clamp((ImGui::GetMousePos().x - box.min.x) / box.size().x, 0.0, 1.0);
}

void draw_wipe(const Box& left) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ImVec2 knob = to_imgui({left.max.x, std::round(left.center().y)});
  for (const auto& [half, ink] :
       {std::pair(px(2), color::with_alpha(color::canvas, 110)), std::pair(px(1), color::text)}) {
    list.AddRectFilled(to_imgui({knob.x - half, left.min.y}), to_imgui({knob.x + half, left.max.y}), ink);
    list.AddCircleFilled(knob, px(13) + half, ink, 40);
  }
  for (const float side : {-1.0F, 1.0F}) {
    list.AddTriangleFilled(knob + ImVec2(side * px(9), 0), knob + ImVec2(side * px(3), side * px(5)),
                           knob + ImVec2(side * px(3), -side * px(5)), color::canvas);
  }
}

void pan_and_zoom(Camera& camera, const Box& box, const Pane* hovered) {
  constexpr double octaves_per_notch = 1.0 / 3;
  const ImGuiIO& io = ImGui::GetIO();
  ImGui::SetCursorScreenPos(to_imgui(box.min));
  ImGui::InvisibleButton("pictures", to_imgui(box.size()),
                         ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonMiddle |
                             ImGuiButtonFlags_MouseButtonRight);
  if (ImGui::IsItemActive() && !ImGui::IsMouseDown(ImGuiMouseButton_Right) &&
      (io.MouseDelta.x != 0 || io.MouseDelta.y != 0))
    camera.pan(to_point(io.MouseDelta));
  if (hovered != nullptr && io.MouseWheel != 0) {
    camera.zoom_to(camera.zoom * std::exp2(io.MouseWheel * octaves_per_notch),
                   to_point(io.MousePos) - hovered->frame.center());
  }
}

/// These two follow the pictures' button.
void drag_line(Session& session, const std::vector<Pane>& panes) {
  const ImGuiIO& io = ImGui::GetIO();
  const Point start = to_point(io.MouseClickedPos[ImGuiMouseButton_Right]);
  const Pane* pane = pane_at(panes, start);
  const bool drags = ImGui::IsItemActive()
                         ? io.MouseDown[ImGuiMouseButton_Right]
                         : ImGui::IsItemDeactivated() && io.MouseReleased[ImGuiMouseButton_Right];
  if (!drags || pane == nullptr || start == to_point(io.MousePos)) return;
  const auto pixel = [&](Point screen) {
    const Point point = session.view.camera.to_image(pane->frame, screen);
    const Size size = session.page().size;
    return glm::ivec2(std::clamp(point.x, 0.0, size.width - 1.0),
                      std::clamp(point.y, 0.0, size.height - 1.0));
  };
  session.view.line = {pixel(start), pixel(to_point(io.MousePos))};
  session.view.profile_shown = true;
}

void move_gaze(Session& session, glm::ivec2 pixel) {
  for (const auto& [name, value] : {std::pair("x", pixel.x), std::pair("y", pixel.y)}) {
    const Outline outline(session.design.formula);
    if (const Outline::Call* call = outline.find_call("gaze_blur"))
      session.design.formula = with_argument(outline, *call, name, std::to_string(value));
  }
  if (ImGui::IsItemClicked()) session.gaze_follows_mouse = false;
}

/// Nothing outside both the original and the result.
std::optional<glm::ivec2> pixel_at(const Session& session, Point point) {
  for (const Layer layer : {Layer::original, Layer::result}) {
    const Size size = session.picture(layer).size();
    const Point origin = result_origin(session.picture(Layer::original).size(), size);
    if (Box{origin, origin + Point(size.width, size.height)}.contains(point)) {
      return glm::ivec2(std::floor(point.x), std::floor(point.y));
    }
  }
  return std::nullopt;
}

/// Of the room for both pictures, since a `full` result is larger than the original.
Point original_share(const Session& session, Size original) {
  const Size other = session.outcome().result.size();
  return Point(original.width, original.height) /
         Point(std::max(original.width, other.width), std::max(original.height, other.height));
}

Drawing drawing_for(const Session& session, const Pane& pane) {
  const Picture& picture = session.picture(pane.layer);
  const Picture& original = session.outcome().original;
  const Format format = picture.statistics->format;
  const bool is_image = pane.layer == Layer::original || pane.layer == Layer::result;
  const PixelType type = session.page().format.type;
  const double opaque = session.page().metadata.white.value_or(is_integer(type) ? highest_value(type) : 1);
  const Tone tone = session.tone(pane.layer);
  // Textures have floats, which may be too coarse for the scale, or for two images' difference.
  const bool needs_doubles =
      is_beyond_floats(tone) || (pane.layer == Layer::difference && full_precision(type) == PixelType::f64);
  const auto texture = needs_doubles && picture.pixels ? nullptr : picture.texture;
  return {.image = texture,
          .pixels = texture ? nullptr : picture.pixels,
          .size = picture.size(),
          .subtrahend = pane.layer == Layer::difference && texture ? original.texture : nullptr,
          .origin = result_origin(original.size(), picture.size()),
          .format = format,
          .tone = tone,
          .opaque = format.alpha && is_image ? opaque : 0,
          .look = session.view.look,
          .camera = session.view.camera,
          .pane = pane};
}

}  // namespace

CanvasFrame canvas(Session& session, const Box& box) {
  ViewState& view = session.view;
  const Size size = session.page().size;
  begin_area("canvas", box, {0, 0});
  if (view.mode == Mode::wipe) drag_wipe(view, box);

  const std::vector<Pane> panes = arrange_panes(view, box, size, px(2));
  const Point mouse = to_point(ImGui::GetMousePos());
  const Pane* hovered = ImGui::IsWindowHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem)
                            ? pane_at(panes, mouse)
                            : nullptr;
  pan_and_zoom(view.camera, box, hovered);
  drag_line(session, panes);
  view.camera.frame_image(size, (panes.front().frame.size() - 2.0 * px(8)) * original_share(session, size));

  CanvasFrame frame;
  if (hovered != nullptr) frame.pixel = pixel_at(session, view.camera.to_image(hovered->frame, mouse));
  if (frame.pixel && session.gaze_follows_mouse) move_gaze(session, *frame.pixel);
  for (const Pane& pane : panes) {
    ImGui::PushClipRect(to_imgui(pane.clip.min), to_imgui(pane.clip.max), true);
    if (session.picture(pane.layer).can_be_drawn()) {
      mark_pixels(session, frame.drawings.emplace_back(drawing_for(session, pane)), frame.pixel);
    }
    caption(session, pane, view.mode == Mode::wipe && &pane == &panes.back());
    ImGui::PopClipRect();
  }
  if (view.mode == Mode::wipe) draw_wipe(panes.front().clip);
  if (view.mode == Mode::side_by_side) {
    // Whichever way the panes are arranged, these two corners span the gap between them.
    ImGui::GetWindowDrawList()->AddRectFilled(to_imgui(panes[0].clip.max), to_imgui(panes[1].clip.min),
                                              color::line);
  }
  ImGui::End();
  return frame;
}

}  // namespace glconv::viewer
