#include "pipeline/route.hpp"

#include <algorithm>

#include "pipeline/operands.hpp"

namespace glconv::pipeline {
namespace {

constexpr int most_shader_channels = 4;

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
      group_channels_(key_.input.channels) {
  Format group = key_.input;
  if (std::ranges::all_of(recipe.steps(), &Step::runs_in_groups))
    group.channels = std::min(group.channels, most_shader_channels);
  // The sides are compared on a part that any GPU holds; their times grow alike from there.
  constexpr int longest_side = 4096;
  const auto reach = total_reach(recipe.steps());
  Size size = input.size();
  if (reach && key_.on_host) {
    size = {std::min(size.width, longest_side + reach->left + reach->right),
            std::min(size.height, longest_side + reach->above + reach->below)};
  }
  std::vector<std::unique_ptr<tuner::Problem>> problems;
  for (const Stage& stage : recipe.stages(size, group, key_.output)) problems.push_back(stage.problem());
  tuner::Placement placement;
  if (key_.on_host) placement.host_bytes = bytes_of(size, group) + bytes_of(size, group.with(key_.output));
  side_ = tuner::choose_side(device, problems, options, placement);
  if (side_ == nullptr || !key_.on_host) return;
  group_channels_ = group.channels;
  if (reach) tiles_.emplace(*side_);
}

void Route::run(const Surface& input, const Surface& output, bool verify) {
  const int channels = key_.input.channels;
  if (channels == group_channels_) return run_group(groups_.front(), input, output, verify);
  if (overlap(input.host(), output.host())) return run(Image(input.host()).view(), output, verify);
  const bool spreads = std::ranges::any_of(recipe_.steps(), &Step::spreads_first_channel);
  for (int first = 0; first < channels; first += group_channels_) {
    const int count = std::min(group_channels_, channels - first);
    run_group(groups_[count == group_channels_ ? 0 : 1],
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

void Route::run_group(Group& group, const Surface& input, const Surface& output, bool verify) {
  while (true) {
    const Reach reach = tiles_ ? *total_reach(recipe_.steps()) : Reach();
    const Size tile = tiles_ ? tiles_->tile_size(input.size(), input.format(), reach) : input.size();
    plan(group, tile, input.format());
    try {
      if (tile == input.size()) return group.whole->run(input, output, verify);
      if (overlap(input.host(), output.host()))
        return run_tiled_in_place(group, input.host(), output.host(), reach, verify);
      return run_tiled(group, input.host(), output.host(), reach, verify);
    } catch (const gl::OutOfMemory&) {
      if (!tiles_ || !tiles_->shrink_below(tile)) throw;
    }
  }
}

/// A failure leaves the input as it was, for another try or for the caller.
void Route::run_tiled_in_place(Group& group, MutableView input, MutableView output, Reach reach,
                               bool verify) {
  const Image original(input);
  try {
    run_tiled(group, original, output, reach, verify);
  } catch (const Error&) {
    copy_pixels(original, input);
    throw;
  }
}

void Route::run_tiled(Group& group, ImageView input, MutableView output, Reach reach, bool verify) {
  if (reach.wraps && group.whole->reports().size() > 1) return run_step_by_step(group, input, output, verify);
  tiles_->run(*group.whole, input, output, reach, verify);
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
    previous = std::move(result);
  }
}

}  // namespace glconv::pipeline
