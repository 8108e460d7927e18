#include "graph/route.hpp"

#include <algorithm>

#include "graph/loop.hpp"
#include "graph/operands.hpp"

namespace glconv::graph {
namespace {

using tuner::most_shader_channels;

bool is_host(const Surface& surface) { return surface.storage() == Storage::host; }

int size_class_of(const Job& job) {
  const Size input = job.region || job.operands.empty() ? Size() : job.operands.front().size;
  const Size output = job.outputs.front().size();
  const auto larger = [](Size a, Size b) { return std::max(tuner::size_class(a), tuner::size_class(b)); };
  // Some tasks see planes, and others volumes.
  return 16 * larger(input, output) + larger(input.plane(), output.plane());
}

double bytes_of(const Job& job) {
  double bytes = 0;
  for (const Patch& input : job.inputs) bytes += graph::bytes_of(input.pixels);
  for (const Surface& output : job.outputs) bytes += graph::bytes_of(output);
  return bytes;
}

/// With at most so many channels in any image.
Flow flow_for(const Job& job, bool in_shaders, int most_channels = INT_MAX) {
  std::vector<Format> operands;
  std::vector<Format> outputs;
  for (const Layout& operand : job.operands) operands.push_back(operand.format);
  for (const Surface& output : job.outputs) outputs.push_back(output.format());
  for (auto* formats : {&operands, &outputs}) {
    for (Format& format : *formats) format.channels = std::min(format.channels, most_channels);
  }
  return job.describe(operands, outputs, in_shaders);
}

/// Every image has to have all the channels, or one that goes with each of them.
bool can_split_channels(const Flow& flow, int channels) {
  const auto splits = [&](const Value& value) {
    return (value.format.channels == channels || value.format.channels == 1) &&
           (value.operation ? value.operation->runs_in_groups()
                            : value.extent != Extent::image || &value < &flow.values[flow.operands]);
  };
  const auto is_full = [&](int output) { return flow.values[output].format.channels == channels; };
  return channels > most_shader_channels && std::ranges::all_of(flow.values, splits) &&
         std::ranges::all_of(flow.outputs, is_full);
}

/// The sides are compared on a part that any GPU holds; their times grow alike from there.
tuner::Posed posed(const Flow& flow, const Job& job, bool on_host, bool in_shaders) {
  constexpr int longest_side = 4096;
  const Size size = job.outputs.front().size();
  Size part{std::min(size.width, longest_side), std::min(size.height, longest_side)};
  part.depth =
      std::min(size.depth, static_cast<int>(std::int64_t{longest_side} * longest_side / part.area()));
  const auto is_alike = [&](const Surface& output) { return output.size() == size; };
  std::optional<Rect> region = job.region;
  if (on_host && part != size && std::ranges::all_of(job.outputs, is_alike))
    region = centred(part, region.value_or(Rect::all_of(size)));
  Itinerary itinerary(flow, sizes_of(flow, job.operands, job.output_size), region);
  tuner::Posed made;
  add_problems(flow, itinerary, job.numbers, in_shaders, made);
  for (int value = 0; value < std::ssize(flow.values); ++value) {
    if (value >= flow.operands && std::ranges::count(flow.outputs, value) == 0) continue;
    for (const Rect rect : itinerary.needed[value])
      made.bytes += graph::bytes_of(rect.size(), flow.values[value].format);
  }
  return made;
}

bool overwrites(const Job& job, const Patch& input) {
  return std::ranges::any_of(job.outputs,
                             [&](const Surface& output) { return may_overlap(input.pixels, output); });
}

/// Then the images between tasks stay in the cache, and take no more memory than a plane.
bool goes_plane_by_plane(const Flow& flow, const Job& job) {
  const Size size = job.outputs.front().size();
  return size.depth > 1 && flow.tasks.size() > 1 &&
         std::ranges::none_of(flow.tasks, [](const Task& task) { return task.operation->spans_planes(); }) &&
         std::ranges::all_of(job.outputs, [&](const Surface& output) { return output.size() == size; }) &&
         std::ranges::none_of(job.inputs, [&](const Patch& input) { return overwrites(job, input); });
}

}  // namespace

bool is_on_host(const Job& job) {
  const auto is_given_on_host = [&](const Patch& input) {
    return is_host(input.pixels) || input.value >= job.given_operands;
  };
  return std::ranges::all_of(job.outputs, is_host) && std::ranges::all_of(job.inputs, is_given_on_host);
}

Route::Route(detail::DeviceState& device, const PlanOptions& options, const Job& job)
    : device_(device),
      options_(options),
      key_(job.key),
      size_class_(size_class_of(job)),
      on_host_(is_on_host(job)) {
  for (const Layout& operand : job.operands) formats_.push_back(operand.format);
  for (const Surface& output : job.outputs) formats_.push_back(output.format());
  place(job);
}

void Route::place(const Job& job) {
  std::array<std::optional<Flow>, 2> flows;
  const auto flow_on = [&](bool in_shaders) -> Flow& {
    std::optional<Flow>& flow = flows[in_shaders ? 1 : 0];
    if (flow) return *flow;
    flow = flow_for(job, in_shaders);
    const auto stays_on_host = [](const Patch& input) { return is_host(input.pixels); };
    if (!in_shaders || !on_host_ || !std::ranges::all_of(job.inputs, stays_on_host) ||
        !can_split_channels(*flow, formats_.back().channels))
      return *flow;
    splits_channels_ = true;
    spreads_first_channel_ = std::ranges::any_of(flow->values, [](const Value& value) {
      return value.operation && value.operation->spreads_first_channel();
    });
    return *(flow = flow_for(job, true, most_shader_channels));
  };
  placement_.emplace(
      device_, [&](bool in_shaders) { return posed(flow_on(in_shaders), job, on_host_, in_shaders); },
      options_, on_host_ ? std::optional(bytes_of(job)) : std::nullopt);
  gl::Context* context = placement_->context();
  Group& first = groups_.front();
  first.runner.emplace(device_, context, options_).set_flow(std::move(flow_on(context != nullptr)));
  first.revision = job.revision;
  splits_channels_ = splits_channels_ && context != nullptr;
}

bool Route::serves(const Job& job) const {
  const std::span formats(formats_);
  return key_ == job.key && formats.size() == job.operands.size() + job.outputs.size() &&
         std::ranges::equal(formats.first(job.operands.size()), job.operands, {}, {}, &Layout::format) &&
         std::ranges::equal(formats.last(job.outputs.size()), job.outputs, {}, {}, &Surface::format) &&
         size_class_ == size_class_of(job) && on_host_ == is_on_host(job);
}

bool Route::is_outdated() const {
  return placement_->is_outdated() || groups_.front().runner->is_discredited();
}

Runner& Route::runner_for(Group& group, const Job& job) {
  if (!group.runner) group.runner.emplace(device_, placement_->context(), options_);
  if (group.revision != job.revision) group.runner->set_flow(flow_for(job, placement_->context() != nullptr));
  group.revision = job.revision;
  return *group.runner;
}

void Route::run(const Job& job) {
  if (!on_host_) {
    Runner& runner = runner_for(groups_.front(), job);
    if (std::ranges::none_of(job.outputs, is_host)) return runner.start(job);
    runner.run(job);
    return runner.conclude();
  }
  const bool timed = placement_->follows_runs() && !job.verify;
  const double start = timed ? tuner::wall_clock() : 0;
  placement_->context() != nullptr ? run_keeping_inputs(job) : run_on_host(groups_.front(), job);
  if (timed) placement_->note_run(tuner::wall_clock() - start, bytes_of(job));
}

/// A later tile reads what an earlier one has written, and a device may fail when half of its result is back.
void Route::run_keeping_inputs(const Job& job) {
  const auto is_overwritten = [&](const Patch& input) { return overwrites(job, input); };
  if (std::ranges::none_of(job.inputs, is_overwritten)) return run_in_groups(job);
  std::vector<Patch> inputs(job.inputs.begin(), job.inputs.end());
  std::vector<Image> originals(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!is_overwritten(inputs[i])) continue;
    originals[i] = Image(inputs[i].pixels.host());
    inputs[i].pixels = originals[i].view();
  }
  Job apart = job;
  apart.inputs = inputs;
  try {
    run_in_groups(apart);
  } catch (...) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!originals[i].size().empty()) copy_pixels(originals[i], job.inputs[i].pixels.host());
    }
    throw;
  }
}

