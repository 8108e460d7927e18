#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/steps.hpp"
#include "glconv/kernels.hpp"

namespace glconv::viewer {

using Words = cli::Arguments::Values;
using cli::StepText;

/// The filter being designed. It is kept as the command line's own words, so that the two cannot differ.
struct Design {
  cli::Steps steps;
  /// Empty for the tuner's choice.
  std::string variant;

  Words words() const;
  /// The same for designs that differ only in their kernels' weights and their formulas' settings.
  Words structure() const;
  /// Every value that may name a file.
  Words file_names() const;
  /// False while a step waits for a value to be typed.
  bool is_complete() const;

  bool operator==(const Design& other) const { return words() == other.words(); }
};

/// Leaves a pipeline of these steps with one input and one output, and returns the files that it now holds.
std::vector<std::filesystem::path> bind_inputs(Pipeline& pipeline, const cli::Steps& steps,
                                               const std::filesystem::path& original);

/// A step of the option with this long name, as in "--kernel".
StepText make_step(std::string_view option, Words values);
/// The option's long name.
std::string_view option_of(const StepText& step);
/// The names of the values that a kind of step takes, as in {"U", "V"}.
Words value_names(const cli::StepKind& kind);
void set_details(StepText& step, std::string_view option, const Words& details);
/// Empty if no --set gives it.
std::string setting_of(const StepText& step, const std::string& name);
/// Adds or replaces one `--set name=value`. An empty value removes it.
void set_parameter(StepText& step, const std::string& name, const std::string& value);
/// The step that a file of a kernel, a formula or a shader makes. Nothing for other files, which are taken as
/// images.
std::optional<StepText> step_for_file(const std::filesystem::path& file);

/// Refuses a step that runs across planes, since the window has only one.
void require_planar(bool spans_planes);

/// A generator and the values written after it, as in "gaussian:sigma=2".
class GeneratorCall {
 public:
  /// Nothing if the text names no generator.
  static std::optional<GeneratorCall> parse(std::string_view text);

  const kernels::Generator& generator() const { return *generator_; }
  /// Empty where the parameter has its default.
  std::string value(std::string_view parameter) const;
  void set(std::string_view parameter, std::string value);
  std::string text() const;

 private:
  const kernels::Generator* generator_ = nullptr;
  std::vector<std::pair<std::string, std::string>> given_;
};

/// Its slider covers its bounds, or else up to four times its declared value. It points at the name.
kernels::Parameter slider_for(const PipelineParameter& parameter);
/// Where a value lies on the parameter's slider, from 0 to 1, and the reverse, rounded to few digits.
double slider_place(const kernels::Parameter& parameter, double value);
std::string slider_value(const kernels::Parameter& parameter, double place);

/// As in "[1 2; 3 4]", with digits that read back to the same weights.
std::string literal_of(const Kernel& kernel);
/// Cropped, or padded with zeros, around the same centre.
Kernel resized(const Kernel& kernel, Size size);

Words split_at_spaces(const std::string& text);
/// One line for a POSIX shell.
std::string shell_line(const Words& words);

}  // namespace glconv::viewer
