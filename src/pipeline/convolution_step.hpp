#pragma once

#include "ops/conv/spec.hpp"
#include "pipeline/step.hpp"

namespace glconv::pipeline {

class ConvolutionStep final : public Step {
 public:
  /// With `weights_change`, only variants that take the weights as data are used.
  ConvolutionStep(Kernel kernel, const ConvOptions& options, bool weights_change = false);

  Size output_size(Size input) const override { return geometry_.output_size(input); }
  Range range(Range input, Format format) const override;
  std::optional<Reach> reach() const override;
  bool spreads_first_channel() const override { return options_.color == ColorMode::first; }
  std::optional<PixelType> result_type() const override { return result_type_; }
  std::optional<LinearStep> linear() const override;
  StepPtr fused_with(const Step& next) const override;
  /// The same step after this tone, or null if its loads cannot take that on.
  StepPtr loading_through(const Tone& tone) const;
  std::unique_ptr<tuner::Problem> problem(Format input, PixelType output, Size size) const override;
  std::optional<tuner::Expectation> expect(std::span<const Image> inputs, PixelType output) const override;
  std::vector<reference::Answer> answers_at(glm::ivec2 pixel, ImageView input,
                                            PixelType output) const override;

 private:
  Kernel kernel_;
  ConvOptions options_;
  bool weights_change_;
  conv::Geometry geometry_;
  FusedTones fused_;
  std::optional<PixelType> result_type_;
};

}  // namespace glconv::pipeline
