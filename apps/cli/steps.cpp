#include "cli/steps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/conv_options.hpp"
#include "cli/output.hpp"
#include "cli/registered.hpp"
#include "cli/step_kinds.hpp"
#include "glconv/kernels.hpp"

namespace glconv::cli {
namespace {

/// For steps that have no kernel to take --scale and --offset.
void append_scaling(Pipeline& pipeline, const ConvOptions& options) {
  if (options.scale == 1 && options.offset == 0) return;
  if (pipeline.outputs().size() > 1)
    refuse("--scale and --offset cannot follow several outputs; write them into the formula");
  const ColorMode color = options.color == ColorMode::each ? ColorMode::each : ColorMode::keep_alpha;
  pipeline.convolve(Kernel{{1.0}}, {.color = color, .scale = options.scale, .offset = options.offset});
}

Argument weights_of(const StepText& step) {
  return step.kind->weights != nullptr ? step.kind->weights(step.values) : step.kind->kernel(step.values);
}

std::vector<PipelineParameter> with_settings(std::vector<PipelineParameter> parameters,
                                             const StepText& step) {
  for (const auto& [name, text] : step.settings()) {
    const auto found = std::ranges::find(parameters, name, &PipelineParameter::name);
    if (found != parameters.end()) {
      found->value = to_real(text);
      continue;
    }
    Arguments::Values names(parameters.size());
    std::ranges::transform(parameters, names.begin(), &PipelineParameter::name);
    if (names.empty()) refuse("the formula has no parameter '{0}'; declare it as {0} = parameter(1)", name);
    refuse("the formula has no parameter '{}'; it has {}", name, fmt::join(names, ", "));
  }
  return parameters;
}

}  // namespace

std::size_t StepKind::value_count() const { return 1 + std::ranges::count(usage.values, ' '); }

std::string StepKind::help() const {
  if (function.empty()) return usage.help;
  static const std::vector<FunctionInfo> table = functions();
  const FunctionInfo& row = *std::ranges::find(table, function, &FunctionInfo::name);
  const std::size_t given = 1 + value_count() + std::ranges::count(usage.values, ',');
  std::vector<std::string> settings;
  for (const ParameterInfo& parameter : std::span(row.parameters).subspan(given))
    settings.push_back(fmt::format("{}={}", parameter.name, parameter.default_value));
  return fmt::format("{};\n--set takes {}{}{}", row.summary, fmt::join(settings, ", "),
                     usage.help.empty() ? "" : ".\n", usage.help);
}

Arguments::Values StepText::details(std::string_view option) const {
  Arguments::Values found;
  for (std::size_t i = kind->value_count(); i + 1 < values.size(); i += 2) {
    if (values[i] == option) found.push_back(values[i + 1]);
  }
  return found;
}

std::map<std::string, std::string> StepText::settings() const {
  std::map<std::string, std::string> all;
  for (const std::string& text : details("--set")) {
    const auto [name, value] = to_assignment(text, "--set takes NAME=VALUE");
    all[name] = value;
  }
  return all;
}

void Steps::define(const Arguments& arguments) {
  const Arguments steps = arguments.under("Steps, run in the order given");
  for (const StepKind& kind : Registered<StepKind>::all()) define_kind(steps, kind);
  define_detail(steps, {"--set", "NAME=VALUE",
                        "Set a parameter of the step before it; a vector has commas. After a\n"
                        "kernel, set an option for that step alone, as in border=wrap"});
  define_detail(steps, {"--second", "FILE", "The second image of the --shader before it"});
  define_detail(steps, {"--image", "NAME=FILE", "An image that the --shader before it reads as NAME(at)"});
  inputs_.define(steps);
  const Arguments convolution = arguments.under("Convolution");
  define_conv_options(convolution, options_);
  convolution.flag("--linear", "Filter in linear light: decode sRGB first, and encode it last",
                   linear_light_);
}

void Steps::define_kernels_only(const Arguments& arguments) {
  const Arguments convolution = arguments.under("Convolution");
  for (const StepKind& kind : Registered<StepKind>::all()) {
    if (kind.kernel) define_kind(convolution, kind);
  }
  define_conv_options(convolution, options_);
}

void Steps::define_kind(const Arguments& arguments, const StepKind& kind) {
  arguments.repeated({kind.usage.names, kind.usage.values, kind.help()},
                     [this, &kind](const Arguments::Values& values) {
                       steps_.push_back({&kind, values});
                     });
}

void Steps::define_detail(const Arguments& arguments, const Usage& usage) {
  arguments.repeated(usage, [this, name = usage.names](const Arguments::Values& values) {
    if (empty() || std::ranges::count(steps_.back().kind->details, name) == 0) {
      refuse("{} has to follow a step that takes it, such as --shader", name);
    }
    steps_.back().values.insert(steps_.back().values.end(), {name, values[0]});
  });
}

void Steps::require_some() const {
  if (empty()) refuse("name a kernel, as in -k gaussian:sigma=2");
}

Arguments::Values Steps::words() const {
  Arguments::Values words;
  const auto add = [&](const Arguments::Values& more) {
    words.insert(words.end(), more.begin(), more.end());
  };
  for (const StepText& step : steps_) {
    const std::string& names = step.kind->usage.names;
    words.push_back(names.substr(0, names.find(',')));
    add(step.values);
  }
  add(inputs_.words());
  add(words_for(options_));
  if (linear_light_) words.emplace_back("--linear");
  return words;
}

ConvOptions Steps::options_for(std::size_t step) const {
  ConvOptions options = options_;
  options.scale = 1;
  options.offset = 0;
  if (steps_[step].kind->kernel != nullptr) {
    for (const auto& [name, value] : steps_[step].settings()) set_conv_option(options, name, value);
  }
  if (step + 1 == steps_.size()) {
    options.scale *= options_.scale;
    options.offset = options.offset * options_.scale + options_.offset;
  }
  return options;
}

void Steps::refuse_options_for_formula() const {
  ConvOptions shared = options_;
  shared.scale = 1;
  shared.offset = 0;
  shared.missing = Missing::automatic;
  const Arguments::Values words = words_for(shared);
  if (words.empty()) return;
  refuse("{0} does not reach into a formula; write {1}=... in its calls, and --set {1}=... after a kernel",
         words[0], words[0].substr(2));
}

Steps::Findings Steps::append_to(Pipeline& pipeline, const std::function<void(std::size_t)>& convolve) const {
  require_some();
  const Pipeline blank = pipeline;
  Findings findings;
  findings.texts.resize(steps_.size());
  findings.parameters.resize(steps_.size());
  pipeline.linear_light(linear_light_).missing(options_.missing);
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const StepText& step = steps_[i];
    const ConvOptions options = options_for(i);
    if (step.kind->kernel != nullptr) {
      convolve ? convolve(i) : void(pipeline.then(nodes::convolve(Node::input(), weights_of(step), options)));
      continue;
    }
    if (step.kind->formula != nullptr) {
      refuse_options_for_formula();
      const Formula formula = step.kind->formula(step.values);
      pipeline.then(formula.step);
      findings.texts[i] = formula.text;
      findings.parameters[i] = Pipeline(blank).then(formula.step).parameters();
      findings.files.insert(findings.files.end(), formula.files.begin(), formula.files.end());
    } else {
      pipeline.then(step.kind->make(step, options));
    }
    if (follows_gaze_trace(step)) {
      if (findings.gaze) refuse("only one --gaze-blur can follow a file");
      findings.gaze.emplace(findings.files.emplace_back(step.values[0]));
    }
    append_scaling(pipeline, options);
  }
  if (findings.gaze) look_at(pipeline, findings.gaze->first());
  if (linear_light_ && pipeline.inputs().size() > 1)
    refuse("--linear does not reach further inputs; use decode_srgb and encode_srgb in the formula");
  set_parameters(pipeline, findings);
  return findings;
}

void Steps::set_parameters(Pipeline& pipeline, const Findings& findings) const {
  std::map<std::string, double> values;
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    if (steps_[i].kind->formula == nullptr) continue;
    for (const PipelineParameter& parameter : with_settings(findings.parameters[i], steps_[i])) {
      if (values.try_emplace(parameter.name, parameter.value).first->second != parameter.value)
        refuse("two formulas share the parameter '{}'; set it alike after both, or rename one",
               parameter.name);
    }
  }
  // A later step may leave an earlier one unused, and its parameters with it.
  for (const PipelineParameter& parameter : pipeline.parameters()) {
    if (values.contains(parameter.name)) pipeline.set(parameter.name, values.at(parameter.name));
  }
}

Kernel Steps::only_kernel(const PixelSize& pixel_size) const {
  require_some();
  if (steps_.size() > 1) refuse("this command takes one kernel, not {}", steps_.size());
  const Argument weights = weights_of(steps_.front());
  const auto* text = std::get_if<std::string>(&weights.value());
  return text != nullptr ? parse_kernel(*text, pixel_size) : std::get<Kernel>(weights.value());
}

}  // namespace glconv::cli
