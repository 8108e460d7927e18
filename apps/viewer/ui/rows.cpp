#include "viewer/ui/rows.hpp"

#include <fmt/format.h>
#include <imgui_internal.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "viewer/ui/widgets.hpp"

namespace glconv::viewer {
namespace {

void label_with_help(std::string_view label, std::string_view help) {
  std::string words(label);
  std::ranges::replace(words, '_', ' ');
  const std::string shown = fitted(words, px(76), Font::text);
  row_label(shown);
  tooltip(shown == words ? std::string(help) : fmt::format("{}\n{}", label, help));
}

/// A range that follows from the value must not move under the knob, so it stays until the value leaves it.
kernels::Parameter steady(const kernels::Parameter& range, std::optional<double> value, ImGuiID slider) {
  static std::map<ImGuiID, kernels::Parameter> ranges;
  if (!range.name.empty()) return range;
  kernels::Parameter& kept = ranges.try_emplace(slider, range).first->second;
  const bool fits = value > kept.low + (kept.high - kept.low) / 100 && value < kept.high;
  if (!fits && ImGui::GetActiveID() != slider) kept = range;
  return kept;
}

Edit flag_row(const Control& control) {
  const auto is_on = [](std::string_view text) {
    return text == "true" || text == "True" || number_in(text) == 1;
  };
  const bool usual = is_on(control.info.default_value);
  int chosen = (control.value.empty() ? usual : is_on(control.value)) ? 1 : 0;
  if (!segments("flag", {"no", "yes"}, chosen, ImGui::GetContentRegionAvail().x)) return std::nullopt;
  return (chosen == 1) == usual ? "" : chosen == 1 ? "true" : "false";
}

Edit choice_row(const Control& control) {
  const std::string present =
      control.value.empty() ? std::string(control.info.default_value) : unquoted(control.value);
  Edit edit;
  // A border may also be a number.
  const bool takes_number = control.info.name == "border";
  if (takes_number && number_in(present)) ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x - px(66));
  if (begin_choice("##choice", takes_number && number_in(present) ? "constant" : present)) {
    for (const std::string& choice : control.choices) {
      if (choice_entry(choice, "", choice == present))
        edit = choice == control.info.default_value ? "" : choice;
    }
    if (takes_number && choice_entry("constant", "", number_in(present).has_value())) edit = "128";
    ImGui::EndCombo();
  }
  if (!takes_number || !number_in(present)) return edit;
  ImGui::SameLine();
  ImGui::SetNextItemWidth(px(58));
  const Edit typed = text_field("##constant", present);
  return typed ? typed : edit;
}

}  // namespace

Edit number_row(std::string_view label, std::string_view help, kernels::Parameter range,
                const std::string& given, std::string_view usual) {
  const std::string present = given.empty() ? std::string(usual) : given;
  char* rest = nullptr;
  std::optional<double> value = std::strtod(present.c_str(), &rest);
  if (rest == present.c_str() || !std::isfinite(*value)) value.reset();
  // A slider keeps a unit, but takes the place of a name or a size.
  const bool has_unit =
      value && *rest != 0 && std::string_view(rest).find_first_of("x *+-/") == std::string_view::npos;
  if (has_unit) range = slider_around(*value, 0, INFINITY, kernels::Parameter::Kind::real);
  range = steady(range, value, ImGui::GetID("slider"));

  const float field = px(58);
  label_with_help(label, help);
  const auto place = slider("slider", value ? std::optional(slider_place(range, *value)) : std::nullopt,
                            ImGui::GetContentRegionAvail().x - field - ImGui::GetStyle().ItemSpacing.x);
  ImGui::SameLine();
  ImGui::SetNextItemWidth(field);
  Edit entered = text_field("##value", given, usual == "none" ? "auto" : std::string(usual));
  // A comma would start another argument, so one that is typed here is a decimal comma.
  if (entered && entered->find('(') == std::string::npos) std::ranges::replace(*entered, ',', '.');
  return place ? slider_value(range, *place) + (has_unit ? rest : "") : entered;
}

Edit control_rows(const Control& control, const Kernel* present) {
  const ParameterInfo& info = control.info;
  if (control.kind == Control::Kind::kernel) return kernel_rows(control, present);
  if (control.kind == Control::Kind::number)
    return number_row(info.name, info.summary, control.slider, control.value, info.default_value);
  label_with_help(info.name, info.summary);
  if (control.kind == Control::Kind::flag) return flag_row(control);
  if (control.kind == Control::Kind::choice) return choice_row(control);
  const bool is_quoted = control.kind == Control::Kind::file;
  const Edit entered = text_field("##text", is_quoted ? unquoted(control.value) : control.value,
                                  std::string(info.default_value));
  return entered && is_quoted && !entered->empty() ? in_quotes(*entered) : entered;
}

/// A shader gives no range for a slider, so its numbers are dragged, at a pace that suits their size.
Edit uniform_row(const ShaderParameter& uniform, const std::string& given) {
  const bool real = uniform.kind == ShaderParameter::Kind::real;
  std::vector<double> values = uniform.value;
  values.resize(uniform.components);
  std::istringstream numbers(given == "true"    ? "1"
                             : given == "false" ? "0"
                                                : given.substr(given.starts_with('[') ? 1 : 0));
  std::optional<double> latest;
  for (double& value : values) {
    if (double read = 0; numbers >> read) latest = read;
    numbers.ignore();
    value = latest.value_or(value);
  }
  label_with_help(uniform.name, "Drag, or click to type");
  const double most = uniform.kind == ShaderParameter::Kind::boolean ? 1 : FLT_MAX;
  const double least = most == 1 ? 0 : -most;
  const auto speed = static_cast<float>(real ? std::max(std::abs(values[0]), 0.2) / 100 : 0.1);
  if (!ImGui::DragScalarN("##uniform", ImGuiDataType_Double, values.data(), uniform.components, speed, &least,
                          &most, real ? "%.4g" : "%.0f"))
    return std::nullopt;
  return values.size() == 1 ? fmt::format("{}", values[0]) : fmt::format("[{}]", fmt::join(values, " "));
}

}  // namespace glconv::viewer
