#include "viewer/work/session.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "glconv/error.hpp"
#include "glconv/io.hpp"
#include "viewer/model/reference.hpp"
#include "viewer/work/sample.hpp"

namespace glconv::viewer {
namespace {

std::string variants_of(const RunReport& run) {
  std::string names;
  for (const StepReport& step : run.steps) {
    if (!names.ends_with(step.variant)) names += (names.empty() ? "" : ", ") + step.variant;
  }
  return names;
}

std::filesystem::path output_for(const Original& original) {
  return unused_output_name(original.file.empty() ? "chart" : original.file);
}

/// A command needs a file, even for the chart.
FilterJob with_input_file(FilterJob job) {
  if (!job.input.empty()) return job;
  job.input = std::filesystem::temp_directory_path() / "glconv-chart.png";
  write_image(job.input, sample_chart());
  return job;
}

}  // namespace

Original Original::read(const std::filesystem::path& file, std::optional<int> page) {
  if (file == "-") throw InvalidArgument("the window needs a file, which it can read again, and not a pipe");
  Metadata metadata;
  Image image = file.empty() ? sample_chart() : read_image(file, {page}, &metadata);
  return {file, page, std::make_shared<const Image>(std::move(image)), metadata.white};
}

Session::Session(const Window& window, Original original, Design first_design, std::string selector,
                 const PlanOptions& plan)
    : design(std::move(first_design)),
      output(output_for(original)),
      gl_(window.gl()),
      selector_(std::move(selector)),
      plan_(plan),
      original_(std::move(original)),
      background_(messages, Window::wake),
      engine_context_(window),
      filterer_([this] { engine_context_.enter(); },
                [this] {
                  engine_.reset();
                  SideContext::leave();
                }),
      lab_(window, background_, selector_, plan) {}

Session::~Session() {
  // Only a save is worth waiting for.
  for (Worker* worker : {&filterer_, &loader_, &checker_}) worker->submit({});
}

bool Session::poll() {
  const int revision = revision_;
  if (Clock::now() >= next_watch_) reload_saved_files();
  const bool expired = messages.expire(Clock::now());
  return background_.deliver() || expired || revision != revision_;
}

Words Session::step_files() const {
  Words files = design.file_names();
  files.insert(files.end(), outcome_.formulas.files.begin(), outcome_.formulas.files.end());
  return files;
}

void Session::reload_saved_files() {
  next_watch_ = Clock::now() + std::chrono::milliseconds(200);
  for (const std::string& name : watch_.changed()) {
    if (name == original_.file) load(name, original_.page);
    if (std::ranges::count(step_files(), name) > 0) ++revision_;
  }
}

void Session::update(bool hurried) {
  if (std::exchange(result_is_new_, false)) ++outcomes_shown_;
  selected_step = std::min(selected_step, design.steps.list().size() - 1);
  view.channels = original_.image->channels();
  if (view.look.channel >= view.channels) view.look.channel.reset();
  Words files = step_files();
  files.push_back(original_.file);
  watch_.watch(files);

  order_result(hurried);
  order_check();
  order_lab_work();
}

void Session::order_result(bool hurried) {
  Order order{
      .image = original_.image,
      .file = original_.file,
      .white = original_.white,
      .design = design,
      .revision = revision_,
      .first_channel = view.look.channel.value_or(0) / Texture::most_channels * Texture::most_channels,
      .wants_difference = view.mode == Mode::difference,
      .wants_shaders = view.mode == Mode::error,
      .hurried = hurried};
  // A drag that leaves the design alone orders nothing.
  if (order.design == order_.design) order.hurried = hurried && order_.hurried;
  if (order == order_ || !design.is_complete()) return;
  order_ = order;
  background_.start(filterer_, Topic::filter, [this, order] {
    if (!engine_) {
      engine_.emplace(gl_, selector_, plan_, [this](const Outcome& outcome) {
        background_.post([this, outcome] { take_outcome(outcome); });
      });
    }
    engine_->fulfil(order);
    return Job();
  });
}

void Session::take_outcome(const Outcome& outcome) {
  result_is_new_ |= outcome.result.texture && outcome.result.texture != outcome_.result.texture;
  if (outcome.original.texture != outcome_.original.texture) check_ = {};
  outcome_ = outcome;
}

void Session::order_check() {
  if (view.mode != Mode::error) {
    worst_pixel_zoom_.reset();
    messages.clear(Topic::reference);
    return;
  }
  if (is_busy(Topic::filter) || order_.hurried || !outcome_.result.pixels) return;
  if (check() != nullptr && worst_pixel_zoom_) {
    const glm::ivec2 origin = result_origin(outcome_.order.image->size(), checked_->size());
    view.camera.look_at(origin + check_.worst_pixel, *worst_pixel_zoom_);
    worst_pixel_zoom_.reset();
  }
  if (being_checked_ == outcome_.result.pixels) return;
  being_checked_ = outcome_.result.pixels;
  background_.start(
      checker_, Topic::reference,
      [this, order = outcome_.order, result = being_checked_, variants = variants_of(outcome_.run)]() -> Job {
        const Reference reference =
            reference_for(order.design.steps, *order.image, order.white, most_reference_products, order.file);
        Discrepancy found = compare(*result, reference.image);
        const auto error = std::make_shared<const Image>(std::move(found.error));
        const Check made{{nullptr, error, std::make_shared<const Statistics>(measure(*error))},
                         found.worst_pixel,
                         found.worst_error,
                         fmt::format("{} minus {}", variants, reference.source)};
        return [this, made, result, first_channel = order.first_channel] {
          check_ = made;
          check_.error.texture = std::make_shared<Texture>(gl_, *made.error.pixels, first_channel);
          checked_ = result;
        };
      });
}

void Session::order_lab_work() {
  if (wants_tuning_) {
    view.panel = Panel::tune;
    view.panels_shown = true;
  }
  if (view.panel != Panel::glsl) messages.clear(Topic::glsl);
  if (lab_.is_busy() && !lab_.is_tuning()) return;
  const bool tunes = std::exchange(wants_tuning_, false);
  const std::optional<Specimen> chosen = specimen();
  if (chosen && tunes) lab_.tune(*chosen, tune_exhaustively);
  if (chosen && view.panel == Panel::glsl) lab_.list(*chosen);
}

void Session::open(const std::filesystem::path& file) {
  if (const auto step = step_for_file(file)) return add_step(*step);
  load(file, std::nullopt);
}

void Session::add_step(StepText step) {
  selected_step = design.steps.list().size();
  design.steps.list().push_back(std::move(step));
  view.panel = Panel::filter;
}

void Session::load(const std::filesystem::path& file, std::optional<int> page) {
  background_.start(loader_, Topic::image, [this, file, page]() -> Job {
    return [this, opened = Original::read(file, page)] {
      if (opened.file != original_.file) output = output_for(opened);
      if (opened.image->size() != original_.image->size()) view.camera = {};
      original_ = opened;
    };
  });
}

FilterJob Session::filter_job() const {
  return {original_.file, output, design, original_.image->type(), original_.page, selector_};
}

void Session::save() {
  background_.start(saver_, Topic::output, [this, job = filter_job()]() -> Job {
    return [this, message = with_input_file(job).run()] { messages.note(Topic::output, message); };
  });
}

std::string Session::command_line() {
  try {
    std::string line = with_input_file(filter_job()).command_line();
    messages.note(Topic::output, "Copied  " + line);
    return line;
  } catch (const std::exception& error) {
    messages.fault(Topic::output, error.what());
    return {};
  }
}

const Picture& Session::picture(Layer layer) const {
  switch (layer) {
    case Layer::original: return outcome_.original;
    case Layer::result: return outcome_.result;
    case Layer::difference: return outcome_.difference;
    default: return check_.error;
  }
}

Tone Session::tone(Layer layer) const {
  return choose_tone(layer, *picture(layer).statistics, *outcome_.original.statistics, view.look,
                     outcome_.order.white);
}

const Check* Session::check() const {
  return check_.error.can_be_drawn() && checked_ == outcome_.result.pixels ? &check_ : nullptr;
}

std::optional<Specimen> Session::specimen() const {
  const StepText& step = design.steps.list().at(selected_step);
  if (step.kind->kernel == nullptr || !design.is_complete()) return std::nullopt;
  Specimen alone{original_.image, {{}, design.variant}, revision_};
  alone.design.steps.list() = {step};
  set_details(alone.design.steps.list().front(), "--set", {});
  try {
    alone.design.steps.options() = design.steps.options_for(selected_step);
  } catch (const InvalidArgument&) {
    // The filter's own message says what is wrong with the step's settings.
    return std::nullopt;
  }
  return alone;
}

}  // namespace glconv::viewer
