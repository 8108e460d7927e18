#include <fmt/core.h>

#include <algorithm>

#include "glconv/error.hpp"
#include "viewer/model/kernel_text.hpp"
#include "viewer/ui/rows.hpp"
#include "viewer/ui/widgets.hpp"

namespace glconv::viewer {
namespace {

constexpr int longest_grid_side = 33;

bool fits_grid(const Kernel& kernel) {
  return std::max(kernel.width(), kernel.height()) <= longest_grid_side && kernel.depth() == 1;
}

/// The weights of a literal that is small enough for the grid.
std::optional<Kernel> grid_weights(const std::string& text) {
  if (!text.starts_with('[') || !text.ends_with(']')) return std::nullopt;
  try {
    const Kernel kernel = parse_kernel(text);
    return fits_grid(kernel) ? std::optional(kernel) : std::nullopt;
  } catch (const InvalidArgument&) {
    return std::nullopt;
  }
}

Edit choose_source(const Control& control, const std::string& shown, const Kernel* present) {
  Edit edit;
  row_label(control.info.name);
  tooltip(control.info.summary);
  if (!begin_choice("##source", shown)) return edit;
  if (control.info.default_value == "none" && choice_entry("none", "", shown == "none")) edit = "";
  if (choice_entry("weights", "edit them in a grid", shown == "weights")) edit = weights_for_grid(present);
  if (choice_entry("file", "weights from a file", shown == "file") && shown != "file") edit = in_quotes("");
  ImGui::Separator();
  for (const kernels::Generator& generator : kernels::generators()) {
    const std::string name(generator.name);
    if (choice_entry(name, generator.summary, name == shown) && name != shown) edit = in_quotes(name);
  }
  ImGui::EndCombo();
  return edit;
}

Edit generator_rows(GeneratorCall call) {
  Edit edit;
  for (const kernels::Parameter& parameter : call.generator().parameters) {
    const auto stands_for_it = [&](const kernels::Parameter& other) {
      return other.instead_of == parameter.name && !call.value(other.name).empty();
    };
    if (call.value(parameter.name).empty() &&
        (parameter.is_extra || std::ranges::any_of(call.generator().parameters, stands_for_it)))
      continue;
    ImGui::PushID(&parameter);
    if (const Edit value =
            number_row(parameter.name, parameter.summary, parameter, call.value(parameter.name),
                       parameter.default_value ? fmt::format("{}", *parameter.default_value) : "none")) {
      call.set(parameter.name, *value);
      edit = in_quotes(call.text());
    }
    ImGui::PopID();
  }
  return edit;
}

void side_stepper(const char* id, int& side) {
  ImGui::PushID(id);
  if (icon_button("less", Icon::minus, side > 1)) --side;
  ImGui::SameLine(0, px(4));
  text(std::to_string(side));
  ImGui::SameLine(0, px(4));
  if (icon_button("more", Icon::plus, side < longest_grid_side)) ++side;
  ImGui::PopID();
}

bool weight_cell(double& weight, double peak, float width) {
  ImGui::SetNextItemWidth(width);
  ImGui::PushStyleColor(ImGuiCol_FrameBg, color::from(two_color(0.35 * weight / peak)));
  // ImGui adds a drag's steps in float, so they are powers of two.
  const auto speed = static_cast<float>(std::exp2(std::floor(std::log2(peak)) - 6));
  double edited = weight;
  const bool changed = ImGui::DragScalar("##weight", ImGuiDataType_Double, &edited, speed, nullptr, nullptr,
                                         "%.3g", ImGuiSliderFlags_NoRoundToFormat) &&
                       std::isfinite(edited);
  ImGui::PopStyleColor();
  tooltip(fmt::format("{}\nDrag, or click to type", weight));
  if (changed) weight = edited;
  return changed;
}

bool weight_cells(std::vector<double>& weights, Size size) {
  constexpr int most_rows_shown = 7;
  const float gap = px(2);
  const float room = ImGui::GetContentRegionAvail().x;
  const float bar = ImGui::GetStyle().ScrollbarSize;
  const float width = std::max(px(54), std::floor((room + gap) / size.width) - gap);
  const bool scrolls = (width + gap) * size.width - gap > room || size.height > most_rows_shown;
  const float height = (ImGui::GetFrameHeight() + gap) * std::min(size.height, most_rows_shown) - gap;
  const auto [least, most] = std::ranges::minmax(weights);
  const double peak = least == 0 && most == 0 ? 1 : std::max(-least, most);

  bool changed = false;
  ImGui::BeginChild("grid", {room, height + (scrolls ? bar + gap : 0)}, false,
                    ImGuiWindowFlags_HorizontalScrollbar);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {gap, gap});
  for (int i = 0; i < std::ssize(weights); ++i) {
    if (i % size.width > 0) ImGui::SameLine();
    ImGui::PushID(i);
    changed |= weight_cell(weights[i], peak, width);
    ImGui::PopID();
  }
  ImGui::PopStyleVar();
  ImGui::EndChild();
  return changed;
}

Edit weight_grid(const Kernel& kernel) {
  Size size = kernel.size();
  row_label("size");
  side_stepper("width", size.width);
  ImGui::SameLine();
  text("by", color::dim);
  ImGui::SameLine();
  side_stepper("height", size.height);
  std::vector<double> weights = kernel.weights();
  if (!weight_cells(weights, kernel.size()) && size == kernel.size()) return std::nullopt;
  return literal_of(resized(Kernel(kernel.size(), std::move(weights)), size));
}

Edit text_row(const std::string& text, bool is_file) {
  row_label("");
  const Edit entered = text_field("##text", text, "type, then press Enter");
  return entered && is_file ? in_quotes(*entered) : entered;
}

}  // namespace

std::string weights_for_grid(const Kernel* kernel) {
  return kernel != nullptr && fits_grid(*kernel) ? literal_of(*kernel) : "[0 0 0; 0 1 0; 0 0 0]";
}

Edit kernel_rows(const Control& control, const Kernel* present) {
  const std::string text = unquoted(control.value);
  const std::optional<GeneratorCall> call = GeneratorCall::parse(text);
  const std::optional<Kernel> weights = grid_weights(text);
  const bool is_file = text != control.value;
  const std::string_view source = call           ? call->generator().name
                                  : weights      ? "weights"
                                  : is_file      ? "file"
                                  : text.empty() ? "none"
                                                 : "formula";
  Edit chosen = choose_source(control, std::string(source), present);
  if (source == "none") return chosen;
  const Edit edited = call      ? generator_rows(*call)
                      : weights ? weight_grid(*weights)
                                : text_row(text, is_file);
  return chosen ? chosen : edited;
}

}  // namespace glconv::viewer
