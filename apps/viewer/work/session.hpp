#pragma once

#include "viewer/model/controls.hpp"
#include "viewer/model/file_watch.hpp"
#include "viewer/model/filter_job.hpp"
#include "viewer/model/tone.hpp"
#include "viewer/model/view_state.hpp"
#include "viewer/work/draft.hpp"
#include "viewer/work/engine.hpp"
#include "viewer/work/lab.hpp"

namespace glconv::viewer {

/// A result, compared with the CPU's answer.
struct Check {
  Picture error;
  glm::ivec2 worst_pixel{0};
  double worst_error = 0;
  /// As in "compute/block minus the float64 reference".
  std::string title;
};

/// How the result is saved.
struct Saving {
  std::filesystem::path file;
  /// Nothing for the type that suits the file.
  std::optional<PixelType> type = {};
  bool only_this_page = false;
};

/// What the window has open. The panels edit its public members, and update() starts the work that follows.
/// None of its calls waits for that work.
class Session {
 public:
  struct Start {
    std::shared_ptr<Original> original;
    cli::Steps steps;
    /// What the steps give.
    Design design;
    PixelSize pixel_size;
    std::string selector;
    PlanOptions plan;
  };
  Session(const Window& window, Start start);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  ViewState view;
  Design design;
  /// Its place among the formula's statements.
  std::size_t selected_step = SIZE_MAX;
  /// The image that stands in the result's place, if the formula has one of this name.
  std::string shown_name;
  bool gaze_follows_mouse = false;
  bool tune_exhaustively = false;
  Saving saving;
  Messages messages;

  /// Takes in finished work and saved files, and plays. Returns whether there is something new to draw.
  bool poll();
  /// How long it can do without poll(), unless it wakes the window.
  double seconds_to_wait() const;
  void update(Editing editing);
  /// Whether results follow one another quickly.
  bool is_hurried() const { return order_.hurried; }
  bool is_busy() const { return background_.is_busy(); }
  bool is_busy(Topic topic) const { return background_.is_busy(topic); }

  /// An image takes the original's place, and a formula the pipeline's. A kernel or a shader becomes a step.
  void open(const std::filesystem::path& file);
  void add_step(const std::string& formula);
  void restore_unsaved_work();
  void save();
  /// For a window that has closed. It alone waits: for a save that is under way, whose fault it throws.
  void finish_saving();
  void save_pipeline(const std::filesystem::path& file);
  /// Empty, with a message, if there is none.
  std::string command_line();
  /// Whether one page of the file can be saved by itself.
  bool can_save_one_page() const;
  Content content() const;
  /// Keeps the black and white points as they are, or lets them follow the values again.
  void toggle_hold();
  /// These two happen as soon as they can.
  void tune() { wants_tuning_ = true; }
  void show_worst_pixel(double zoom) { worst_pixel_zoom_ = zoom; }

  const Original& original() const { return *original_; }
  /// The one that is shown.
  const io::Page& page() const { return outcome_.page ? *outcome_.page : original_->first_page(); }
  Format format() const {
    return outcome_.original.pixels ? outcome_.original.pixels->format() : page().format;
  }
  Scene scene() const;
  const Outcome& outcome() const { return outcome_; }
  int outcomes_shown() const { return outcomes_shown_; }
  const Picture& picture(Layer layer) const;
  /// These two are for a picture that can be drawn.
  Tone tone(Layer layer) const;
  Layer scale_owner(Layer layer) const;
  /// What a layer's values stand for.
  Calibration calibration(Layer layer) const;
  /// Null unless it is of the result that is shown.
  const Check* check() const;
  /// Nothing unless the selected step has a convolution.
  std::optional<Specimen> specimen() const;
  Lab& lab() { return lab_; }
  Draft& draft() { return draft_; }

 private:
  void load(const std::filesystem::path& file, const ReadOptions& options, const PixelSize& pixel_size);
  /// Keeps the place, and the options that it was read with.
  void reload();
  UnsavedWork present_work() const;
  void take_original(std::shared_ptr<Original> opened, bool is_reloaded);
  Words design_files(const Outline& outline) const;
  /// Returns whether there were any.
  bool reload_saved_files();
  /// Makes what it throws the topic's message.
  void attempt(Topic topic, const Job& job);
  ReadOptions read_options(bool only_this_page) const;
  FilterJob filter_job() const;
  void call_off_work();
  void swap_held_levels();
  void order_result(const Outline& outline, bool is_moving);
  void order_check();
  void order_lab_work();

  const Gl& gl_;
  std::string selector_;
  PlanOptions plan_;
  /// Given for this original, in place of what its file says.
  PixelSize pixel_size_;
  std::shared_ptr<Original> original_;
  FileWatch watch_;
  Clock::time_point next_watch_;
  int revision_ = 0;

  /// The engine's thread reads its subject.
  Order order_;
  std::mutex order_mutex_;
  /// Until then, planes count as following one another quickly.
  std::optional<Clock::time_point> rests_at_;
  Outcome outcome_;
  int counted_number_ = 0;
  int outcomes_shown_ = 0;
  /// Each series and channel has black and white points of its own.
  std::pair<int, int> held_for_;
  std::map<std::pair<int, int>, std::map<Layer, Levels>> other_held_;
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
  Draft draft_;
  Worker filterer_;
  Worker loader_;
  Worker reader_;
  Worker checker_;
  Worker saver_;
  Lab lab_;
};

}  // namespace glconv::viewer
