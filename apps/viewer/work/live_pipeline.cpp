#include "viewer/work/live_pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "glconv/error.hpp"
#include "viewer/model/controls.hpp"

namespace glconv::viewer {
namespace {

std::string live_name(std::size_t number) { return fmt::format("_live{}", number); }

std::string without_numbers(const Outline& outline) {
  std::string text;
  std::size_t done = 0;
  for (const Outline::Number& number : outline.numbers) {
    text += outline.at({std::exchange(done, number.span.end), number.span.begin});
    text += number.is_matrix ? '\1' : '\2';
  }
  return text + outline.text.substr(done);
}

LivePipeline::Uniforms uniforms_in(const Outline& outline) {
  LivePipeline::Uniforms all;
  for (const Outline::Statement& statement : outline.statements) {
    for (const Outline::Call& call : statement.calls) {
      const Outline::Term* code = call.function == "shader" ? argument_for(call, "code") : nullptr;
      const std::string written = code != nullptr ? outline.at(code->value) : "";
      const std::string text = unquoted(written);
      if (text == written) continue;
      all[written] = (text.find('{') != text.npos ? UserShader(text) : UserShader::load(text)).parameters();
    }
  }
  return all;
}

}  // namespace

Pipeline& LivePipeline::update(const std::string& formula, const Device& device, const PlanOptions& plan,
                               const std::string& circumstances, bool is_moving) {
  const Outline outline(formula);
  std::string skeleton = circumstances + '\n' + without_numbers(outline);
  std::set<std::size_t> live;
  if (skeleton == skeleton_) {
    live = live_;
    bool is_set = true;
    for (std::size_t i = 0; i < values_.size(); ++i) {
      if (outline.at(outline.numbers[i].span) == values_[i] || try_to_set(outline, i)) continue;
      is_set = false;
      live.insert(i);
    }
    if (is_set) return *pipeline_;
    // A named variant may need its weights as constants.
    if (!is_moving || !plan.variants.empty()) live.clear();
  }
  try {
    build(outline, live, device, plan);
  } catch (const Error&) {
    // Some numbers shape the pipeline, and a message has to point into the text as it is written.
    if (live.empty()) throw;
    build(outline, {}, device, plan);
  }
  skeleton_ = std::move(skeleton);
  return *pipeline_;
}

bool LivePipeline::start_afresh() {
  if (!live_.empty()) skeleton_.clear();
  return !std::exchange(live_, {}).empty();
}

bool LivePipeline::try_to_set(const Outline& outline, std::size_t number) {
  const std::string text = outline.at(outline.numbers[number].span);
  const std::string& own = outline.numbers[number].parameter;
  const std::optional<double> value = number_in(text);
  if ((own.empty() && !live_.contains(number)) || (!value && !outline.numbers[number].is_matrix))
    return false;
  try {
    value ? void(pipeline_->set(own.empty() ? live_name(number) : own, *value))
          : kernels_.at(live_name(number)).set(parse_kernel(text));
  } catch (const Error&) {
    return false;
  }
  values_[number] = text;
  return true;
}

void LivePipeline::build(const Outline& outline, std::set<std::size_t> live, const Device& device,
                         const PlanOptions& plan) {
  std::string text = outline.text;
  cli::Formula::LiveKernels kernels;
  // From the end, so that the spans stay true.
  for (const std::size_t place : std::vector(live.rbegin(), live.rend())) {
    const auto& [span, parameter, is_matrix] = outline.numbers[place];
    const std::string name = live_name(place);
    if (is_matrix) kernels.emplace(name, LiveKernel(parse_kernel(outline.at(span))));
    text.replace(
        span.begin, span.end - span.begin,
        is_matrix ? in_quotes(name) : fmt::format("parameter({}, {})", in_quotes(name), outline.at(span)));
  }
  Pipeline pipeline(device, plan);
  pipeline.then(cli::Formula::from_text(text, kernels).step);
  uniforms_ = uniforms_in(outline);
  pipeline_ = std::move(pipeline);
  kernels_ = std::move(kernels);
  live_ = std::move(live);
  values_.clear();
  for (const Outline::Number& number : outline.numbers) values_.push_back(outline.at(number.span));
}

}  // namespace glconv::viewer
