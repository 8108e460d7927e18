#pragma once

#include "ops/conv/spec.hpp"
#include "ops/table.hpp"

namespace glconv::conv {

class Convolution final : public ops::Operation {
 public:
  /// With `weights_change`, only variants that take the weights as data are used.
  Convolution(Kernel kernel, const ConvOptions& options, bool weights_change = false);

  Size size(std::span<const Size> inputs) const override { return geometry_.output_size(inputs.front()); }
  Format format(std::span<const Format> inputs) const override;
  ops::Interval range(std::span<const ops::Interval> inputs, std::span<const Format> formats) const override;
  std::optional<LinearStep> linear() const override;
  std::optional<Reach> reach() const override;
  bool spreads_first_channel() const override { return options_.color == ColorMode::first; }

  ops::Fusing fusing(Format input, PixelType output, bool in_shaders) const override;
  std::vector<fused::Term> lower(fused::Builder& builder, std::span<const fused::Pixel> inputs,
                                 PixelType output) const override;
  ops::OperationPtr loading_through(const Tone& tone) const override;
  ops::OperationPtr storing_through(const Tone& tone) const override;
  std::string bank_key() const override;
  ops::OperationPtr bank_of(std::span<const ops::OperationPtr> members) const override;

  std::unique_ptr<tuner::Problem> problem(const ops::Call& call) const override;
  std::vector<tuner::Expectation> expect(std::span<const Image> inputs, const ops::Call& call) const override;
  std::vector<reference::Answer> answers_at(int output, glm::ivec3 pixel, std::span<const Image> inputs,
                                            const ops::Call& call) const override;

 private:
  Kernel kernel_;
  ConvOptions options_;
  bool weights_change_;
  Geometry geometry_;
  FusedTones fused_;
};

/// For a kernel of one plane or of several.
ops::OperationPtr operation_for(Kernel kernel, ConvOptions options, bool weights_change = false);

/// These two take a kernel that is already normalized, if it is to be.
ops::Interval range_of(const Kernel& kernel, const ConvOptions& options, ops::Interval input, Format format);
Reach reach_of(const Geometry& geometry, Size kernel, Border border);

ops::Definitions definitions();

}  // namespace glconv::conv
