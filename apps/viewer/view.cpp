#include <algorithm>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/page_option.hpp"
#include "cli/run_options.hpp"
#include "glconv/io.hpp"
#include "viewer/ui/interface.hpp"

namespace glconv::viewer {
namespace {

using namespace cli;

/// How often an idle window looks at its files.
constexpr double idle_seconds = 0.25;

float to_ui_scale(const std::string& text) {
  const double scale = to_real(text);
  if (scale < 0.5 || scale > 4) refuse("'{}' is not between 0.5 and 4", text);
  return static_cast<float>(scale);
}

class View : public Command {
 public:
  void define(const Arguments& arguments) override {
    arguments.option({"IMAGE", "", "The original (default: a test chart)"}, file_);
    define_page(arguments, page_);
    arguments.option({"--mode", "MODE", "side (default), wipe, result, difference or error"}, mode_,
                     parse_mode);
    arguments.option({"--window", "WxH", "The window's size"}, size_, parse_size);
    arguments.option({"--ui-scale", "S", "Enlarge the panels by S (default: the screen's scale)"}, scale_,
                     to_ui_scale);
    arguments.option({"--screenshot", "FILE", "Save what the window shows, and exit"}, screenshot_);
    steps_.define(arguments);
    run_.define(arguments);
  }

  int run() override {
    if (steps_.empty()) steps_.list().push_back(make_step("--kernel", {"gaussian:sigma=2"}));
    for (const StepText& step : steps_.list()) {
      // A mistyped kernel or formula is better refused here than shown in a window.
      if (step.kind->weights != nullptr &&
          std::holds_alternative<std::string>(step.kind->weights(step.values).value()))
        refuse("the window counts in pixels; give the kernel's lengths without units");
      if (step.kind->kernel != nullptr) require_planar(step.kind->kernel(step.values).depth() > 1);
      if (step.kind->formula != nullptr)
        require_planar(Pipeline(Device("cpu")).then(step.kind->formula(step.values).step).spans_planes());
    }
    if (!screenshot_.empty()) storable_type(screenshot_, PixelType::u8);
    Original original = Original::read(file_, page_number(file_, page_));

    Window window(size_);
    if (!selects_window_device(run_.selector(), current_device().info())) run_.open_device();
    PlanOptions plan = run_.plan();
    plan.progress = {};
    Session session(window, std::move(original), {steps_, plan.variants}, run_.selector(), plan);
    session.view.mode = mode_;
    Interface interface(window, session, scale_);
    if (!screenshot_.empty()) return take_screenshot(window, session, interface);
    show(window, session, interface, plan.log != nullptr);
    window.hide();
    return exit_done;
  }

 private:
  static void show(const Window& window, const Session& session, Interface& interface, bool verbose) {
    int frames = 0;
    double longest_ms = 0;
    while (!window.should_close()) {
      const auto start = Clock::now();
      const bool draws = interface.wants_frame();
      if (draws) {
        interface.draw();
        window.present();
        ++frames;
        longest_ms =
            std::max(longest_ms, std::chrono::duration<double, std::milli>(Clock::now() - start).count());
      }
      Window::wait(draws ? 0 : idle_seconds);
    }
    if (!verbose) return;
    say(fmt::format("showed {} results in {} frames, of which the slowest took {}", session.outcomes_shown(),
                    frames, format_time(longest_ms)));
  }

  int take_screenshot(const Window& window, const Session& session, Interface& interface) const {
    while (true) {
      while (interface.wants_frame()) interface.draw();
      if (!session.is_busy()) break;
      Window::wait(idle_seconds);
    }
    write_image(screenshot_, window.screenshot());
    for (const auto& [topic, message] : session.messages.all()) say(message.text);
    return session.messages.all().empty() ? exit_done : exit_failed;
  }

  std::string file_;
  ReadOptions page_;
  Mode mode_ = Mode::side_by_side;
  std::optional<Size> size_;
  std::optional<float> scale_;
  std::string screenshot_;
  Steps steps_;
  RunOptions run_{Effort::estimate, "gl"};
};

const Registered<CommandInfo> registered({
    .place = 30,
    .name = "view",
    .summary = "Design a filter in a window: the original against the result",
    .details = R"(The default kernel is gaussian:sigma=2. Press ? in the window for its keys.

Examples:
  glconv view
  glconv view photo.png -k gaussian:sigma=1 -k sobel --mode wipe)",
    .create = create<View>,
});

}  // namespace
}  // namespace glconv::viewer
