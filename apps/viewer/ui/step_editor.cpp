#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>

#include "viewer/model/edits.hpp"
#include "viewer/ui/parts.hpp"
#include "viewer/ui/rows.hpp"
#include "viewer/ui/widgets.hpp"

namespace glconv::viewer {
namespace {

const Kernel* present_kernel(const Session& session) {
  const auto& kernel = session.outcome().kernel;
  return kernel ? &kernel->convolution->kernel : nullptr;
}

/// A field that is left and a slider that is clicked edit in one frame, so this goes by the present text.
void set_argument(Session& session, std::size_t statement, std::size_t call, std::string_view name,
                  const std::string& value) {
  const Outline now(session.design.formula);
  if (statement < now.statements.size() && call < now.statements[statement].calls.size())
    session.design.formula = with_argument(now, now.statements[statement].calls[call], name, value);
}

/// Typing narrows the list, and Enter takes its first entry.
const FunctionInfo* choose_function(const std::string& shown) {
  static std::string search;
  row_label("Kind");
  if (!begin_choice("##kind", shown)) return nullptr;
  if (ImGui::IsWindowAppearing()) {
    search.clear();
    ImGui::SetKeyboardFocusHere();
  }
  ImGui::SetNextItemWidth(px(560));
  bool takes_first =
      ImGui::InputTextWithHint("##search", "Search", &search, ImGuiInputTextFlags_EnterReturnsTrue);
  const FunctionInfo* picked = nullptr;
  ImGui::BeginChild("functions", {px(560), std::min(px(420), ImGui::GetIO().DisplaySize.y / 2)});
  for (const bool by_name : {true, false}) {
    for (const FunctionInfo& function : step_functions()) {
      const bool is_named = function.name.starts_with(search);
      const bool is_described =
          function.name.find(search) != search.npos || function.summary.find(search) != search.npos;
      if (by_name ? !is_named : is_named || !is_described) continue;
      if (choice_entry(std::string(function.name), function.summary, function.name == shown, px(170)) ||
          std::exchange(takes_first, false))
        picked = &function;
    }
  }
  ImGui::EndChild();
  if (picked != nullptr) ImGui::CloseCurrentPopup();
  ImGui::EndCombo();
  return picked;
}

std::size_t place_of(const Session& session, const Outline& outline, const Outline::Call& call) {
  return &call - outline.statements[session.selected_step].calls.data();
}

void kind_row(Session& session, const Outline& outline) {
  const Outline::Statement& statement = outline.statements[session.selected_step];
  const Outline::Call* call = statement.only_call();
  const FunctionInfo* chosen = choose_function(call != nullptr ? call->function : "formula");
  if (chosen == nullptr || (call != nullptr && chosen->name == call->function)) return;
  std::vector<Control> kept =
      call != nullptr ? controls_for(outline, *call, session.scene()) : std::vector<Control>();
  if (chosen->name == "convolve")
    kept.push_back({.info = chosen->parameters.at(1), .value = weights_for_grid(present_kernel(session))});
  const bool has_input = call != nullptr && !call->arguments.empty() && call->arguments[0].is_image;
  const std::string input =
      has_input ? outline.at(call->arguments[0].value) : input_of(outline, session.selected_step);
  session.design.formula = outline.with(statement.value, first_call(*chosen, input, session.scene(), kept));
}

void uniform_rows(Session& session, const Outline& outline, const Outline::Call& call) {
  const Outline::Term* code = argument_for(call, "code");
  const LivePipeline::Uniforms& all = session.outcome().uniforms;
  if (code == nullptr || !all.contains(outline.at(code->value))) return;
  for (const ShaderParameter& uniform : all.at(outline.at(code->value))) {
    const Outline::Term* given = argument_for(call, uniform.name);
    ImGui::PushID(uniform.name.c_str());
    if (const Edit value = uniform_row(uniform, given != nullptr ? outline.at(given->value) : ""))
      set_argument(session, session.selected_step, place_of(session, outline, call), uniform.name, *value);
    ImGui::PopID();
  }
}

void input_row(Session& session, const std::string& name) {
  std::map<std::string, std::string>& places = session.design.inputs.places();
  row_label("file");
  if (const Edit file =
          text_field("##file", places.contains(name) ? places[name] : "", "type, then press Enter"))
    file->empty() ? void(places.erase(name)) : void(places[name] = *file);
}

void call_rows(Session& session, const Outline& outline, const Outline::Call& call,
               const std::vector<Control>& controls) {
  ImGuiStorage& storage = *ImGui::GetStateStorage();
  const ImGuiID more = ImGui::GetID("more");
  bool shows_all = storage.GetBool(more);
  for (const Control& control : controls) {
    if (control.is_minor && !shows_all) continue;
    ImGui::PushID(control.info.name.data(), control.info.name.data() + control.info.name.size());
    if (const Edit value =
            control_rows(control, control.info.name == "kernel" ? present_kernel(session) : nullptr))
      set_argument(session, session.selected_step, place_of(session, outline, call), control.info.name,
                   *value);
    ImGui::PopID();
  }
  if (call.function == "shader") uniform_rows(session, outline, call);
  const float width = ImGui::GetContentRegionAvail().x;
  if (&call == outline.find_call("gaze_blur")) {
    toggle_button("follow the mouse", session.gaze_follows_mouse, width);
    tooltip("A click on the picture leaves the gaze there");
  }
  if (std::ranges::any_of(controls, &Control::is_minor) && toggle_button("all options", shows_all, width))
    storage.SetBool(more, shows_all);
}

}  // namespace

void step_editor(Session& session, const Outline& outline) {
  const Outline::Statement& statement = outline.statements.at(session.selected_step);
  const Outline::Call* only = statement.only_call();
  if (only != nullptr && only->function == "input")
    return input_row(
        session, only->arguments.empty() ? statement.name : unquoted(outline.at(only->arguments[0].value)));
  kind_row(session, outline);
  if (only == nullptr) {
    if (const Edit value = text_box("##value", outline.at(statement.value)))
      session.design.formula = outline.with(statement.value, *value);
    tooltip("Ctrl+Enter applies it");
  }
  for (const Outline::Call& call : statement.calls) {
    const std::vector<Control> controls = controls_for(outline, call, session.scene());
    // The text above already shows operands.
    const auto is_operand = [](const Control& control) { return control.kind == Control::Kind::expression; };
    if (&call != only && std::ranges::all_of(controls, is_operand)) continue;
    if (&call != only) heading(call.function);
    ImGui::PushID(static_cast<int>(place_of(session, outline, call)));
    ImGui::PushID(call.function.c_str());
    call_rows(session, outline, call, controls);
    ImGui::PopID();
    ImGui::PopID();
  }
}

void parameter_rows(Session& session, const Outline& outline) {
  bool is_first = true;
  for (const Outline::Statement& statement : outline.statements) {
    const Outline::Call* call = statement.only_call();
    if (call == nullptr || call->function != "parameter" || call->arguments.empty()) continue;
    const std::vector<Outline::Term>& terms = call->arguments;
    const std::string given = outline.at(terms[0].value);
    if (!number_in(given)) continue;
    const auto bound = [&](std::size_t place, const char* name, double otherwise) {
      auto term = std::ranges::find(terms, name, &Outline::Term::name);
      if (place < terms.size() && terms[place].name.empty())
        term = terms.begin() + static_cast<std::ptrdiff_t>(place);
      return term == terms.end() ? otherwise : number_in(outline.at(term->value)).value_or(otherwise);
    };
    if (std::exchange(is_first, false)) heading("PARAMETERS");
    ImGui::PushID(statement.name.c_str());
    const kernels::Parameter range =
        slider_around(*number_in(given), bound(1, "low", -INFINITY), bound(2, "high", INFINITY),
                      kernels::Parameter::Kind::real);
    const Edit value = number_row(statement.name, "", range, given, "");
    // After another edit in this frame, the place is no longer known.
    if (value && !value->empty() && session.design.formula == outline.text)
      session.design.formula = outline.with(terms[0].value, *value);
    ImGui::PopID();
  }
}

}  // namespace glconv::viewer
