#pragma once

#include <map>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/formula.hpp"
#include "cli/further_inputs.hpp"
#include "glconv/gaze_trace.hpp"
#include "glconv/pipeline.hpp"

namespace glconv::cli {

struct StepText;

/// An option that adds one step to the pipeline. Add a kind with a Registered<StepKind>, giving it one of the
/// three functions.
struct StepKind {
  int place = 0;
  Usage usage;
  /// The row of the table of functions that it spells, which then gives its help. The option's values are
  /// the parameters after the image, and --set gives the rest.
  std::string_view function = {};
  /// For a plain convolution.
  Kernel (*kernel)(const Arguments::Values& values) = nullptr;
  /// Beside it, where the kernel may have to wait for an image's pixel size.
  Argument (*weights)(const Arguments::Values& values) = nullptr;
  /// For a formula, which states its own options.
  Formula (*formula)(const Arguments::Values& values) = nullptr;
  /// For any other step.
  Step (*make)(const StepText& text, const ConvOptions& options) = nullptr;
  /// The options that may follow it. Each adds its own name and its value to the step's values.
  std::vector<std::string> details = {"--set"};

  std::size_t value_count() const;
  std::string help() const;
};

/// A step as the command line spells it.
struct StepText {
  const StepKind* kind;
  Arguments::Values values;

  /// What follows each `option`, such as --set, after the step's own values.
  Arguments::Values details(std::string_view option) const;
  /// From --set.
  std::map<std::string, std::string> settings() const;

  bool operator==(const StepText&) const = default;
};

/// The steps on the command line, in the order given, and the options and further inputs that they share.
class Steps {
 public:
  /// What became known of the formulas.
  struct Findings {
    std::vector<std::filesystem::path> files;
    /// These two have an entry for each step. Parameters have the values that they are declared with.
    std::vector<std::string> texts;
    std::vector<std::vector<PipelineParameter>> parameters;
    /// The pipeline looks at its first sample.
    std::optional<GazeTrace> gaze;
  };

  void define(const Arguments& arguments);
  /// For commands that work on a single kernel.
  void define_kernels_only(const Arguments& arguments);

  bool empty() const { return steps_.empty(); }
  const ConvOptions& options() const { return options_; }
  const FurtherInputs& inputs() const { return inputs_; }
  /// For the window, which edits them.
  ConvOptions& options() { return options_; }
  bool& linear_light() { return linear_light_; }
  bool linear_light() const { return linear_light_; }
  const std::vector<StepText>& list() const { return steps_; }
  std::vector<StepText>& list() { return steps_; }
  /// The arguments that give these steps and options.
  Arguments::Values words() const;

  /// With a convolution's own settings. --scale and --offset go to the last step alone.
  ConvOptions options_for(std::size_t step) const;
  /// Takes an empty pipeline, and refuses an empty list. `convolve`, if given, appends the steps that are
  /// plain convolutions.
  Findings append_to(Pipeline& pipeline, const std::function<void(std::size_t step)>& convolve = {}) const;
  /// Gives a pipeline of these steps the formulas' present settings.
  void set_parameters(Pipeline& pipeline, const Findings& findings) const;
  /// Refuses more steps than one, or none.
  Kernel only_kernel(const PixelSize& pixel_size = {}) const;

 private:
  void define_kind(const Arguments& arguments, const StepKind& kind);
  void define_detail(const Arguments& arguments, const Usage& usage);
  void require_some() const;
  void refuse_options_for_formula() const;

  std::vector<StepText> steps_;
  ConvOptions options_;
  FurtherInputs inputs_;
  bool linear_light_ = false;
};

}  // namespace glconv::cli
