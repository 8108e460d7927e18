#include "viewer/model/design.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>
#include <sstream>

#include "cli/output.hpp"
#include "cli/registered.hpp"
#include "glconv/io.hpp"

namespace glconv::viewer {
namespace {

std::string_view long_name(const cli::StepKind& kind) {
  return std::string_view(kind.usage.names).substr(kind.usage.names.rfind("--"));
}

bool is_logarithmic(const kernels::Parameter& parameter) {
  return parameter.kind == kernels::Parameter::Kind::real && parameter.low > 0 &&
         parameter.high >= 20 * parameter.low;
}

/// Outside its comments, a kernel's text has only numbers, and a formula has names.
bool holds_formula(const std::filesystem::path& file) {
  constexpr std::size_t most_looked_at = 1 << 16;
  std::ifstream stream(file);
  std::string head(most_looked_at, ' ');
  stream.read(head.data(), std::ssize(head));
  std::istringstream lines(head);
  for (std::string line; std::getline(lines, line);) {
    line = line.substr(0, line.find_first_of("#%"));
    if (line.find("in") != line.npos || line.find_first_of("(=") != line.npos) return true;
  }
  return false;
}

std::string quoted(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("+,-./:=@_").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string text = "'";
  for (const char c : word) text += c == '\'' ? "'\\''" : std::string(1, c);
  return text + "'";
}

}  // namespace

Words Design::words() const {
  Words words = steps.words();
  if (!variant.empty()) words.insert(words.end(), {"--variant", variant});
  return words;
}

Words Design::structure() const {
  Design blank = *this;
  for (StepText& step : blank.steps.list()) {
    if (step.kind->kernel != nullptr) std::fill_n(step.values.begin(), step.kind->value_count(), "");
    if (step.kind->formula != nullptr) set_details(step, "--set", {});
  }
  return blank.words();
}

Words Design::file_names() const {
  Words names;
  for (const StepText& step : steps.list()) names.insert(names.end(), step.values.begin(), step.values.end());
  return names;
}

bool Design::is_complete() const { return std::ranges::count(file_names(), "") == 0; }

std::vector<std::filesystem::path> bind_inputs(Pipeline& pipeline, const cli::Steps& steps,
                                               const std::filesystem::path& original) {
  if (pipeline.outputs().size() > 1)
    cli::refuse("the window shows one result; end the formula with just one");
  steps.inputs().check(pipeline);
  std::vector<std::filesystem::path> files;
  for (const auto& [name, input] : steps.inputs().beside(original, pipeline))
    pipeline.bind(name, read_image(files.emplace_back(input.path)));
  return files;
}

void require_planar(bool spans_planes) {
  if (spans_planes)
    cli::refuse(
        "the window shows one plane, so it cannot show a 3-D step; run 'glconv filter', and view a --page of "
        "the result");
}

StepText make_step(std::string_view option, Words values) {
  const auto& kinds = cli::Registered<cli::StepKind>::all();
  const auto kind = std::ranges::find(kinds, option, long_name);
  if (kind == kinds.end()) cli::refuse("{} is not a step", option);
  return {&*kind, std::move(values)};
}

std::string_view option_of(const StepText& step) { return long_name(*step.kind); }

Words value_names(const cli::StepKind& kind) { return split_at_spaces(kind.usage.values); }

void set_details(StepText& step, std::string_view option, const Words& details) {
  const StepText before = step;
  step.values.resize(value_names(*step.kind).size());
  for (const std::string& name : step.kind->details) {
    for (const std::string& detail : name == option ? details : before.details(name)) {
      step.values.insert(step.values.end(), {name, detail});
    }
  }
}

std::string setting_of(const StepText& step, const std::string& name) {
  std::string value;
  for (const std::string& setting : step.details("--set")) {
    if (setting.starts_with(name + "=")) value = setting.substr(name.size() + 1);
  }
  return value;
}

void set_parameter(StepText& step, const std::string& name, const std::string& value) {
  Words settings = step.details("--set");
  std::erase_if(settings, [&](const std::string& setting) { return setting.starts_with(name + "="); });
  if (!value.empty()) settings.push_back(name + "=" + value);
  set_details(step, "--set", settings);
}

std::optional<StepText> step_for_file(const std::filesystem::path& file) {
  std::string extension = file.extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const auto is_one_of = [&](const Words& some) { return std::ranges::count(some, extension) > 0; };
  if (is_one_of({".txt"}) && holds_formula(file)) return make_step("--pipeline", {file});
  if (is_one_of({".txt", ".csv", ".tsv", ".dat"})) return make_step("--kernel", {file});
  if (is_one_of({".glsl", ".frag"})) return make_step("--shader", {file});
  return std::nullopt;
}

std::optional<GeneratorCall> GeneratorCall::parse(std::string_view text) {
  GeneratorCall call;
  call.generator_ = kernels::find_generator(text);
  if (call.generator_ == nullptr) return std::nullopt;
  std::string packed(text);
  std::erase(packed, ' ');
  std::istringstream rest(packed);
  std::string name;
  std::string value;
  std::getline(rest, name, ':');
  while (std::getline(rest, name, '=') && std::getline(rest, value, ',')) call.set(name, value);
  return call;
}

std::string GeneratorCall::value(std::string_view parameter) const {
  const auto found = std::ranges::find(given_, parameter, &decltype(given_)::value_type::first);
  return found == given_.end() ? "" : found->second;
}

void GeneratorCall::set(std::string_view parameter, std::string value) {
  // A comma would start another parameter, so one that is typed here is a decimal comma.
  std::ranges::replace(value, ',', '.');
  auto found = std::ranges::find(given_, parameter, &decltype(given_)::value_type::first);
  if (found == given_.end()) found = given_.emplace(found, parameter, "");
  found->second = std::move(value);
  if (found->second.empty()) given_.erase(found);
}

std::string GeneratorCall::text() const {
  std::string text(generator_->name);
  char separator = ':';
  for (const auto& [name, value] : given_) {
    text += fmt::format("{}{}={}", std::exchange(separator, ','), name, value);
  }
  return text;
}

kernels::Parameter slider_for(const PipelineParameter& parameter) {
  const double value = parameter.value;
  const double reach = value == 0 ? 1 : 4 * std::abs(value);
  const double low = std::isfinite(parameter.low) ? parameter.low : value > 0 ? 0 : -reach;
  const double high = std::isfinite(parameter.high) ? parameter.high : reach;
  return {parameter.name,
          parameter.name,
          kernels::Parameter::Kind::real,
          value,
          low,
          high > low ? high : low + 1};
}

double slider_place(const kernels::Parameter& parameter, double value) {
  value = std::clamp(value, parameter.low, parameter.high);
  if (is_logarithmic(parameter))
    return std::log(value / parameter.low) / std::log(parameter.high / parameter.low);
  return (value - parameter.low) / (parameter.high - parameter.low);
}

std::string slider_value(const kernels::Parameter& parameter, double place) {
  using Kind = kernels::Parameter::Kind;
  if (is_logarithmic(parameter)) {
    return fmt::format("{:.3g}", parameter.low * std::pow(parameter.high / parameter.low, place));
  }
  const double value = std::lerp(parameter.low, parameter.high, place);
  // Odd sizes have a middle, so the picture does not jitter while the slider moves.
  if (parameter.kind == Kind::size) return std::to_string(2 * std::lround((value - 1) / 2) + 1);
  if (parameter.kind == Kind::integer) return std::to_string(std::lround(value));
  const double step = std::pow(10, std::round(std::log10(parameter.high - parameter.low)) - 2);
  return fmt::format("{:.6g}", std::round(value / std::min(step, 1.0)) * std::min(step, 1.0) + 0.0);
}

std::string literal_of(const Kernel& kernel) {
  std::string text = "[";
  for (int y = 0; y < kernel.height(); ++y) {
    for (int x = 0; x < kernel.width(); ++x) {
      text += fmt::format("{}{}", x > 0 ? " " : y > 0 ? "; " : "", kernel.at(x, y) + 0.0);
    }
  }
  return text + "]";
}

Kernel resized(const Kernel& kernel, Size size) {
  std::vector<double> weights;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const int from_x = x - size.width / 2 + kernel.width() / 2;
      const int from_y = y - size.height / 2 + kernel.height() / 2;
      const bool inside = from_x >= 0 && from_x < kernel.width() && from_y >= 0 && from_y < kernel.height();
      weights.push_back(inside ? kernel.at(from_x, from_y) : 0);
    }
  }
  return {size, std::move(weights)};
}

Words split_at_spaces(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

std::string shell_line(const Words& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + quoted(word);
  return line;
}

}  // namespace glconv::viewer
