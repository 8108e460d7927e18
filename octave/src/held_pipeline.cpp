#include "held_pipeline.hpp"

#include <algorithm>
#include <map>

namespace glconv::octave {
namespace {

/// Never destroyed, since GL drivers may be gone by the time statics are.
std::map<double, HeldPipeline>& all_held() {
  static auto* const all = new std::map<double, HeldPipeline>;
  return *all;
}

}  // namespace

double HeldPipeline::keep(HeldPipeline pipeline) {
  static double last_handle = 0;
  all_held().emplace(++last_handle, std::move(pipeline));
  return last_handle;
}

HeldPipeline& HeldPipeline::with_handle(const Value& handle) {
  const auto found = all_held().find(handle.number("the handle"));
  if (found == all_held().end())
    fail<InvalidArgument>("the pipeline was deleted, or comes from another process");
  return found->second;
}

void HeldPipeline::drop(const Value& handle) { all_held().erase(handle.number("the handle")); }

Pipeline& HeldPipeline::for_arrays() {
  was_on_arrays_ = true;
  return on_devices_.front().pipeline;
}

Pipeline& HeldPipeline::on(const Device& window) {
  // Nothing tells when a window has been closed.
  constexpr std::size_t most_windows = 4;
  const auto windows = std::next(on_devices_.begin());
  const auto known = std::find_if(windows, on_devices_.end(), [&](const OnDevice& one) {
    return &one.device.state() == &window.state();
  });
  if (known != on_devices_.end()) {
    on_devices_.splice(on_devices_.end(), on_devices_, known);
  } else {
    if (on_devices_.size() > most_windows) on_devices_.erase(windows);
    on_devices_.push_back({window, steps().on(window)});
  }
  was_on_arrays_ = false;
  return on_devices_.back().pipeline;
}

void HeldPipeline::then(const Step& step) {
  for_arrays().then(step);
  on_devices_.erase(std::next(on_devices_.begin()), on_devices_.end());
}

void HeldPipeline::set(const ParameterSettings& values) {
  for (OnDevice& one : on_devices_) one.pipeline.exchange(values);
}

}  // namespace glconv::octave
