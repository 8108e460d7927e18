#include "ops/conv/operation.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/color_mode.hpp"
#include "core/missing.hpp"
#include "ops/conv/bank/operation.hpp"
#include "ops/conv/expect.hpp"
#include "ops/conv/lowering.hpp"
#include "ops/conv/problem.hpp"
#include "ops/conv/volume/operation.hpp"

namespace glconv::conv {

ops::OperationPtr operation_for(Kernel kernel, ConvOptions options, bool weights_change) {
  if (options.missing == Missing::automatic) options.missing = Missing::spread;
  if (options.missing != Missing::spread)
    options.missing = resolve_missing(options.missing, options.normalize ? kernel.normalized() : kernel);
  if (kernel.depth() > 1) return volume::operation_for(std::move(kernel), options);
  return std::make_shared<Convolution>(std::move(kernel), options, weights_change);
}

Convolution::Convolution(Kernel kernel, const ConvOptions& options, bool weights_change)
    : kernel_(std::move(kernel)),
      options_(options),
      weights_change_(weights_change),
      geometry_(make_geometry(kernel_.size(), options)) {
  if (options_.normalize) kernel_ = kernel_.normalized();
  options_.normalize = false;
}

Format Convolution::format(std::span<const Format> inputs) const {
  if (options_.color == ColorMode::luma) resolve_color_mode(options_.color, inputs.front(), kernel_);
  return inputs.front();
}

ops::Interval Convolution::range(std::span<const ops::Interval> inputs,
                                 std::span<const Format> formats) const {
  return range_of(kernel_, options_, inputs.front(), formats.front());
}

ops::Interval range_of(const Kernel& kernel, const ConvOptions& options, ops::Interval input, Format format) {
  if (options.border.mode == BorderMode::constant) {
    input.include(ops::Interval::of(options.border.value));
  }
  if (input.may_be_nan || !std::isfinite(input.high - input.low)) return ops::Interval::anything();
  const double positive = (kernel.abs_sum() + kernel.sum()) / 2;
  const double negative = kernel.sum() - positive;
  const ops::Interval sums{positive * input.low + negative * input.high,
                           positive * input.high + negative * input.low};
  const ColorMode color = resolve_color_mode(options.color, format, kernel);
  // A quotient of sums is an average only if no weight is negative.
  if (color == ColorMode::weighted && -negative > 1e-9 * positive) return ops::Interval::anything();
  const ops::Interval unscaled = color == ColorMode::weighted ? input : sums;
  const auto [low, high] = std::minmax({unscaled.low * options.scale, unscaled.high * options.scale});
  const ops::Interval colors{low + options.offset, high + options.offset};
  if (!format.alpha || color == ColorMode::each) return colors;
  const ops::Interval alpha = color == ColorMode::weighted ? sums : input;
  return {std::min(colors.low, alpha.low), std::max(colors.high, alpha.high)};
}

Reach reach_of(const Geometry& geometry, Size kernel, Border border) {
  const glm::ivec2 origin = geometry.origin;
  return {origin.x, kernel.width - 1 - origin.x, origin.y, kernel.height - 1 - origin.y,
          border.mode == BorderMode::wrap};
}

std::optional<Reach> Convolution::reach() const {
  return reach_of(geometry_, kernel_.size(), options_.border);
}

std::optional<LinearStep> Convolution::linear() const {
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

ops::Fusing Convolution::fusing(Format input, PixelType output, bool in_shaders) const {
  const bool fuses = !weights_change_ && can_lower(kernel_, options_, input, output, in_shaders);
  return fuses ? ops::Fusing::filter : ops::Fusing::never;
}

std::vector<fused::Term> Convolution::lower(fused::Builder& builder, std::span<const fused::Pixel> inputs,
                                            PixelType output) const {
  return lowered(builder, make_spec(kernel_, options_, inputs.front().format, output),
                 inputs.front().channels);
}

ops::OperationPtr Convolution::storing_through(const Tone& tone) const {
  const bool encodes = tone.curve == Curve::encode_srgb && fused_.store.is_identity();
  if (fused_.store.scales() || (tone.curve != Curve::none && !encodes)) return nullptr;
  auto both = std::make_shared<Convolution>(*this);
  both->fused_.store = encodes ? tone : Tone{tone.scale, tone.offset, fused_.store.curve, fused_.store.white};
  return both;
}

ops::OperationPtr Convolution::loading_through(const Tone& tone) const {
  const bool decodes = tone.curve == Curve::decode_srgb && fused_.load.is_identity();
  if (fused_.load.scales() || (tone.curve != Curve::none && !decodes)) return nullptr;
  auto both = std::make_shared<Convolution>(*this);
  both->fused_.load = decodes ? tone : Tone{tone.scale, tone.offset, fused_.load.curve, fused_.load.white};
  return both;
}

std::string Convolution::bank_key() const {
  if (weights_change_ || options_.shape != Shape::same || options_.anchor || !fused_.load.is_identity() ||
      !fused_.store.is_identity() || options_.missing != Missing::spread)
    return {};
  return fmt::format("{} {} {} {} {}", to_string(options_.border), to_string(options_.color),
                     options_.correlate, options_.scale, options_.offset);
}

ops::OperationPtr Convolution::bank_of(std::span<const ops::OperationPtr> members) const {
  std::vector<Kernel> kernels;
  Reach widest = *reach();
  for (const ops::OperationPtr& member : members) {
    kernels.push_back(static_cast<const Convolution&>(*member).kernel_);
    widest = ops::wider_of(widest, *member->reach());
  }
  return bank_operation(std::move(kernels), options_, widest);
}

std::unique_ptr<tuner::Problem> Convolution::problem(const ops::Call& call) const {
  return std::make_unique<Problem>(kernel_, options_, call.inputs[0].format, call.outputs[0].format.type,
                                   call.inputs[0].size(), weights_change_, fused_);
}

std::vector<tuner::Expectation> Convolution::expect(std::span<const Image> inputs,
                                                    const ops::Call& call) const {
  return {conv::expect(inputs.front(), kernel_, options_, call.outputs[0].format.type, 6e7, fused_)};
}

std::vector<reference::Answer> Convolution::answers_at(int, glm::ivec3 pixel, std::span<const Image> inputs,
                                                       const ops::Call& call) const {
  return conv::answers_at(pixel, inputs.front(), kernel_, options_, call.outputs[0].format.type, fused_);
}

}  // namespace glconv::conv
