#include <algorithm>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/page_option.hpp"
#include "cli/run_options.hpp"
#include "viewer/model/from_steps.hpp"
#include "viewer/ui/interface.hpp"

namespace glconv::viewer {
namespace {

using namespace cli;

double ms_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

float to_ui_scale(const std::string& text) {
  const double scale = to_real(text);
  if (scale < 0.5 || scale > 4) refuse("'{}' is not between 0.5 and 4", text);
  return static_cast<float>(scale);
}

class View : public Command {
 public:
  void define(const Arguments& arguments) override {
    arguments.option({"IMAGE", "", "The original (default: a test chart)"}, file_);
    arguments.option({"OUT", "", "The name that Save proposes"}, output_);
    define_page(arguments, read_);
    define_axes(arguments, read_);
    define_raw(arguments, read_);
    define_pixel_size(arguments, pixel_size_);
    arguments.option({"--out-type", "TYPE", "The type that Save proposes"}, type_, parse_pixel_type);
    arguments.option({"--play", "FPS", "Play a stack or a movie, at so many planes a second"}, rate_,
                     to_positive_real);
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
    const auto start = Clock::now();
    if (steps_.empty()) steps_.list().push_back({&step_kind("--kernel"), {"gaussian:sigma=2"}});
    // A mistyped kernel or formula is better refused here than shown in a window.
    Design design = design_of(steps_);
    for (const std::string& file : {screenshot_, output_}) storable_type(file, PixelType::u8);
    auto original = std::make_shared<Original>(file_, read_);

    Window window(size_);
    if (!selects_window_device(run_.selector(), current_device().info())) run_.open_device();
    PlanOptions plan = run_.plan();
    plan.progress = {};
    design.variant = plan.variants;
    Session session(window,
                    {std::move(original), steps_, std::move(design), pixel_size_, run_.selector(), plan});
    session.view.mode = mode_;
    if (!output_.empty()) session.saving.file = output_;
    session.saving.type = type_;
    session.saving.only_this_page =
        read_.page || (!read_.name.empty() && session.view.navigation.count_axes() == 0);
    Interface interface(window, session, scale_);
    if (!screenshot_.empty()) return take_screenshot(window, session, interface);
    session.draft().find_offers(file_);
    if (rate_) {
      session.view.navigation.rate = std::max(*rate_, 0.01);
      session.view.navigation.toggle_play();
    }
    const std::string report = show(window, session, interface, start);
    if (plan.log != nullptr) say(report);
    window.hide();
    session.finish_saving();
    return exit_done;
  }

 private:
  /// Returns what it has shown, and how quickly.
  static std::string show(const Window& window, const Session& session, Interface& interface,
                          Clock::time_point start) {
    int frames = 0;
    double longest_ms = 0;
    std::optional<double> first_ms;
    while (!window.should_close()) {
      const auto frame_start = Clock::now();
      const bool draws = interface.wants_frame();
      if (draws && interface.draw()) {
        window.present();
        ++frames;
        longest_ms = std::max(longest_ms, ms_since(frame_start));
        if (!first_ms && session.outcomes_shown() > 0) first_ms = ms_since(start);
      }
      Window::wait(draws ? 0 : interface.seconds_to_wait());
    }
    return fmt::format(
        "showed the first result after {}, and in {} more {} results in {} frames, of which the slowest took "
        "{}",
        format_time(first_ms), format_time(ms_since(start) - first_ms.value_or(0)), session.outcomes_shown(),
        frames, format_time(longest_ms));
  }

  int take_screenshot(const Window& window, const Session& session, Interface& interface) const {
    while (true) {
      while (interface.wants_frame()) interface.draw();
      if (!session.is_busy()) break;
      Window::wait(session.seconds_to_wait());
    }
    write_image(screenshot_, window.screenshot());
    for (const auto& [topic, message] : session.messages.all()) say(message.text);
    return session.messages.all().empty() ? exit_done : exit_failed;
  }

  std::string file_;
  std::string output_;
  ReadOptions read_;
  PixelSize pixel_size_;
  std::optional<PixelType> type_;
  std::optional<double> rate_;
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
  glconv view photo.png -k gaussian:sigma=1 -k sobel --mode wipe
  glconv view cells.ome.tif -k gaussian:sigma=0.2um,sigma_z=0.5um
  glconv view m31.fits --page SCI --pipeline m31-pipeline.txt)",
    .create = create<View>,
});

}  // namespace
}  // namespace glconv::viewer
