#pragma once

#include <memory>
#include <optional>
#include <span>

#include "glconv/step.hpp"
#include "tune/problem.hpp"

namespace glconv::pipeline {

struct Range {
  double low = 0;
  double high = 0;
};

/// Infinite for floats.
Range range_of(PixelType type);

using StepPtr = std::shared_ptr<const Step>;

/// One step of a pipeline, as the user described it. It keeps the number of channels. Pipelines share steps.
class Step {
 public:
  virtual ~Step() = default;

  /// The step as it works on values in the units of this format, or null if it is the same for all. That is
  /// the pipeline's input format, with the type of the last conversion before the step.
  virtual StepPtr for_format(Format /*format*/) const { return nullptr; }

  /// Throws if the step cannot take an image of this size.
  virtual Size output_size(Size input) const { return input; }
  /// The type that the step converts to, if it does.
  virtual std::optional<PixelType> result_type() const { return std::nullopt; }
  /// What the output's values can be. The bounds may be infinite.
  virtual Range range(Range input, Format format) const = 0;

  /// Nothing if the step cannot be run on tiles of the image.
  virtual std::optional<Reach> reach() const = 0;
  /// Whether an image of many channels may go through it a few channels at a time.
  virtual bool runs_in_groups() const { return true; }
  /// Whether every channel of the output comes from the input's first.
  virtual bool spreads_first_channel() const { return false; }
  /// Its solver's inputs after the first.
  virtual std::span<const SideImage> side_images() const { return {}; }

  /// Nothing unless it is a convolution, or a scaling that does not round.
  virtual std::optional<LinearStep> linear() const { return std::nullopt; }
  /// The step as it works on a lattice of the picture that it was made for, or null if it is the same.
  virtual StepPtr on_lattice(const Lattice& /*lattice*/) const { return nullptr; }

  /// One step that does this and then `next`, or null.
  virtual StepPtr fused_with(const Step& /*next*/) const { return nullptr; }

  virtual std::unique_ptr<tuner::Problem> problem(Format input, PixelType output, Size size) const = 0;
  /// Throws if the step is known not to work on the device. Called before it joins a pipeline.
  virtual void check_on(detail::DeviceState& /*device*/) const {}
  /// Hands a solver of its problem the values that may change from call to call.
  virtual void prepare(tuner::Solver& /*solver*/) const {}

  virtual bool has_reference() const { return true; }
  /// The reference's result for the input and the side images. Nothing if the step has no reference.
  virtual std::optional<tuner::Expectation> expect(std::span<const Image> inputs, PixelType output) const = 0;
  /// The same for one pixel, by channel. Every step that has a reach gives it.
  virtual std::vector<reference::Answer> answers_at(glm::ivec2 /*pixel*/, ImageView /*input*/,
                                                    PixelType /*output*/) const {
    return {};
  }
};

/// The reach of steps that run one after another.
std::optional<Reach> total_reach(std::span<const StepPtr> steps);

}  // namespace glconv::pipeline
