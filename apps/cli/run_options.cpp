#include "cli/run_options.hpp"

#include "cli/output.hpp"

namespace glconv::cli {

void RunOptions::define(const Arguments& arguments) {
  const Arguments device = arguments.under("Device and variant");
  device.option(
      {"--device", "DEVICE",
       fmt::format("{} (default), gpu, gl, software, cpu, platform:NAME,\nan index, or part of a name",
                   automatic_ == "auto" ? "auto" : "auto, which here means " + automatic_)},
      selector_);
  device.option({"--variant", "NAMES",
                 "Use one of these or fail: names or globs, comma-separated,\n"
                 "as in 'compute/*'; 0 to 3 are Psychtoolbox's four"},
                plan_.variants);
  device.option({"--effort", "EFFORT",
                 fmt::format("estimate, measure or exhaustive (default: {})", to_string(plan_.effort))},
                plan_.effort, parse_effort);
  device.option({"--seconds", "S", "Cap the search for the fastest variant"}, plan_.seconds,
                to_positive_real);
  device.flag("--verbose", "Also print the shader source and the driver's logs", verbose_);
}

Device RunOptions::open_device() const { return Device(selector_ == "auto" ? automatic_ : selector_); }

PlanOptions RunOptions::plan(bool always_show_progress) const {
  PlanOptions plan = plan_;
  plan.progress = [always_show_progress](std::string_view variant, int done, int total) {
    show_progress(fmt::format("[{}/{}] {}", done + 1, total, variant), always_show_progress);
  };
  if (verbose_) plan.log = print_log;
  return plan;
}

void RunOptions::announce_fallback(const StepReport& step) {
  if (!step.fallback.empty() && !std::exchange(announced_, true))
    say(fmt::format("running on the CPU, because {}", step.fallback));
}

void define_json(const Arguments& arguments, bool& json) {
  arguments.flag("--json", "Print the report as JSON", json);
}

void define_verify(const Arguments& arguments, bool& verify) {
  arguments.flag("--verify", "Compare the result with the CPU reference, and fail where it is off", verify);
}

std::string describe(const RunReport& run) {
  std::string text;
  for (std::size_t i = 0; i < run.steps.size(); ++i) {
    const StepReport& step = run.steps[i];
    const bool last = i + 1 == run.steps.size();
    text += step.variant;
    if (last || run.steps[i + 1].device.kind != step.device.kind) text += " on " + to_string(step.device);
    if (!last) text += ", then ";
  }
  return text;
}

}  // namespace glconv::cli
