#include <algorithm>

#include "cli/output.hpp"
#include "viewer/ui/parts.hpp"
#include "viewer/ui/widgets.hpp"

namespace glconv::viewer {
namespace {

constexpr const char* not_a_convolution = "Select a step that has a 2-D convolution.";

std::string verdict(const VariantReport& row) {
  std::string words(to_string(row.status));
  if (row.max_error) words += "  ·  error " + short_text(*row.max_error, 2);
  if (row.speedup) words += fmt::format("  ·  {}× the CPU's speed", short_text(*row.speedup, 2));
  return row.reason.empty() ? words : words + "  ·  " + row.reason;
}

/// Returns whether it was clicked.
bool variant_row(const VariantReport& row, double longest_ms, bool best, bool chosen) {
  const bool passed = row.status == VariantStatus::passed;
  const ImVec2 size(ImGui::GetContentRegionAvail().x, px(row.ms ? 52 : 42));
  const bool clicked = ImGui::InvisibleButton(row.name.c_str(), size);
  tooltip(row.reason);
  const ImVec2 corner = ImGui::GetItemRectMin();
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(corner, corner + size,
                     chosen                   ? color::accent_wash
                     : ImGui::IsItemHovered() ? color::raised
                                              : color::well,
                     px(4));

  const ImVec2 start = corner + ImVec2(px(8), px(5));
  const float room = size.x - px(16);
  const std::string time = row.ms ? cli::format_time(row.ms) : "";
  draw_text(start + ImVec2(room, 0), {1, 0}, time, best ? color::accent : color::text, Font::strong);
  draw_text(start, {0, 0}, fitted(row.name, room - text_size(time, Font::strong).x - px(8), Font::text),
            passed ? color::text : color::dim, Font::text);
  if (row.ms) {
    const float length = std::max(px(3), room * static_cast<float>(*row.ms / longest_ms));
    const ImU32 ink = best ? color::accent : row.name.starts_with("cpu/") ? color::warning : color::dim;
    list.AddRectFilled(start + ImVec2(0, px(20)), start + ImVec2(length, px(25)), ink, px(2));
  }
  draw_text({start.x, corner.y + size.y - px(5)}, {0, 1}, fitted(verdict(row), room, Font::small),
            row.status == VariantStatus::failed ? color::fault : color::dim, Font::small);
  return clicked && row.status != VariantStatus::failed && row.status != VariantStatus::unsupported;
}

void variant_list(const TuneReport& report, std::string& variant) {
  std::vector<VariantReport> rows = report.variants;
  std::ranges::stable_sort(
      rows, {}, [](const VariantReport& row) { return std::pair(row.status, row.ms.value_or(0)); });
  double longest_ms = 0;
  for (const VariantReport& row : rows) longest_ms = std::max(longest_ms, row.ms.value_or(0));
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, px(3)});
  for (const VariantReport& row : rows) {
    if (variant_row(row, longest_ms, row.name == report.best, row.name == variant)) {
      variant = row.name == variant ? "" : row.name;
    }
  }
  ImGui::PopStyleVar();
}

void tune_controls(Session& session) {
  Lab& lab = session.lab();
  const float half = std::floor((ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2);
  if (!lab.is_tuning()) {
    if (accent_button("Tune", half)) session.tune();
    ImGui::SameLine();
    toggle_button("every variant", session.tune_exhaustively, half);
    return;
  }
  if (ImGui::Button("Stop", {ImGui::GetContentRegionAvail().x, 0})) lab.stop();
  const TuneProgress& progress = lab.progress();
  ImGui::ProgressBar((static_cast<float>(progress.done) + 0.5F) / static_cast<float>(progress.total),
                     {-1, px(6)}, "");
  text(progress.variant.empty()
           ? "Starting…"
           : fmt::format("{} of {}: {}", progress.done + 1, progress.total, progress.variant),
       color::dim);
}

void code_line(std::string_view line) {
  const std::size_t comment = std::min(line.find("//"), line.size());
  text(line.substr(0, comment), line.starts_with('#') ? color::accent : color::text, Font::mono);
  ImGui::SameLine(0, 0);
  text(line.substr(comment), color::dim, Font::mono);
}

void code_view(std::string_view code) {
  std::vector<std::string_view> lines;
  while (!code.empty()) {
    lines.push_back(code.substr(0, code.find('\n')));
    code.remove_prefix(std::min(code.size(), lines.back().size() + 1));
  }
  ImGui::PushStyleColor(ImGuiCol_ChildBg, color::well);
  ImGui::BeginChild("code", {0, 0}, false,
                    ImGuiWindowFlags_HorizontalScrollbar | ImGuiWindowFlags_AlwaysUseWindowPadding);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, px(1)});
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(lines.size()));
  while (clipper.Step()) {
    for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) code_line(lines[i]);
  }
  ImGui::PopStyleVar();
  ImGui::EndChild();
  ImGui::PopStyleColor();
}

}  // namespace

void tune_panel(Session& session) {
  std::string& variant = session.design.variant;
  heading("VARIANT IN USE");
  ImGui::AlignTextToFramePadding();
  text(variant.empty() ? "Chosen automatically" : variant, variant.empty() ? color::text : color::accent);
  if (!variant.empty()) {
    align_right(ImGui::GetFrameHeight());
    if (icon_button("automatic", Icon::remove)) variant.clear();
  }

  heading("SELECTED STEP");
  std::optional<Specimen> specimen = session.specimen();
  if (!specimen) return wrapped_text(not_a_convolution);
  tune_controls(session);
  const std::optional<Tuning>& tuning = session.lab().tuning();
  if (!tuning) {
    return wrapped_text(
        "Builds the shader variants for this step, checks each against the CPU reference, and times those "
        "that pass on this image.");
  }
  specimen->variant.clear();
  heading("CLICK A VARIANT TO USE IT");
  if (*specimen != tuning->specimen) heading_note("from an earlier filter", color::warning);
  ImGui::BeginChild("variants");
  variant_list(tuning->report, variant);
  ImGui::EndChild();
}

void glsl_panel(Session& session) {
  const Listing& listing = session.lab().listing();
  heading("SELECTED STEP");
  if (!session.specimen()) return wrapped_text(not_a_convolution);
  if (session.lab().is_busy()) heading_note("building and checking…", color::warning);
  if (listing.text.empty()) return;
  ImGui::AlignTextToFramePadding();
  text(listing.variant);
  align_right(px(60));
  if (ImGui::Button("Copy", {px(60), 0})) {
    ImGui::SetClipboardText(listing.text.c_str());
    session.messages.note(Topic::output, "Copied the GLSL");
  }
  code_view(listing.text);
}

}  // namespace glconv::viewer
