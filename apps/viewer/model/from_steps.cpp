#include "viewer/model/from_steps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/output.hpp"
#include "cli/registered.hpp"
#include "cli/step_kinds.hpp"
#include "viewer/model/controls.hpp"
#include "viewer/model/edits.hpp"
#include "viewer/model/kernel_text.hpp"

namespace glconv::viewer {
namespace {

using cli::StepText;

bool is(const StepText& step, std::string_view option) { return step.kind == &step_kind(option); }

std::string row_of(std::span<const double> values) { return fmt::format("[{}]", fmt::join(values, " ")); }

/// For a formula that is one call.
void add(std::string& call, std::string_view name, const std::string& value) {
  call.insert(call.size() - 1, fmt::format(", {}={}", name, value));
}

void add_border(std::string& call, Border border) {
  if (border.mode == BorderMode::replicate) return;
  const bool is_number = border.mode == BorderMode::constant && border.value != 0;
  add(call, "border", is_number ? fmt::format("{}", border.value) : to_string(border));
}

std::string with_options(std::string call, const ConvOptions& options) {
  const ConvOptions usual;
  std::string color(to_string(options.color));
  std::ranges::replace(color, '-', '_');
  add_border(call, options.border);
  if (options.shape != usual.shape) add(call, "shape", std::string(to_string(options.shape)));
  if (options.color != usual.color) add(call, "color", color);
  if (options.correlate) add(call, "correlate", "true");
  if (options.anchor) add(call, "anchor", fmt::format("[{} {}]", options.anchor->x, options.anchor->y));
  if (options.anchor_plane) add(call, "anchor_plane", std::to_string(*options.anchor_plane));
  if (options.normalize) add(call, "normalize", "true");
  if (options.scale != usual.scale) add(call, "scale", fmt::format("{}", options.scale));
  if (options.offset != usual.offset) add(call, "offset", fmt::format("{}", options.offset));
  if (options.missing != usual.missing) add(call, "missing", std::string(to_string(options.missing)));
  return call;
}

std::string convolution(const StepText& step) {
  if (is(step, "--kernel")) return kernel_call(step.values[0]);
  if (is(step, "--unsharp")) {
    return fmt::format("unsharp_mask(in, sigma={}, amount={})", cli::to_real(step.values[0]),
                       cli::to_real(step.values[1]));
  }
  const Kernel kernel = step.kind->kernel(step.values);
  if (!kernel.is_pair()) return kernel_call(literal_of(kernel));
  return fmt::format("convolve(in, outer({}, {}))", row_of(kernel.column_factor()),
                     row_of(kernel.row_factor()));
}

std::string formula(const StepText& step) {
  std::string text = is(step, "--pipeline") ? read_formula(step.values[0]) : step.values[0];
  for (const auto& [name, value] : step.settings()) {
    const Outline outline(text);
    for (const Outline::Statement& statement : outline.statements) {
      for (const Outline::Call& call : statement.calls) {
        if (call.function != "parameter") continue;
        std::span<const Outline::Term> terms = call.arguments;
        const std::string first = outline.at(terms[0].value);
        const bool has_own_name = unquoted(first) != first;
        const auto named = std::ranges::find(terms, "value", &Outline::Term::name);
        const Span span = named != terms.end() ? named->value : terms[has_own_name ? 1 : 0].value;
        if ((has_own_name ? unquoted(first) : statement.name) == name)
          text = outline.with(span, fmt::format("{}", cli::to_real(value)));
      }
    }
  }
  return text;
}

/// For the calls that leave it open.
std::string with_missing(std::string text, Missing missing) {
  for (bool is_done = missing == Missing::automatic; !std::exchange(is_done, true);) {
    const Outline outline(text);
    for (const Outline::Statement& statement : outline.statements) {
      for (const Outline::Call& call : statement.calls) {
        const auto is_open = [](const Control& control) {
          return control.info.name == "missing" &&
                 (control.value.empty() || unquoted(control.value) == "auto");
        };
        if (!is_done || std::ranges::none_of(controls_for(outline, call, {}), is_open)) continue;
        text = with_argument(outline, call, "missing", std::string(to_string(missing)));
        is_done = false;
      }
    }
  }
  return text;
}

std::string shader(const StepText& step, Border border) {
  cli::shader_of(step);
  Words images = {"in"};
  Words names;
  const auto add_image = [&](const std::string& name, const std::string& file) {
    names.push_back(name);
    images.push_back(fmt::format("image({})", in_quotes(file)));
  };
  for (const std::string& file : step.details("--second")) add_image("second", file);
  for (const std::string& text : step.details("--image"))
    std::apply(add_image, cli::to_assignment(text, "--image takes NAME=FILE"));
  std::string call = fmt::format("shader({}, code={})", fmt::join(images, ", "), in_quotes(step.values[0]));
  if (!step.details("--image").empty())
    add(call, "names", in_quotes(fmt::format("{}", fmt::join(names, ", "))));
  add_border(call, border);
  for (const auto& [name, value] : step.settings())
    add(call, name, value.find(',') == value.npos ? value : row_of(cli::to_reals(value)));
  return call;
}

std::string variable_blur(const StepText& step) {
  std::string call = fmt::format("map_blur(in, image({})[0])", in_quotes(step.values[0]));
  if (is(step, "--gaze-blur")) {
    if (cli::follows_gaze_trace(step))
      cli::refuse("the window takes --gaze-blur X,Y; a gaze trace is for glconv filter");
    const std::vector<double> point = cli::to_reals(step.values[0]);
    call = fmt::format("gaze_blur(in, x={}, y={})", point.at(0), point.at(1));
  }
  for (const auto& [name, value] : step.settings()) add(call, name, fmt::format("{}", cli::to_real(value)));
  return call;
}

std::string formula_for(const StepText& step, const ConvOptions& options) {
  if (step.kind->kernel != nullptr) return with_options(convolution(step), options);
  std::string text = step.kind->formula != nullptr ? with_missing(formula(step), options.missing)
                     : is(step, "--shader")        ? shader(step, options.border)
                                                   : variable_blur(step);
  if (options.scale == 1 && options.offset == 0) return text;
  const ColorMode color = options.color == ColorMode::each ? ColorMode::each : ColorMode::keep_alpha;
  return chained(text, with_options(kernel_call("[1]"),
                                    {.color = color, .scale = options.scale, .offset = options.offset}));
}

}  // namespace

const cli::StepKind& step_kind(std::string_view option) {
  return *std::ranges::find_if(cli::Registered<cli::StepKind>::all(),
                               [&](const cli::StepKind& kind) { return kind.usage.names.ends_with(option); });
}

std::string kernel_call(const std::string& kernel) {
  if (const std::optional<GeneratorCall> generator = GeneratorCall::parse(kernel)) {
    std::string call = fmt::format("{}(in)", function_for(generator->generator()));
    for (const auto& [name, value] : generator->given()) add(call, name, value);
    return call;
  }
  const bool is_matrix = kernel.starts_with('[') && kernel.ends_with(']');
  return fmt::format("convolve(in, {})", is_matrix ? kernel : in_quotes(kernel));
}

Design design_of(const cli::Steps& steps) {
  // A shader needs a GL device to be checked on.
  cli::Steps checked = steps;
  std::erase_if(checked.list(), [](const StepText& step) { return is(step, "--shader"); });
  Pipeline pipeline(Device("cpu"));
  if (!checked.empty()) checked.append_to(pipeline);
  if (checked.list().size() == steps.list().size()) steps.inputs().check(pipeline);

  Design design{"", steps.inputs(), steps.linear_light()};
  for (std::size_t i = 0; i < steps.list().size(); ++i)
    design.formula = chained(design.formula, formula_for(steps.list()[i], steps.options_for(i)));
  return design;
}

}  // namespace glconv::viewer
