#include "viewer/work/session.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "viewer/model/edits.hpp"
#include "viewer/work/reference.hpp"

namespace glconv::viewer {
namespace {

std::string variants_of(const RunReport& run) {
  std::string names;
  for (const StepReport& step : run.steps) {
    if (!names.ends_with(step.variant)) names += (names.empty() ? "" : ", ") + step.variant;
  }
  return names;
}

}  // namespace

Session::Session(const Window& window, Start start)
    : design(std::move(start.design)),
      gl_(window.gl()),
      selector_(std::move(start.selector)),
      plan_(start.plan),
      pixel_size_(std::move(start.pixel_size)),
      background_(messages, Window::wake),
      engine_context_(window),
      draft_(design, std::move(start.steps), background_),
      filterer_([this] { engine_context_.enter(); },
                [this] {
                  engine_.reset();
                  SideContext::leave();
                }),
      lab_(window, background_, selector_, start.plan) {
  take_original(std::move(start.original), false);
}

Session::~Session() {
  draft_.note(Editing::no, present_work());
  call_off_work();
}

/// Only a save is worth waiting for.
void Session::call_off_work() {
  for (Worker* worker : {&filterer_, &loader_, &reader_, &checker_}) worker->submit({});
  const std::lock_guard lock(order_mutex_);
  order_ = {};
}

bool Session::poll() {
  bool has_news = Clock::now() >= next_watch_ && reload_saved_files();
  has_news |= messages.expire(Clock::now());
  has_news |= background_.deliver();
  // A movie shows every plane, and so slows down if they take long.
  if (!is_busy(Topic::filter) && view.navigation.place() == order_.subject.place &&
      view.navigation.play(Clock::now())) {
    order_result(Outline(design.formula), true);
    has_news = true;
  }
  if (rests_at_ && Clock::now() >= *rests_at_) {
    rests_at_.reset();
    has_news = true;
  }
  return has_news;
}

double Session::seconds_to_wait() const {
  Clock::time_point next = std::min(next_watch_, rests_at_.value_or(next_watch_));
  if (view.navigation.playing_axis() && !is_busy(Topic::filter))
    next = std::min(next, view.navigation.next_due());
  return std::chrono::duration<double>(next - Clock::now()).count();
}

void Session::update(Editing editing) {
  if (std::exchange(counted_number_, outcome_.number) != outcome_.number) ++outcomes_shown_;
  const Outline outline(design.formula);
  const std::vector<std::size_t> steps = steps_of(outline);
  if (!steps.empty() && std::ranges::count(steps, selected_step) == 0) selected_step = steps.back();
  const auto is_shown = [&](std::size_t step) { return outline.statements[step].name == shown_name; };
  if (editing != Editing::typing && std::ranges::none_of(steps, is_shown)) shown_name.clear();
  if (outline.find_call("gaze_blur") == nullptr) gaze_follows_mouse = false;
  view.channels = format().channels;
  if (view.look.channel >= view.channels) view.look.channel.reset();
  swap_held_levels();

  Words files = design_files(outline);
  std::ranges::copy(draft_.source_files(), std::back_inserter(files));
  files.push_back(original_->file());
  watch_.watch(files);
  if (gaze_follows_mouse) editing = Editing::dragging;
  draft_.note(editing, present_work());

  order_result(outline, editing == Editing::dragging);
  order_check();
  order_lab_work();
}

void Session::swap_held_levels() {
  const Navigation& navigation = view.navigation;
  std::pair<int, int> shown(navigation.place().series, 0);
  for (int i = 0; i < navigation.count_axes(); ++i) {
    if (navigation.axis(i).kind == Axis::Kind::channel)
      shown.second = static_cast<int>(navigation.axis(i).index);
  }
  if (shown == held_for_) return;
  other_held_[std::exchange(held_for_, shown)] = view.look.held;
  view.look.held = other_held_[shown];
}

void Session::order_result(const Outline& outline, bool is_moving) {
  constexpr std::chrono::milliseconds between_key_repeats(150);
  Order order{
      .subject = {original_, view.navigation.place(), design, pixel_size_, revision_},
      .whole_formula = design.formula,
      .plotted = first_convolution(outline, selected_step),
      .first_channel = view.look.channel.value_or(0) / Texture::most_channels * Texture::most_channels,
      .wants_difference = view.mode == Mode::difference,
      .wants_shaders = view.mode == Mode::error,
      .is_playing = view.navigation.playing_axis().has_value()};
  order.subject.design.formula = showing(outline, shown_name);
  if (order_.subject.original == original_ && order.subject.place != order_.subject.place) {
    rests_at_ = Clock::now() + between_key_repeats;
    if (const std::optional<int> page = view.navigation.page_beyond(order_.subject.place))
      reader_.submit([original = original_, page] { original->read_ahead(*page); });
  }
  order.hurried = is_moving || rests_at_;
  // A drag that leaves the result alone orders nothing.
  if (order.subject == order_.subject) order.hurried = order.hurried && order_.hurried;
  if (order == order_) return;
  {
    const std::lock_guard lock(order_mutex_);
    order_ = order;
  }
  background_.start(filterer_, Topic::filter, [this, order] {
    const auto publish = [this](const Outcome& outcome) {
      background_.post([this, outcome] {
        if (outcome.original.pixels != outcome_.original.pixels) check_ = {};
        outcome_ = outcome;
      });
    };
    const auto newest = [this] {
      const std::lock_guard lock(order_mutex_);
      return order_.subject;
    };
    if (!engine_) engine_.emplace(gl_, selector_, plan_, publish, newest);
    engine_->fulfil(order);
    return Job();
  });
}

void Session::order_check() {
  if (view.mode != Mode::error) {
    worst_pixel_zoom_.reset();
    messages.clear(Topic::reference);
    return;
  }
  if (is_busy(Topic::filter) || order_.hurried || !outcome_.result.pixels) return;
  if (check() != nullptr && worst_pixel_zoom_) {
    const glm::ivec2 origin = result_origin(outcome_.original.size(), checked_->size());
    view.camera.look_at(origin + check_.worst_pixel, *worst_pixel_zoom_);
    worst_pixel_zoom_.reset();
  }
  if (being_checked_ == outcome_.result.pixels) return;
  being_checked_ = outcome_.result.pixels;
  background_.start(
      checker_, Topic::reference,
      [this, order = outcome_.order, result = being_checked_, variants = variants_of(outcome_.run)]() -> Job {
        const Reference reference = reference_for(order.subject);
        Discrepancy found = compare(*result, reference.image);
        const auto error = std::make_shared<const Image>(std::move(found.error));
        const Check made{{nullptr, error, std::make_shared<const Statistics>(measure(*error))},
                         found.worst_pixel,
                         found.worst_error,
                         fmt::format("{} minus {}", variants, reference.source)};
        return [this, made, result, first_channel = order.first_channel] {
          check_ = made;
          if (Texture::can_hold(gl_, result->size()))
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
  if ((lab_.is_busy() && !lab_.is_tuning()) || is_busy(Topic::filter)) return;
  const bool tunes = std::exchange(wants_tuning_, false);
  const std::optional<Specimen> chosen = specimen();
  if (chosen && tunes) lab_.tune(*chosen, tune_exhaustively);
  if (chosen && view.panel == Panel::glsl) lab_.list(*chosen);
}

void Session::add_step(const std::string& formula) {
  design.formula = chained(design.formula, formula);
  selected_step = SIZE_MAX;
  shown_name.clear();
  view.panel = Panel::filter;
}

void Session::toggle_hold() {
  if (!view.look.held.empty()) return view.look.held.clear();
  std::map<Layer, Levels> held;
  for (const Layer layer : {Layer::original, Layer::result, Layer::difference}) {
    if (picture(layer).can_be_drawn()) held[scale_owner(layer)] = {tone(layer).low, tone(layer).high};
  }
  view.look.held = held;
  view.look.exposure = 0;
}

Scene Session::scene() const {
  if (!outcome_.original.can_be_drawn()) return {page().size};
  const Tone own = tone(Layer::original);
  return {page().size, own.high - own.low};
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
                     page().metadata.white);
}

Layer Session::scale_owner(Layer layer) const {
  return viewer::scale_owner(layer, *picture(layer).statistics, *outcome_.original.statistics, view.look);
}

Calibration Session::calibration(Layer layer) const {
  const bool has_levels = layer == Layer::original || (layer == Layer::result && outcome_.keeps_levels);
  return has_levels ? page().meaning().calibration : Calibration();
}

const Check* Session::check() const {
  return check_.error.can_be_drawn() && checked_ == outcome_.result.pixels ? &check_ : nullptr;
}

std::optional<Specimen> Session::specimen() const {
  const auto& kernel = outcome_.kernel;
  if (!kernel || kernel->plot.planes > 1 || order_.plotted.empty()) return std::nullopt;
  return Specimen{outcome_.original.pixels, kernel->convolution, design.variant};
}

}  // namespace glconv::viewer
