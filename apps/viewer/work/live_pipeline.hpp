#pragma once

#include <set>

#include "cli/formula.hpp"
#include "glconv/pipeline.hpp"
#include "viewer/model/outline.hpp"

namespace glconv::viewer {

/// A formula's pipeline that follows edits. A number or a matrix that is being dragged becomes a parameter
/// or a live kernel, so that nothing is compiled or validated for each value.
class LivePipeline {
 public:
  /// Each shader's uniforms, by the `code` argument as it is written.
  using Uniforms = std::map<std::string, std::vector<ShaderParameter>>;

  /// `circumstances` stands for the device, the options and the files: when it changes, all is built anew.
  /// `is_moving` says that further changes to the same numbers will follow. If it throws, the last pipeline
  /// stays.
  Pipeline& update(const std::string& formula, const Device& device, const PlanOptions& plan,
                   const std::string& circumstances, bool is_moving);
  const Uniforms& uniforms() const { return uniforms_; }
  /// Returns whether it had made any number live, which moves the columns in error messages.
  bool start_afresh();

 private:
  bool try_to_set(const Outline& outline, std::size_t number);
  void build(const Outline& outline, std::set<std::size_t> live, const Device& device,
             const PlanOptions& plan);

  std::optional<Pipeline> pipeline_;
  /// The circumstances, and the formula without its numbers.
  std::string skeleton_;
  std::vector<std::string> values_;
  /// Places among the formula's numbers.
  std::set<std::size_t> live_;
  cli::Formula::LiveKernels kernels_;
  Uniforms uniforms_;
};

}  // namespace glconv::viewer
