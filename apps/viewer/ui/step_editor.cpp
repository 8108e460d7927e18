#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "cli/registered.hpp"
#include "glconv/error.hpp"
#include "viewer/ui/parts.hpp"
#include "viewer/ui/widgets.hpp"

namespace glconv::viewer {
namespace {

constexpr int longest_grid_side = 33;

bool fits_grid(const Kernel& kernel) {
  return std::max(kernel.width(), kernel.height()) <= longest_grid_side && kernel.depth() == 1;
}

/// The weights of a step that is a literal, small enough for the grid.
std::optional<Kernel> grid_weights(const StepText& step) {
  if (option_of(step) != "--kernel" || !step.values[0].starts_with('[')) return std::nullopt;
  try {
    const Kernel kernel = parse_kernel(step.values[0]);
    return fits_grid(kernel) ? std::optional(kernel) : std::nullopt;
  } catch (const InvalidArgument&) {
    return std::nullopt;
  }
}

/// Another generator keeps the values that it shares with the present one.
StepText generator_step(const kernels::Generator& generator, const std::optional<GeneratorCall>& present) {
  GeneratorCall call = *GeneratorCall::parse(generator.name);
  for (const kernels::Parameter& parameter : generator.parameters) {
    if (present) call.set(parameter.name, present->value(parameter.name));
  }
  return make_step("--kernel", {call.text()});
}

void choose_kind(StepText& step, const std::string& shown, const std::optional<GeneratorCall>& call,
                 const Kernel* present) {
  row_label("Kind");
  if (!begin_choice("##kind", shown)) return;
  for (const kernels::Generator& generator : kernels::generators()) {
    const std::string name(generator.name);
    if (choice_entry(name, generator.summary, name == shown)) step = generator_step(generator, call);
  }
  ImGui::Separator();
  if (choice_entry("weights", "edit them in a grid", shown == "weights")) {
    step = make_step("--kernel", {present != nullptr && fits_grid(*present) ? literal_of(*present)
                                                                            : "[0 0 0; 0 1 0; 0 0 0]"});
  }
  for (const cli::StepKind& kind : cli::Registered<cli::StepKind>::all()) {
    const StepText blank{&kind, Words(value_names(kind).size())};
    const bool is_file = option_of(blank) == "--kernel";
    const std::string name(is_file ? "file" : option_of(blank).substr(2));
    if (choice_entry(name, is_file ? "weights from a file" : kind.help(), name == shown) && name != shown)
      step = blank;
  }
  ImGui::EndCombo();
}

/// Returns the new value. Both that and `given` are empty for the default.
std::optional<std::string> parameter_row(const kernels::Parameter& parameter, const std::string& given) {
  std::optional<double> value = parameter.default_value;
  if (double typed = 0; std::istringstream(given) >> typed) value = typed;

  const float field = px(58);
  row_label(parameter.name);
  tooltip(parameter.summary);
  const auto place = slider("slider", value ? std::optional(slider_place(parameter, *value)) : std::nullopt,
                            ImGui::GetContentRegionAvail().x - field - ImGui::GetStyle().ItemSpacing.x);
  ImGui::SameLine();
  ImGui::SetNextItemWidth(field);
  const auto entered = text_field(
      "##value", given, parameter.default_value ? fmt::format("{}", *parameter.default_value) : "auto");
  return place ? slider_value(parameter, *place) : entered;
}

void generator_rows(StepText& step, GeneratorCall call) {
  for (const kernels::Parameter& parameter : call.generator().parameters) {
    const auto stands_for_it = [&](const kernels::Parameter& other) {
      return other.instead_of == parameter.name && !call.value(other.name).empty();
    };
    if (call.value(parameter.name).empty() &&
        (parameter.is_extra || std::ranges::any_of(call.generator().parameters, stands_for_it)))
      continue;
    ImGui::PushID(&parameter);
    if (const auto value = parameter_row(parameter, call.value(parameter.name))) {
      call.set(parameter.name, *value);
      step.values[0] = call.text();
    }
    ImGui::PopID();
  }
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

void weight_grid(StepText& step, const Kernel& kernel) {
  Size size = kernel.size();
  row_label("Size");
  side_stepper("width", size.width);
  ImGui::SameLine();
  text("by", color::dim);
  ImGui::SameLine();
  side_stepper("height", size.height);
  std::vector<double> weights = kernel.weights();
  if (weight_cells(weights, kernel.size()) || size != kernel.size()) {
    step.values[0] = literal_of(resized(Kernel(kernel.size(), std::move(weights)), size));
  }
}

void value_rows(StepText& step) {
  const Words names = value_names(*step.kind);
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::string label = names[i] == "KERNEL" ? "FILE" : names[i];
    for (char& c : label) c = static_cast<char>(std::tolower(c));
    row_label(label);
    if (auto entered = text_field(("##" + names[i]).c_str(), step.values[i], "type, then press Enter"))
      step.values[i] = std::move(*entered);
    tooltip(step.kind->help());
  }
}

void detail_rows(StepText& step) {
  for (const std::string& option : step.kind->details) {
    const bool takes_many = option != "--second";
    row_label(std::string_view(option).substr(2));
    const auto entered =
        text_field(("##" + option).c_str(), fmt::format("{}", fmt::join(step.details(option), " ")),
                   option == "--set" ? "NAME=VALUE …"
                   : takes_many      ? "NAME=FILE …"
                                     : "FILE");
    if (entered)
      set_details(step, option, takes_many || entered->empty() ? split_at_spaces(*entered) : Words{*entered});
  }
}

/// A shader gives no range for a slider, so its numbers are dragged, at a pace that suits their size.
void uniform_row(StepText& step, const ShaderParameter& parameter) {
  const bool real = parameter.kind == ShaderParameter::Kind::real;
  std::vector<double> values = parameter.value;
  // The step's own text is ahead of the last result.
  std::istringstream numbers(setting_of(step, parameter.name));
  for (double& value : values) {
    if (double given = 0; numbers >> given) value = given;
    numbers.ignore();
  }
  if (values.empty()) return;
  row_label(fitted(parameter.name, px(74), Font::text));
  const double most = parameter.kind == ShaderParameter::Kind::boolean ? 1 : FLT_MAX;
  const double least = most == 1 ? 0 : -most;
  const auto speed = static_cast<float>(real ? std::max(std::abs(values[0]), 0.2) / 100 : 0.1);
  if (ImGui::DragScalarN(("##" + parameter.name).c_str(), ImGuiDataType_Double, values.data(),
                         static_cast<int>(values.size()), speed, &least, &most, real ? "%.4g" : "%.0f")) {
    set_parameter(step, parameter.name, fmt::format("{}", fmt::join(values, ",")));
  }
  tooltip("Drag, or click to type");
}

/// Editing the text of a file leaves the file alone: the step becomes that text.
void formula_rows(StepText& step, const Outcome& outcome, std::size_t index) {
  const std::vector<StepText>& shown = outcome.order.design.steps.list();
  const bool is_known = index < outcome.formulas.texts.size() && shown[index].kind == step.kind &&
                        shown[index].values[0] == step.values[0];
  const bool is_file = option_of(step) == "--pipeline";
  if (is_file) value_rows(step);
  if (!is_file || is_known) {
    if (auto entered = text_box("##formula", is_file ? outcome.formulas.texts[index] : step.values[0])) {
      step.kind = make_step("--formula", {}).kind;
      step.values[0] = std::move(*entered);
    }
    tooltip("Ctrl+Enter applies it");
  }
  if (!is_known) return detail_rows(step);
  for (const PipelineParameter& parameter : outcome.formulas.parameters[index]) {
    ImGui::PushID(parameter.name.c_str());
    if (const auto value = parameter_row(slider_for(parameter), setting_of(step, parameter.name)))
      set_parameter(step, parameter.name, *value);
    ImGui::PopID();
  }
}

}  // namespace

void step_editor(Session& session) {
  const std::size_t index = session.selected_step;
  StepText& step = session.design.steps.list().at(index);
  const auto& plotted = session.outcome().kernels;
  const Kernel* present = index < plotted.size() && plotted[index] ? &plotted[index]->plot.kernel : nullptr;
  const bool is_kernel = option_of(step) == "--kernel";
  const auto call = is_kernel ? GeneratorCall::parse(step.values[0]) : std::nullopt;
  const auto weights = grid_weights(step);

  StepText chosen = step;
  choose_kind(chosen,
              std::string(call        ? call->generator().name
                          : weights   ? "weights"
                          : is_kernel ? "file"
                                      : option_of(step).substr(2)),
              call, present);
  const bool replaced = chosen != step;
  if (call) {
    generator_rows(step, *call);
  } else if (weights) {
    weight_grid(step, *weights);
  } else if (step.kind->formula != nullptr) {
    formula_rows(step, session.outcome(), index);
  } else {
    value_rows(step);
  }
  // A kernel's own options are seldom wanted here, and get a row only where it has some.
  if (step.kind->make != nullptr || (step.kind->kernel != nullptr && !step.details("--set").empty()))
    detail_rows(step);
  const auto& parameters = session.outcome().parameters;
  if (option_of(step) == "--shader" && index < parameters.size()) {
    for (const ShaderParameter& parameter : parameters[index]) uniform_row(step, parameter);
  }
  if (replaced) step = chosen;
}

}  // namespace glconv::viewer
