#include "pipeline/convolution_step.hpp"

#include <algorithm>
#include <cmath>

#include "core/color_mode.hpp"
#include "ops/conv/expect.hpp"
#include "ops/conv/problem.hpp"
#include "pipeline/tone_step.hpp"

namespace glconv::pipeline {

ConvolutionStep::ConvolutionStep(Kernel kernel, const ConvOptions& options, bool weights_change)
    : kernel_(std::move(kernel)),
      options_(options),
      weights_change_(weights_change),
      geometry_(conv::make_geometry(kernel_.size(), options)) {
  if (options_.normalize) kernel_ = kernel_.normalized();
  options_.normalize = false;
}

Range ConvolutionStep::range(Range input, Format format) const {
  if (options_.border.mode == BorderMode::constant) {
    const double outside = options_.border.value;
    input = {std::min(outside, input.low), std::max(outside, input.high)};
  }
  if (!std::isfinite(input.high - input.low)) return {-INFINITY, INFINITY};
  const double positive = (kernel_.abs_sum() + kernel_.sum()) / 2;
  const double negative = kernel_.sum() - positive;
  const Range sums{positive * input.low + negative * input.high,
                   positive * input.high + negative * input.low};
  const ColorMode color = resolve_color_mode(options_.color, format, kernel_);
  // A quotient of sums is an average only if no weight is negative.
  if (color == ColorMode::weighted && -negative > 1e-9 * positive) return {-INFINITY, INFINITY};
  const Range unscaled = color == ColorMode::weighted ? input : sums;
  const auto [low, high] = std::minmax({unscaled.low * options_.scale, unscaled.high * options_.scale});
  const Range colors{low + options_.offset, high + options_.offset};
  if (!format.alpha || color == ColorMode::each) return colors;
  const Range alpha = color == ColorMode::weighted ? sums : input;
  return {std::min(colors.low, alpha.low), std::max(colors.high, alpha.high)};
}

std::optional<Reach> ConvolutionStep::reach() const {
  const glm::ivec2 origin = geometry_.origin;
  return Reach{origin.x, kernel_.width() - 1 - origin.x, origin.y, kernel_.height() - 1 - origin.y,
               options_.border.mode == BorderMode::wrap};
}

std::optional<LinearStep> ConvolutionStep::linear() const {
  const Kernel taps = options_.correlate ? kernel_ : kernel_.flipped();
  const auto copied = [](std::span<const double> values) {
    return std::vector(values.begin(), values.end());
  };
  std::vector<double> scaled = taps.is_pair() ? copied(taps.column_factor()) : taps.weights();
  for (double& weight : scaled) weight *= options_.scale;
  const ColorMode color = options_.color;
  return LinearStep{
      taps.is_pair() ? Kernel::separable(scaled, copied(taps.row_factor())) : Kernel(taps.size(), scaled),
      geometry_.origin.x,
      geometry_.origin.y,
      {geometry_.growth.x, geometry_.growth.y},
      options_.border,
      options_.offset,
      color == ColorMode::weighted || color == ColorMode::luma || color == ColorMode::first};
}

StepPtr ConvolutionStep::fused_with(const Step& next) const {
  const auto* step = dynamic_cast<const ToneStep*>(&next);
  if (step == nullptr || !step->can_fuse() || result_type_) return nullptr;
  const Tone& tone = step->tone();
  const bool encodes = tone.curve == Curve::encode_srgb && fused_.store.is_identity();
  if (tone.curve != Curve::none && !encodes) return nullptr;
  auto both = std::make_shared<ConvolutionStep>(*this);
  both->fused_.store = encodes ? tone : Tone{tone.scale, tone.offset, fused_.store.curve, fused_.store.white};
  both->result_type_ = step->result_type();
  return both;
}

StepPtr ConvolutionStep::loading_through(const Tone& tone) const {
  const bool decodes = tone.curve == Curve::decode_srgb && fused_.load.is_identity();
  if (fused_.load.scales() || (tone.curve != Curve::none && !decodes)) return nullptr;
  auto both = std::make_shared<ConvolutionStep>(*this);
  both->fused_.load = decodes ? tone : Tone{tone.scale, tone.offset, fused_.load.curve, fused_.load.white};
  return both;
}

std::unique_ptr<tuner::Problem> ConvolutionStep::problem(Format input, PixelType output, Size size) const {
  return std::make_unique<conv::Problem>(kernel_, options_, input, output, size, weights_change_, fused_);
}

std::optional<tuner::Expectation> ConvolutionStep::expect(std::span<const Image> inputs,
                                                          PixelType output) const {
  return conv::expect(inputs.front(), kernel_, options_, output, 6e7, fused_);
}

std::vector<reference::Answer> ConvolutionStep::answers_at(glm::ivec2 pixel, ImageView input,
                                                           PixelType output) const {
  return conv::answers_at(pixel, input, kernel_, options_, output, fused_);
}

}  // namespace glconv::pipeline
