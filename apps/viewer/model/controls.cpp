#include "viewer/model/controls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "glconv/error.hpp"
#include "glconv/step.hpp"
#include "graph/operators.hpp"
#include "ops/conv/generated.hpp"

namespace glconv::viewer {
namespace {

using Kind = ParameterInfo::Kind;
using SliderKind = kernels::Parameter::Kind;
using Term = Outline::Term;

const std::vector<FunctionInfo>& table() {
  static const std::vector<FunctionInfo> rows = functions();
  return rows;
}

bool takes_image(const ParameterInfo& parameter) {
  return parameter.kind == Kind::image || parameter.kind == Kind::images;
}

/// Of the two rows of min and max, the later takes several images.
const FunctionInfo* row_for(const Outline::Call& call) {
  const bool has_second = call.arguments.size() > 1 && call.arguments[1].name.empty();
  const FunctionInfo* found = nullptr;
  for (const FunctionInfo& row : table()) {
    if (row.name == call.function && (found == nullptr || has_second)) found = &row;
  }
  return found;
}

const kernels::Parameter* generator_parameter(std::string_view function, std::string_view name) {
  const kernels::Generator* generator = conv::generator_called(function);
  if (generator == nullptr) return nullptr;
  const auto found = std::ranges::find(generator->parameters, name, &kernels::Parameter::name);
  return found == generator->parameters.end() ? nullptr : &*found;
}

bool parses(const std::string& formula) {
  try {
    Step::parse(formula);
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// The table names a parameter's words in its help, so these are the words of that which a call accepts.
const std::vector<std::string>& choices_for(const FunctionInfo& function, const ParameterInfo& parameter) {
  static std::map<const ParameterInfo*, std::vector<std::string>> known;
  const auto [entry, is_new] = known.try_emplace(&parameter);
  std::vector<std::string>& choices = entry->second;
  if (!is_new) return choices;
  const Outline plain(first_call(function, "in", {}));
  std::string help(parameter.summary);
  for (const FunctionInfo& row : table()) {
    for (const ParameterInfo& other : row.parameters) {
      if (other.name == parameter.name && help.find(other.summary) == help.npos)
        (help += " ") += other.summary;
    }
  }
  for (const std::string_view view : split_words(help, " ,;:")) {
    const std::string word(view);
    if (is_letter(word[0]) && std::ranges::count(choices, word) == 0 &&
        parses(with_argument(plain, plain.statements[0].calls[0], parameter.name, word)))
      choices.push_back(word);
  }
  return choices;
}

/// Empty for one that needs none.
std::string first_value(const FunctionInfo& function, const ParameterInfo& parameter,
                        const std::string& input, const Scene& scene) {
  const auto number = [](double value) { return fmt::format("{:.2g}", value); };
  const std::string_view name = parameter.name;
  if (function.name == "resize" && name == "scale") return "0.5";
  if (name == "x" || name == "y") {
    if (takes_image(parameter)) return fmt::format("{}({})", name, input);
    return std::to_string((name == "x" ? scene.size.width : scene.size.height) / 2);
  }
  if (!parameter.default_value.empty() || parameter.kind == Kind::images) return "";
  if (name == "sigma_range") return fmt::format("{}", std::stod(number(scene.span / 10)));
  if (name == "epsilon") return fmt::format("{}", std::stod(number(scene.span * scene.span / 100)));
  if (name == "table") return fmt::format("[{} 0]", std::stod(number(scene.span)));
  static const std::map<std::string_view, std::string> usual = {
      {"kernel", "[0 0 0; 0 1 0; 0 0 0]"},
      {"psf", R"("gaussian:sigma=2")"},
      {"matrix", "[0 0 1; 0 1 0; 1 0 0]"},
      {"code", R"("vec4 pixel(ivec2 at) { return source(at); }")"},
      {"type", "f32"},
      {"sigma", "2"},
      {"percent", "50"},
      {"index", "0"},
      {"low", "0"},
      {"share", "0.5"}};
  if (usual.contains(name)) return usual.at(name);
  if (name == "like") return fmt::format("resize({}, scale=2)", input);
  if (name == "alpha") return fmt::format("channel_max({})", input);
  if (name == "high") return number(scene.span);
  if (name == "mask" || name == "sigmas") return fmt::format("x({0}) / width({0}) > 0.5", input);
  return parameter.kind == Kind::image ? input : "1";
}

kernels::Parameter slider_for(const Outline::Call& call, const Control& control, const Scene& scene) {
  const ParameterInfo& info = control.info;
  if (const kernels::Parameter* own = generator_parameter(call.function, info.name)) return *own;
  if (info.name == "x" || info.name == "y") {
    return {.name = {},
            .kind = SliderKind::integer,
            .high = 1.0 * (info.name == "x" ? scene.size.width : scene.size.height)};
  }
  const double value = number_in(control.value.empty() ? info.default_value : control.value).value_or(0);
  if (info.kind == Kind::word)
    return slider_around(value, 1, INFINITY, info.name == "size" ? SliderKind::size : SliderKind::integer);
  return slider_around(value, info.low, info.high,
                       info.kind == Kind::integer ? SliderKind::integer : SliderKind::real);
}

Control::Kind kind_of(const Control& control) {
  using Shown = Control::Kind;
  const kernels::Parameter& slider = control.slider;
  switch (control.info.kind) {
    case Kind::flag: return Shown::flag;
    case Kind::kernel: return Shown::kernel;
    case Kind::shader: return Shown::file;
    case Kind::word:
      if (!control.choices.empty()) return Shown::choice;
      return control.info.name == "names" ? Shown::file : Shown::number;
    case Kind::number:
    case Kind::integer:
      return slider.kind == SliderKind::integer && slider.low == 0 && slider.high == 1 ? Shown::flag
                                                                                       : Shown::number;
    default: return number_in(control.value) ? Shown::number : Shown::expression;
  }
}

bool is_minor(const FunctionInfo& function, const ParameterInfo& parameter) {
  if (const kernels::Parameter* own = generator_parameter(function.name, parameter.name))
    return own->is_extra;
  if (parameter.default_value.empty()) return false;
  const std::string_view name = parameter.name;
  return is_convolution(function.name) || name == "border" || name == "missing" || name == "footprint" ||
         name == "names" || name.starts_with("anchor") || name.ends_with("_z") ||
         (takes_image(parameter) && parameter.default_value == "none");
}

std::string without(const Outline& outline, const Outline::Call& call, const Term& term) {
  const std::size_t before = &term == call.arguments.data() ? term.whole.begin : (&term - 1)->whole.end;
  return outline.with({before, term.whole.end}, "");
}

}  // namespace

const Term* argument_for(const Outline::Call& call, std::string_view parameter) {
  const auto named = std::ranges::find(call.arguments, parameter, &Term::name);
  if (named != call.arguments.end()) return &*named;
  const FunctionInfo* row = row_for(call);
  if (row == nullptr) return nullptr;
  auto next = row->parameters.begin();
  const auto end = row->parameters.end();
  for (const Term& term : call.arguments) {
    // What is no image passes over the images that may be left out.
    while (next != end && !term.is_image &&
           (next->kind == Kind::images || (next->kind == Kind::image && next->default_value == "none")))
      ++next;
    if (next == end || !term.name.empty()) break;
    if (next->name == parameter) return &term;
    if (next->kind != Kind::images) ++next;
  }
  return nullptr;
}

std::string with_argument(const Outline& outline, const Outline::Call& call, std::string_view parameter,
                          const std::string& value) {
  if (const Term* term = argument_for(call, parameter)) {
    if (!value.empty()) return outline.with(term->value, value);
    const bool holds_a_place =
        term->name.empty() && term != &call.arguments.back() && (term + 1)->name.empty();
    return holds_a_place ? outline.text : without(outline, call, *term);
  }
  if (value.empty()) return outline.text;
  const std::string written = fmt::format("{}={}", parameter, value);
  // As fwhm takes the place of sigma.
  const kernels::Parameter* own = generator_parameter(call.function, parameter);
  const Term* rival =
      own != nullptr && !own->instead_of.empty() ? argument_for(call, own->instead_of) : nullptr;
  if (rival != nullptr) return outline.with(rival->whole, written);
  if (call.arguments.empty()) return outline.with({call.span.end - 1, call.span.end - 1}, written);
  const std::size_t end = call.arguments.back().whole.end;
  return outline.with({end, end}, ", " + written);
}

std::vector<Control> controls_for(const Outline& outline, const Outline::Call& call, const Scene& scene) {
  std::vector<Control> controls;
  const FunctionInfo* row = row_for(call);
  if (row == nullptr) return controls;
  for (const ParameterInfo& parameter : row->parameters) {
    const auto stands_for_it = [&](const Term& term) {
      const kernels::Parameter* other = generator_parameter(call.function, term.name);
      return other != nullptr && other->instead_of == parameter.name;
    };
    if (&parameter == row->parameters.data() && takes_image(parameter)) continue;
    if (parameter.kind == Kind::images || std::ranges::any_of(call.arguments, stands_for_it)) continue;
    Control& control = controls.emplace_back(Control{parameter});
    if (const Term* term = argument_for(call, parameter.name)) control.value = outline.at(term->value);
    control.is_minor = control.value.empty() && is_minor(*row, parameter);
    control.slider = slider_for(call, control, scene);
    if (parameter.kind == Kind::word) control.choices = choices_for(*row, parameter);
    control.kind = kind_of(control);
  }
  return controls;
}

const std::vector<FunctionInfo>& step_functions() {
  static const std::vector<FunctionInfo> rows = [] {
    std::vector<FunctionInfo> some;
    for (const FunctionInfo& row : table()) {
      if (takes_image(row.parameters.at(0)) && std::ranges::count(some, row.name, &FunctionInfo::name) == 0 &&
          std::ranges::count(graph::operators, row.name, &graph::Operator::function) == 0)
        some.push_back(row);
    }
    return some;
  }();
  return rows;
}

std::string first_call(const FunctionInfo& function, const std::string& input, const Scene& scene,
                       const std::vector<Control>& present) {
  std::string arguments;
  for (const ParameterInfo& parameter : function.parameters) {
    const bool is_first = arguments.empty() && takes_image(parameter);
    const std::string value = is_first ? input : first_value(function, parameter, input, scene);
    if (value.empty()) continue;
    if (!arguments.empty()) arguments += ", ";
    const bool goes_by_name = !takes_image(parameter) && parameter.name != "kernel";
    arguments += goes_by_name ? fmt::format("{}={}", parameter.name, value) : value;
  }
  Outline call(fmt::format("{}({})", function.name, arguments));
  for (const Control& control : present) {
    if (control.value.empty() || takes_image(control.info) || call.find_call(function.name) == nullptr)
      continue;
    std::string kept = with_argument(call, call.statements[0].calls[0], control.info.name, control.value);
    const auto is_alike = [&](const ParameterInfo& own) {
      return own.name == control.info.name && own.kind == control.info.kind;
    };
    // Two functions may have different words under one name.
    if (std::ranges::any_of(function.parameters, is_alike) && (control.choices.empty() || parses(kept)))
      call = Outline(std::move(kept));
  }
  return call.text;
}

bool is_convolution(std::string_view function) {
  return function == "convolve" || conv::generator_called(function) != nullptr;
}

std::string_view function_for(const kernels::Generator& generator) {
  return std::ranges::find(table(), &generator,
                           [](const FunctionInfo& row) { return conv::generator_called(row.name); })
      ->name;
}

}  // namespace glconv::viewer
