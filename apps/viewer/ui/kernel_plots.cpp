#include <fmt/core.h>

#include <algorithm>

#include "viewer/ui/parts.hpp"
#include "viewer/ui/widgets.hpp"

namespace glconv::viewer {
namespace {

/// Draws it as large as fits a square. Returns where in it the cursor is, from 0 to 1.
std::optional<Point> picture(const Texture& texture, float side) {
  ImGui::Dummy({side, side});
  const Point size(texture.size().width, texture.size().height);
  const Point half = size * (side / 2 / std::max(size.x, size.y));
  const Point middle = to_point(ImGui::GetItemRectMin()) + side / 2.0;
  const Box box{middle - half, middle + half};
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(), color::well);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): ImGui takes texture names as pointers.
  list.AddImage(reinterpret_cast<ImTextureID>(std::uintptr_t{texture.name()}), to_imgui(box.min),
                to_imgui(box.max));
  list.AddRect(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(), color::line);
  const Point mouse = to_point(ImGui::GetMousePos());
  if (!ImGui::IsItemHovered() || !box.contains(mouse)) return std::nullopt;
  return (mouse - box.min) / box.size();
}

void curve(const std::vector<double>& gains, double peak, const Box& box, ImU32 ink) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  for (std::size_t i = 0; i < gains.size(); ++i) {
    const Point share(static_cast<double>(i) / static_cast<double>(gains.size() - 1), 1 - gains[i] / peak);
    list.PathLineTo(to_imgui(box.min + share * box.size()));
  }
  list.PathStroke(ink, 0, 1.5F * px(2) / 2);
}

void gain_chart(const KernelPlot& plot) {
  ImGui::Dummy({ImGui::GetContentRegionAvail().x, px(72)});
  const ImVec2 min = ImGui::GetItemRectMin();
  const ImVec2 max = ImGui::GetItemRectMax();
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(min, max, color::well, px(4));
  const std::string peak = short_text(plot.peak_gain, 3);
  const Box box{to_point(min + ImVec2(text_size(peak, Font::small).x + px(12), px(9))),
                to_point(max - ImVec2(px(12), px(18)))};
  for (int tenth = 0; tenth <= 5; ++tenth) {
    const double x = std::round(box.min.x + box.size().x * tenth / 5);
    list.AddLine(to_imgui({x, box.min.y}), to_imgui({x, box.max.y}), color::line);
    draw_text(to_imgui({x, box.max.y + px(3)}), {0.5, 0}, fmt::format("{}", tenth / 10.0), color::dim,
              Font::small);
  }
  draw_text(to_imgui({box.min.x - px(6), box.min.y}), {1, 0.3F}, peak, color::dim, Font::small);
  if (plot.peak_gain > 0 && std::isfinite(plot.peak_gain)) {
    curve(plot.gain_down, plot.peak_gain, box, color::warning);
    curve(plot.gain_across, plot.peak_gain, box, color::accent);
  }
  ImVec2 end = to_imgui({box.max.x - px(5), box.min.y});
  for (const auto& [word, ink] :
       {std::pair("y", color::warning), {"x  ", color::accent}, {"gain by cycles per pixel  ", color::dim}}) {
    draw_text(end, {1, 0.3F}, word, ink, Font::small);
    end.x -= text_size(word, Font::small).x;
  }
  if (!ImGui::IsItemHovered()) return;
  const double frequency = 0.5 * std::clamp((ImGui::GetMousePos().x - box.min.x) / box.size().x, 0.0, 1.0);
  tooltip(fmt::format("{:.3f} cycles per pixel\nGain {} along x, {} along y", frequency,
                      short_text(gains(plot.kernel, {frequency}, {0})[0]),
                      short_text(gains(plot.kernel, {0}, {frequency})[0])));
}

}  // namespace

void kernel_plots(const KernelPictures& pictures) {
  const KernelPlot& plot = pictures.plot;
  const Kernel& kernel = plot.kernel;
  const float gap = ImGui::GetStyle().ItemSpacing.x;
  const float side = std::floor((ImGui::GetContentRegionAvail().x - gap) / 2);
  const std::string title = plot.planes == 1 ? "KERNEL" : fmt::format("{} PLANES ADDED,", plot.planes);
  heading(
      fitted(fmt::format("{} {}×{}, Σ {}", title, kernel.width(), kernel.height(), short_text(plot.sum, 3)),
             side, Font::small));
  draw_text(ImGui::GetItemRectMin() + ImVec2(side + gap, 0), {0, 0}, "FREQUENCY RESPONSE", color::dim,
            Font::small);
  if (const auto at = picture(pictures.heat_map, side)) {
    const glm::ivec2 tap = *at * Point(kernel.width(), kernel.height());
    tooltip(fmt::format("Column {}, row {}: {}", tap.x, tap.y, kernel.at(tap.x, tap.y)));
  }
  ImGui::SameLine();
  if (const auto at = picture(pictures.response, side)) {
    const Point frequency = *at - 0.5;
    tooltip(fmt::format("{:.3f}, {:.3f} cycles per pixel\nGain {}", frequency.x, frequency.y,
                        short_text(gains(kernel, {frequency.x}, {frequency.y})[0])));
  }
  gain_chart(plot);
}

}  // namespace glconv::viewer
