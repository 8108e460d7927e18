#include "viewer/work/lab.hpp"

#include "glconv/export.hpp"
#include "viewer/work/engine.hpp"

namespace glconv::viewer {
namespace {

struct Stopped {};

}  // namespace

Lab::Lab(const Window& window, Background& background, std::string selector, PlanOptions plan)
    : background_(background),
      selector_(std::move(selector)),
      plan_(std::move(plan)),
      context_(window),
      worker_([this] { context_.enter(); }, SideContext::leave) {}

Device Lab::open_device() const {
  Device window = current_device();
  if (!selects_window_device(selector_, window.info())) return Device(selector_);
  // llvmpipe draws for all of a display's contexts from one queue, where frames would wait behind a variant.
  return window.info().kind == DeviceKind::software ? Device("software") : window;
}

void Lab::tune(Specimen specimen, bool exhaustive) {
  if (is_busy()) return;
  stopping_ = false;
  progress_ = {};
  specimen.variant.clear();
  PlanOptions plan = plan_;
  plan.variants.clear();
  plan.effort = exhaustive ? Effort::exhaustive : std::max(plan.effort, Effort::measure);
  plan.progress = [this](std::string_view variant, int done, int total) {
    if (stopping_) throw Stopped();
    background_.post([this, now = TuneProgress{std::string(variant), done, total}] { progress_ = now; });
  };
  background_.start(worker_, Topic::tune, [this, specimen, plan]() -> Job {
    const auto& [kernel, options] = *specimen.convolution;
    try {
      const TuneReport report = glconv::tune(open_device(), *specimen.image, kernel, options, plan);
      return [this, specimen, report] {
        tuning_ = {specimen, report};
        // The winner may be another than the one that was listed.
        listing_.specimen = {};
      };
    } catch (const Stopped&) {
      return {};
    }
  });
}

void Lab::list(const Specimen& specimen) {
  if (specimen == listing_.specimen || is_busy()) return;
  listing_.specimen = specimen;
  background_.start(worker_, Topic::glsl, [this, specimen]() -> Job {
    const auto& [kernel, options] = *specimen.convolution;
    const ExportOptions target{.input = some_channels(*specimen.image, 0).format(),
                               .size = specimen.image->size()};
    const PlanOptions plan{.variants = specimen.variant.starts_with("cpu/") ? "" : specimen.variant};
    const ExportedShaders shaders = export_shaders(open_device(), kernel, options, target, plan);
    return [this, variant = shaders.variant, text = shaders.text()] {
      listing_.variant = variant;
      listing_.text = text;
    };
  });
}

}  // namespace glconv::viewer
