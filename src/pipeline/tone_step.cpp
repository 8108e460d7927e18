#include "pipeline/tone_step.hpp"

#include <algorithm>
#include <cmath>

#include "core/values.hpp"
#include "ops/pixel/problem.hpp"
#include "pipeline/convolution_step.hpp"
#include "reference/pixel.hpp"

namespace glconv::pipeline {
namespace {

pixel::Spec spec_of(const Tone& tone, Format input, PixelType output) {
  return {pixel::Operation::convert, {input}, {input.with(output)}, tone};
}

}  // namespace

ToneStep::ToneStep(const Tone& tone, std::optional<PixelType> type, bool white_by_type)
    : tone_(tone), type_(type), white_by_type_(white_by_type) {
  pixel::check_tone(tone);
}

StepPtr ToneStep::for_format(Format format) const {
  auto step = std::make_shared<ToneStep>(*this);
  step->format_ = format;
  if (white_by_type_) step->tone_.white = is_integer(format.type) ? highest_value(format.type) : 1;
  return step;
}

Range ToneStep::range(Range input, Format format) const {
  Range range{INFINITY, -INFINITY};
  for (const double end : {input.low, input.high}) {
    for (const bool is_alpha : {false, format.alpha}) {
      const double value = reference::toned(tone_, end, is_alpha);
      range = std::isnan(value) ? Range{-INFINITY, INFINITY}
                                : Range{std::min(range.low, value), std::max(range.high, value)};
    }
  }
  if (!type_ || !is_integer(*type_)) return range;
  const auto stored = [&](double value) {
    return std::clamp(std::rint(value), lowest_value(*type_), highest_value(*type_));
  };
  return {stored(range.low), stored(range.high)};
}

std::optional<LinearStep> ToneStep::linear() const {
  if (tone_.curve != Curve::none || (type_ && is_integer(*type_))) return std::nullopt;
  return LinearStep{.taps = Kernel::separable({tone_.scale}, {1}), .offset = tone_.offset};
}

bool ToneStep::can_fuse() const {
  const auto is_tame = [](double value) { return std::abs(value) < 1e10; };
  return arithmetic_type(format_.type) == PixelType::f32 &&
         arithmetic_type(type_.value_or(PixelType::f32)) == PixelType::f32 && is_tame(tone_.scale) &&
         is_tame(1 / tone_.scale) && is_tame(tone_.offset);
}

StepPtr ToneStep::fused_with(const Step& next) const {
  const auto* convolution = dynamic_cast<const ConvolutionStep*>(&next);
  // Rounding to a narrower type is part of a conversion's result. Weighting by an alpha that was moved
  // through zero would magnify the rounding of the offset.
  const bool rounds = type_.value_or(PixelType::f32) != PixelType::f32;
  const bool moves_alpha = format_.alpha && (tone_.offset != 0 || tone_.scale < 0);
  if (convolution == nullptr || !can_fuse() || rounds || moves_alpha) return nullptr;
  return convolution->loading_through(tone_);
}

std::unique_ptr<tuner::Problem> ToneStep::problem(Format input, PixelType output, Size size) const {
  return std::make_unique<pixel::Problem>(spec_of(tone_, input, output), size);
}

std::optional<tuner::Expectation> ToneStep::expect(std::span<const Image> inputs, PixelType output) const {
  const Image& input = inputs.front();
  return std::move(pixel::expect(spec_of(tone_, input.format(), output), input.size(), inputs).front());
}

std::vector<reference::Answer> ToneStep::answers_at(glm::ivec2 pixel, ImageView input,
                                                    PixelType output) const {
  std::vector<reference::Answer> answers(input.channels());
  for (int channel = 0; channel < input.channels(); ++channel)
    answers[channel] = reference::converted(input, pixel.x, pixel.y, channel, tone_, output);
  return answers;
}

}  // namespace glconv::pipeline
