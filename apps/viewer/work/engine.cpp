// What the engine computes for an order, and what stands in when that fails.
#include "viewer/work/engine.hpp"

#include <algorithm>

#include "files/settings.hpp"
#include "glconv/error.hpp"
#include "viewer/model/controls.hpp"

namespace glconv::viewer {
namespace {

/// The window wants something else by now.
struct CalledOff {};

/// A result that takes longer is worth showing something in the meantime.
constexpr double patience_ms = 200;

/// 0 unless that is a plain number.
int iterations_of(const Outline& outline, const Outline::Call& call) {
  const std::vector<Control> controls = controls_for(outline, call, {});
  const Control& own =
      *std::ranges::find(controls, "iterations", [](const Control& one) { return one.info.name; });
  const double count = number_in(own.value.empty() ? own.info.default_value : own.value).value_or(0);
  return count >= own.info.low && count <= own.info.high ? static_cast<int>(count) : 0;
}

}  // namespace

bool selects_window_device(const std::string& selector, const DeviceInfo& window) {
  return selector == "auto" || selector == "gl" || selector == to_string(window.kind);
}

Engine::Engine(const Gl& gl, std::string selector, PlanOptions plan, Publish publish, Newest newest)
    : gl_(gl),
      selector_(std::move(selector)),
      plan_(std::move(plan)),
      publish_(std::move(publish)),
      newest_(std::move(newest)) {}

void Engine::fulfil(const Order& order) {
  if (order.subject.revision != outcome_.order.subject.revision) further_.clear();
  take_original(order);
  plot_kernel(order);
  try {
    filter(order);
  } catch (const CalledOff&) {
    return;
  } catch (const std::exception&) {
    filter_with_last_good_design(order);
    throw;
  }
  last_good_ = order.subject.design;
  if (order.whole_formula != order.subject.design.formula && !order.hurried)
    cli::Formula::from_text(order.whole_formula);
  if (order.wants_difference && !is_comparable_)
    throw Unsupported(
        "the original cannot be subtracted from a result of another scale or with other channels");
}

void Engine::take_original(const Order& order) {
  const Subject& subject = order.subject;
  const Order& before = outcome_.order;
  const bool is_new_file = subject.original != before.subject.original;
  if (!is_new_file && subject.place == before.subject.place && order.first_channel == before.first_channel)
    return;
  const Slice slice = subject.original->read_shown(subject.place);
  const bool is_slow = outcome_.ms > patience_ms && volume_.size().empty() && !order.is_playing;
  if (is_new_file || subject.place.series != before.subject.place.series) outcome_.result = {};
  if (is_new_file) {
    last_good_.reset();
    ms_per_iteration_.reset();
  }
  outcome_.original = {nullptr, slice.image, std::make_shared<const Statistics>(estimate(*slice.image))};
  outcome_.page = slice.page;
  Pipeline given(Device("cpu"));
  const PixelSize pixel_size =
      files::Settings::of({slice.page}, given.pixel_size(subject.pixel_size)).pixel_size;
  // A kernel with units has other weights now.
  if (std::exchange(outcome_.pixel_size, pixel_size) != pixel_size) outcome_.kernel = nullptr;
  outcome_.order.subject.original = subject.original;
  outcome_.order.subject.place = subject.place;
  outcome_.order.first_channel = order.first_channel;
  computed_ = {};
  if (outcome_.result.can_be_drawn() && !is_slow) return;
  // One plane's result must not stand beside another plane.
  outcome_.result = outcome_.difference = {};
  publish(order);
}

void Engine::plot_kernel(const Order& order) {
  const Order& before = outcome_.order;
  if (outcome_.kernel && order.plotted == before.plotted && order.subject.revision == before.subject.revision)
    return;
  outcome_.kernel = nullptr;
  outcome_.order.plotted = order.plotted;
  if (order.plotted.empty()) return;
  try {
    for (Convolution& only :
         convolutions_in(cli::Formula::from_text(order.plotted).step, outcome_.pixel_size))
      outcome_.kernel = std::make_shared<KernelPictures>(gl_, std::move(only));
  } catch (const Error&) {
    // The whole formula gives the message.
  }
}

void Engine::filter(const Order& order) {
  const Computed wanted{order.subject, &device_for(order)};
  if (wanted != computed_) {
    try {
      filter_in_stages(order);
    } catch (const Error&) {
      if (!pipeline_.start_afresh()) throw;
      filter_in_stages(order);
    }
    computed_ = wanted;
  }
  outcome_.order = order;
  upload(order);
  // The screen does not wait for a read-back where the last statistics will do meanwhile.
  const bool can_lag =
      outcome_.result.can_be_drawn() && (!order.wants_difference || outcome_.difference.can_be_drawn());
  const bool is_costly = !outcome_.result.pixels || order.wants_difference;
  if (order.hurried && can_lag && is_costly) {
    publish(order);
    if (Clock::now() < next_survey_) return;
  }
  survey(order);
  publish(order);
  if (!order.hurried && newest_() == order.subject) make_statistics_exact(order);
}

void Engine::filter_with_last_good_design(Order order) {
  const bool is_same_plane = computed_.subject.original != nullptr;
  if (is_same_plane) order.subject = computed_.subject;
  try {
    if (last_good_) {
      order.subject.design = *last_good_;
      return filter(order);
    }
  } catch (const CalledOff&) {
    return;
  } catch (const std::exception&) {
    // The order's own fault is the one to report.
  }
  if (!is_same_plane) outcome_.result = outcome_.difference = {};
  order.subject.original->keep_only({order.subject.page()});
  publish(order);
}

void Engine::filter_in_stages(const Order& order) {
  const Outline outline(order.subject.design.formula);
  const Outline::Call* call = outline.find_call("richardson_lucy");
  const bool has_volume = volume_key_.subject == order.subject.at_first_z();
  const int iterations = call != nullptr && !has_volume ? iterations_of(outline, *call) : 0;
  const bool is_slow = !ms_per_iteration_ || iterations * *ms_per_iteration_ > patience_ms;
  outcome_.stage.clear();
  // Each stage starts anew, so together they add at most two thirds to the time.
  for (int done = 1; is_slow && 3 * done <= iterations; done *= 2) {
    computed_ = {};
    run_stage(order, with_argument(outline, *call, "iterations", std::to_string(done)),
              fmt::format("iteration {} of {}", done, iterations));
    survey(order);
    publish(order);
  }
  run_stage(order, outline.text, "");
  if (iterations > 0) ms_per_iteration_ = outcome_.ms / iterations;
}

void Engine::run_stage(const Order& order, const std::string& formula, const std::string& stage) {
  const Subject& subject = order.subject;
  const Device& device = device_for(order);
  const auto start = Clock::now();
  plan_.variants = subject.design.variant;
  const std::string circumstances =
      fmt::format("{} {} {}", subject.revision, &device == &window_device_, plan_.variants);
  Pipeline& pipeline =
      pipeline_.update(formula, device, plan_, circumstances, order.hurried || !stage.empty());
  PlaneJob job(pipeline, subject, further_);
  auto next_report = start;
  job.on_progress([&](double done) {
    const bool is_wanted =
        job.takes_whole_volume() ? newest_().at_first_z() == subject.at_first_z() : newest_() == subject;
    // A drag would otherwise call off everything that it orders.
    if (!is_wanted && !stage.starts_with("iteration 1 ")) throw CalledOff();
    if (!stage.empty() || outcome_.stage.empty() || Clock::now() < next_report) return;
    next_report = Clock::now() + std::chrono::milliseconds(300);
    Outcome meanwhile = outcome_;
    meanwhile.stage += fmt::format("  ·  the last is {:.0f}% done", 100 * done);
    publish_(meanwhile);
  });

  const Picture before = outcome_.result;
  if (&device != &window_device_ || !filter_in_textures(pipeline, job))
    filter_on_host(job, order, stage.empty());
  const Image& original = *outcome_.original.pixels;
  const std::optional<Placement>& placement = job.lineage().placement;
  is_comparable_ = job.result().format.channels == original.channels() &&
                   (placement ? !placement->resizes() : job.result().size == original.size());
  const bool is_alike = std::exchange(result_layout_, job.result()) == job.result();
  outcome_.result.statistics = is_alike ? before.statistics : nullptr;
  outcome_.difference = {nullptr, nullptr,
                         is_alike && order.wants_difference ? outcome_.difference.statistics : nullptr};
  is_surveyed_ = false;
  outcome_.keeps_levels = job.lineage().keeps_levels;
  outcome_.spans_planes = pipeline.spans_planes();
  outcome_.stage = stage;
  outcome_.uniforms = pipeline_.uniforms();
  outcome_.files.clear();
  for (const auto& [file, opened] : further_) outcome_.files.push_back(file);
  if (!pipeline.last_run().steps.empty() || job.is_plain()) outcome_.run = pipeline.last_run();
  outcome_.ms = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  ++outcome_.number;
}

/// A software renderer's memory is the host's, and the CPU's variants are many times faster than its shaders.
const Device& Engine::device_for(const Order& order) {
  const DeviceInfo& window = window_device_.info();
  const bool cpu_is_better =
      selector_ == "auto" && window.kind == DeviceKind::software && !order.wants_shaders;
  if (selects_window_device(selector_, window) && !cpu_is_better) return window_device_;
  if (!other_device_) other_device_.emplace(selector_);
  return *other_device_;
}

}  // namespace glconv::viewer
