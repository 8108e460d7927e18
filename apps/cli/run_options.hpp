#pragma once

#include <string>
#include <utility>

#include "cli/arguments.hpp"
#include "glconv/pipeline.hpp"

namespace glconv::cli {

/// Where work runs and how its variant is chosen: --device, --variant, --effort, --seconds and --verbose.
class RunOptions {
 public:
  /// The command's default effort, and what the selector "auto" stands for in it.
  explicit RunOptions(Effort effort = Effort::estimate, std::string automatic = "auto")
      : automatic_(std::move(automatic)), plan_{.effort = effort} {}

  void define(const Arguments& arguments);

  const std::string& selector() const { return selector_; }
  Device open_device() const;
  /// Shows the search's progress on a terminal or, with `always_show_progress`, anywhere.
  PlanOptions plan(bool always_show_progress = false) const;
  /// Says, once, why a GL device that was meant to do the work could not.
  void announce_fallback(const StepReport& step);

 private:
  std::string automatic_;
  std::string selector_ = "auto";
  PlanOptions plan_;
  bool verbose_ = false;
  bool announced_ = false;
};

void define_json(const Arguments& arguments, bool& json);
void define_verify(const Arguments& arguments, bool& verify);

/// Names each step's variant and the device that it ran on.
std::string describe(const RunReport& run);

}  // namespace glconv::cli
