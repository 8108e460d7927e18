#pragma once

#include "core/tone.hpp"
#include "pipeline/step.hpp"

namespace glconv::pipeline {

/// A conversion, or an sRGB curve.
class ToneStep final : public Step {
 public:
  /// With `white_by_type`, the tone's white is set by for_format().
  ToneStep(const Tone& tone, std::optional<PixelType> type, bool white_by_type = false);

  StepPtr for_format(Format format) const override;
  std::optional<PixelType> result_type() const override { return type_; }
  Range range(Range input, Format format) const override;
  std::optional<Reach> reach() const override { return Reach(); }
  std::optional<LinearStep> linear() const override;
  StepPtr fused_with(const Step& next) const override;
  std::unique_ptr<tuner::Problem> problem(Format input, PixelType output, Size size) const override;
  std::optional<tuner::Expectation> expect(std::span<const Image> inputs, PixelType output) const override;
  std::vector<reference::Answer> answers_at(glm::ivec2 pixel, ImageView input,
                                            PixelType output) const override;

  const Tone& tone() const { return tone_; }
  /// Whether float32 is all that it needs, as fusing requires.
  bool can_fuse() const;

 private:
  Tone tone_;
  std::optional<PixelType> type_;
  bool white_by_type_;
  Format format_;
};

}  // namespace glconv::pipeline
