#include "pipeline/recipe.hpp"

#include <cmath>

#include "core/accuracy.hpp"
#include "core/fail.hpp"
#include "glconv/pixel.hpp"
#include "pipeline/pixel_steps.hpp"

namespace glconv::pipeline {

Range range_of(PixelType type) {
  return is_integer(type) ? Range{lowest_value(type), highest_value(type)} : Range{-INFINITY, INFINITY};
}

std::optional<Reach> total_reach(std::span<const StepPtr> steps) {
  Reach total;
  for (const StepPtr& step : steps) {
    const auto reach = step->reach();
    if (!reach) return std::nullopt;
    total = {total.left + reach->left, total.right + reach->right, total.above + reach->above,
             total.below + reach->below, total.wraps || reach->wraps};
  }
  return total;
}

void Recipe::append(StepPtr step) { steps_.push_back(std::move(step)); }

void Recipe::append(LiveConvolution live) {
  append(live.step_if_changed());
  live_.emplace(steps_.size() - 1, std::move(live));
}

void Recipe::refresh() {
  for (auto& [place, live] : live_) {
    if (StepPtr step = live.step_if_changed()) {
      steps_[place] = std::move(step);
      ++revision_;
    }
  }
}

Size Recipe::output_size(Size input) const {
  if (input.empty()) fail("the image is empty");
  for (const StepPtr& step : steps_) input = step->output_size(input);
  return input;
}

PixelType Recipe::default_output_type(Format input) const {
  PixelType type = input.type;
  for (const StepPtr& step : steps_) type = step->result_type().value_or(type);
  return !is_integer(type) || fits(input, type) ? type : PixelType::f32;
}

std::vector<StepPtr> Recipe::steps_for(Format input) const {
  std::vector<StepPtr> all = steps_;
  if (linear_light) {
    all.insert(all.begin(), steps::decode_srgb(white).state());
    all.push_back(steps::encode_srgb(white).state());
  }
  for (StepPtr& step : all) {
    if (StepPtr fitted = step->for_format(input)) step = std::move(fitted);
    input.type = step->result_type().value_or(input.type);
  }
  return all;
}

bool Recipe::fits(Format input, PixelType type) const {
  Range range = range_of(input.type);
  for (const StepPtr& step : steps_for(input)) range = step->range(range, input);
  return range.low > lowest_value(type) - 0.5 && range.high < highest_value(type) + 0.5;
}

std::vector<Stage> Recipe::stages(Size size, Format input, PixelType output) const {
  std::vector<StepPtr> fused;
  const bool in_float32 = sum_type(intermediate_type.value_or(PixelType::f32), output) == PixelType::f32;
  for (const StepPtr& step : steps_for(input)) {
    StepPtr merged = step;
    // A step that grew by fusing may now take in the one before it, too.
    while (StepPtr both = fused.empty() || !in_float32 ? nullptr : fused.back()->fused_with(*merged)) {
      merged = std::move(both);
      fused.pop_back();
    }
    fused.push_back(std::move(merged));
  }
  if (fused.empty() || fused.back()->result_type().value_or(output) != output)
    fused.push_back(plain_copy_step());

  std::vector<Stage> stages;
  for (const StepPtr& step : fused) {
    const PixelType between =
        step->result_type().value_or(intermediate_type.value_or(sum_type(input.type, output)));
    stages.push_back({step, input, stages.size() + 1 == fused.size() ? output : between, size});
    input.type = between;
    size = step->output_size(size);
  }
  return stages;
}

}  // namespace glconv::pipeline
