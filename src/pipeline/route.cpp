#include "pipeline/route.hpp"

#include <algorithm>

#include "pipeline/operands.hpp"

namespace glconv::pipeline {
namespace {

constexpr int most_shader_channels = 4;

/// The format of as many channels as shaders take at once.
Format group_format(const Recipe& recipe, Format input) {
  if (std::ranges::all_of(recipe.steps(), &Step::runs_in_groups))
    input.channels = std::min(input.channels, most_shader_channels);
  return input;
}

tuner::Placement place(detail::DeviceState& device, const Recipe& recipe, const PlanOptions& options,
                       const Surface& input, const Surface& output) {
  const bool on_host = input.storage() == Storage::host;
  const Format group = group_format(recipe, input.format());
  const PixelType type = output.format().type;
  // The sides are compared on a part that any GPU holds; their times grow alike from there.
  constexpr int longest_side = 4096;
  const auto reach = total_reach(recipe.steps());
  Size size = input.size();
  if (reach && on_host) {
    size = {std::min(size.width, longest_side + reach->left + reach->right),
            std::min(size.height, longest_side + reach->above + reach->below)};
  }
  std::vector<std::unique_ptr<tuner::Problem>> problems;
  for (const Stage& stage : recipe.stages(size, group, type)) problems.push_back(stage.problem());
  const tuner::HostBytes bytes{bytes_of(input) + bytes_of(output),
                               bytes_of(size, group) + bytes_of(recipe.output_size(size), group.with(type))};
  return {device, problems, options, on_host ? std::optional(bytes) : std::nullopt};
}

}  // namespace

Route::Key::Key(const Surface& from, const Surface& to)
    : input(from.format()),
      output(to.format().type),
      size_class(tuner::size_class(from.size())),
      on_host(from.storage() == Storage::host) {}

Route::Route(detail::DeviceState& device, const Recipe& recipe, const PlanOptions& options,
             const Surface& input, const Surface& output)
    : device_(device),
      recipe_(recipe),
      options_(options),
      key_(input, output),
      placement_(place(device, recipe, options, input, output)),
      side_(placement_.context()),
      group_channels_(key_.input.channels) {
  if (side_ == nullptr || !key_.on_host) return;
  group_channels_ = group_format(recipe, key_.input).channels;
  if (total_reach(recipe.steps())) tiles_.emplace(*side_);
}

bool Route::is_outdated() const {
  return placement_.is_outdated() || (groups_.front().whole && groups_.front().whole->is_discredited());
}

void Route::run(const Surface& input, const Surface& output, bool verify) {
  if (!key_.on_host) {
    plan(groups_.front(), input.size(), input.format());
    return groups_.front().whole->start(input, output, verify);
  }
  const bool timed = placement_.follows_runs() && !verify;
  const double start = timed ? tuner::wall_clock() : 0;
  if (side_ != nullptr && overlap(input.host(), output.host())) {
    run_in_place(input.host(), output.host(), verify);
  } else {
    run_groups(input, output, verify);
  }
  if (timed) placement_.note_run(tuner::wall_clock() - start, bytes_of(input) + bytes_of(output));
}

/// A device may fail when half of its result has come back.
void Route::run_in_place(MutableView input, MutableView output, bool verify) {
  const Image original(input);
  try {
    run_groups(original.view(), output, verify);
  } catch (const Error&) {
    copy_pixels(original, input);
    throw;
  }
}

void Route::run_groups(const Surface& input, const Surface& output, bool verify) {
  const int channels = key_.input.channels;
  if (channels == group_channels_)
    return run_host_group(groups_.front(), input.host(), output.host(), verify);
  const bool spreads = std::ranges::any_of(recipe_.steps(), &Step::spreads_first_channel);
  for (int first = 0; first < channels; first += group_channels_) {
    const int count = std::min(group_channels_, channels - first);
    run_host_group(groups_[count == group_channels_ ? 0 : 1],
                   input.host().channel_range(spreads ? 0 : first, count),
                   output.host().channel_range(first, count), verify);
  }
}

void Route::plan(Group& group, Size size, Format format) {
  if (group.revision == recipe_.revision()) return;
  if (!group.whole) group.whole.emplace(device_, side_);
  group.whole->plan(recipe_.stages(size, format, key_.output), options_);
  group.revision = recipe_.revision();
}

void Route::run_host_group(Group& group, ImageView input, MutableView output, bool verify) {
  while (true) {
    const Reach reach = tiles_ ? *total_reach(recipe_.steps()) : Reach();
    const Size tile = tiles_ ? tiles_->tile_size(input.size(), input.format(), reach) : input.size();
    plan(group, tile, input.format());
    Chain& chain = *group.whole;
    const bool whole = tile == input.size();
    try {
      if (!whole && reach.wraps && chain.reports().size() > 1)
        return run_step_by_step(group, input, output, verify);
      whole ? chain.run(input, output, verify) : tiles_->run(chain, input, output, reach, verify);
      return chain.conclude();
    } catch (const gl::OutOfMemory&) {
      if (!tiles_ || !tiles_->shrink_below(tile)) throw;
    }
  }
}

/// A step that wraps needs the far side of the previous step's whole result.
void Route::run_step_by_step(Group& group, ImageView input, MutableView output, bool verify) {
  std::vector<Stage> stages = recipe_.stages(input.size(), input.format(), key_.output);
  Image previous;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    Stage& stage = stages[i];
    const Reach reach = *stage.step->reach();
    const bool last = i + 1 == stages.size();
    Image result =
        last ? Image()
             : Image::uninitialized(stage.step->output_size(stage.size), stage.input.with(stage.output));
    stage.size = tiles_->tile_size(stage.size, stage.input, reach);
    if (group.single_steps.size() == i) group.single_steps.emplace_back(device_, side_);
    group.single_steps[i].plan({&stage, 1}, options_);
    tiles_->run(group.single_steps[i], i == 0 ? input : previous, last ? output : result, reach, verify);
    group.single_steps[i].conclude();
    previous = std::move(result);
  }
}

}  // namespace glconv::pipeline
