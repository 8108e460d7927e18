#pragma once

#include "viewer/model/file_watch.hpp"
#include "viewer/model/filter_job.hpp"
#include "viewer/model/tone.hpp"
#include "viewer/work/engine.hpp"
#include "viewer/work/lab.hpp"

namespace glconv::viewer {

struct Original {
  /// Empty for the sample chart.
  std::filesystem::path file;
  std::optional<int> page;
  std::shared_ptr<const Image> image;
  std::optional<double> white;

  static Original read(const std::filesystem::path& file, std::optional<int> page);

  std::string name() const { return file.empty() ? "Test chart" : file.filename().string(); }
};

/// A result, compared with the CPU's answer.
struct Check {
  Picture error;
  glm::ivec2 worst_pixel{0};
  double worst_error = 0;
  /// As in "compute/block minus the float64 reference".
  std::string title;
};

/// What the window has open. The panels edit its public members, and update() starts the work that follows.
/// None of its calls waits for that work.
class Session {
 public:
  Session(const Window& window, Original original, Design first_design, std::string selector,
          const PlanOptions& plan);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  ViewState view;
  Design design;
  std::size_t selected_step = 0;
  bool tune_exhaustively = false;
  /// Where the result is saved.
  std::filesystem::path output;
  Messages messages;

  /// Takes in finished work and saved files. Returns whether there is something new to draw.
  bool poll();
  /// `hurried` says that the user is dragging something.
  void update(bool hurried);
  bool is_busy() const { return background_.is_busy(); }
  bool is_busy(Topic topic) const { return background_.is_busy(topic); }

  /// An image takes the original's place; a kernel, formula or shader file becomes a step.
  void open(const std::filesystem::path& file);
  void add_step(StepText step);
  void save();
  /// Empty, with a message, if there is none.
  std::string command_line();
  /// These two happen as soon as they can.
  void tune() { wants_tuning_ = true; }
  void show_worst_pixel(double zoom) { worst_pixel_zoom_ = zoom; }

  const Original& original() const { return original_; }
  const Outcome& outcome() const { return outcome_; }
  int outcomes_shown() const { return outcomes_shown_; }
  const Picture& picture(Layer layer) const;
  /// Of a picture that can be drawn.
  Tone tone(Layer layer) const;
  /// Null unless it is of the result that is shown.
  const Check* check() const;
  /// Nothing unless the selected step is a plain convolution.
  std::optional<Specimen> specimen() const;
  Lab& lab() { return lab_; }

 private:
  void load(const std::filesystem::path& file, std::optional<int> page);
  Words step_files() const;
  void reload_saved_files();
  void order_result(bool hurried);
  void order_check();
  void order_lab_work();
  void take_outcome(const Outcome& outcome);
  FilterJob filter_job() const;

  const Gl& gl_;
  std::string selector_;
  PlanOptions plan_;
  Original original_;
  FileWatch watch_;
  Clock::time_point next_watch_;
  int revision_ = 0;

  Order order_;
  Outcome outcome_;
  bool result_is_new_ = false;
  int outcomes_shown_ = 0;
  Check check_;
  /// The results that the check under way, and the finished one, are of.
  std::shared_ptr<const Image> being_checked_;
  std::shared_ptr<const Image> checked_;
  bool wants_tuning_ = false;
  std::optional<double> worst_pixel_zoom_;

  Background background_;
  SideContext engine_context_;
  std::optional<Engine> engine_;
  // The threads come last, so that they end before what they use.
  Worker filterer_;
  Worker loader_;
  Worker checker_;
  Worker saver_;
  Lab lab_;
};

}  // namespace glconv::viewer