void Route::run_in_groups(const Job& job) {
  if (!splits_channels_) return run_on_host(groups_.front(), job);
  const int channels = formats_.back().channels;
  for (int first = 0; first < channels; first += most_shader_channels) {
    const int count = std::min(most_shader_channels, channels - first);
    std::vector<Layout> operands(job.operands.begin(), job.operands.end());
    std::vector<Patch> inputs(job.inputs.begin(), job.inputs.end());
    std::vector<Surface> outputs;
    for (Layout& operand : operands) operand.format.channels = std::min(operand.format.channels, count);
    for (Patch& input : inputs) {
      if (input.pixels.format().channels > 1)
        input.pixels = input.pixels.host().channel_range(spreads_first_channel_ ? 0 : first, count);
    }
    for (const Surface& output : job.outputs) outputs.emplace_back(output.host().channel_range(first, count));
    Job part = job;
    part.operands = operands;
    part.inputs = inputs;
    part.outputs = outputs;
    part.progress = job.progress.part(1.0 * first / channels, 1.0 * count / channels);
    run_on_host(groups_[count == most_shader_channels ? 0 : 1], part);
  }
}

void Route::run_on_host(Group& group, const Job& job) {
  Runner& runner = runner_for(group, job);
  if (!group.tiles && placement_->context() != nullptr) group.tiles.emplace(*placement_->context());
  if (group.tiles) {
    group.tiles->run(runner, job);
  } else if (goes_plane_by_plane(runner.flow(), job)) {
    for_parts(job, job.outputs.front().size().plane(), [&](const Job& plane) { runner.run(plane); });
  } else {
    runner.run(job);
  }
  runner.conclude();
}

}  // namespace glconv::graph
