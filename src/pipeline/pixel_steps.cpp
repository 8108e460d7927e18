#include "pipeline/pixel_steps.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "glconv/pixel.hpp"
#include "ops/pixel/problem.hpp"
#include "pipeline/lattice.hpp"
#include "pipeline/tone_step.hpp"

namespace glconv {
namespace pipeline {
namespace {

class MaskedStep final : public Step {
 public:
  /// The mask, and then the source unless there is a value.
  MaskedStep(std::vector<SideImage> images, std::vector<double> value)
      : images_(std::move(images)), value_(std::move(value)) {
    pixel::check_mask(images_.front().format());
    pixel::check_size("the mask", images_.front().size(), images_.back().size());
  }

  Size output_size(Size input) const override {
    pixel::check_size("the mask", images_.front().size(), input);
    return input;
  }

  Range range(Range input, Format /*format*/) const override {
    const Range whole = range_of(images_.back().format().type);
    for (const double value : value_.empty() ? std::vector{whole.low, whole.high} : value_) {
      if (std::isnan(value)) return {-INFINITY, INFINITY};
      input = {std::min(input.low, value), std::max(input.high, value)};
    }
    return input;
  }

  std::optional<Reach> reach() const override { return std::nullopt; }
  bool runs_in_groups() const override { return false; }
  std::span<const SideImage> side_images() const override { return images_; }

  StepPtr on_lattice(const Lattice& lattice) const override {
    output_size(lattice.picture);
    std::vector<SideImage> images = images_;
    for (SideImage& image : images) image = sampled(image, lattice);
    return std::make_shared<MaskedStep>(std::move(images), value_);
  }

  std::unique_ptr<tuner::Problem> problem(Format input, PixelType output, Size size) const override {
    return std::make_unique<pixel::Problem>(spec(input, output), size);
  }

  std::optional<tuner::Expectation> expect(std::span<const Image> inputs, PixelType output) const override {
    return std::move(pixel::expect(spec(inputs[0].format(), output), inputs[0].size(), inputs).front());
  }

 private:
  pixel::Spec spec(Format input, PixelType output) const {
    pixel::Spec spec{pixel::Operation::masked_fill, {input}, {input.with(output)}, {}, value_};
    for (const SideImage& image : images_) spec.inputs.push_back(image.format());
    if (!value_.empty()) {
      pixel::check_value(value_, input);
      return spec;
    }
    if (spec.inputs.back().channels != input.channels) {
      fail<InvalidArgument>("cannot copy from {} into {}", to_string(spec.inputs.back()), to_string(input));
    }
    spec.operation = pixel::Operation::masked_copy;
    return spec;
  }

  std::vector<SideImage> images_;
  std::vector<double> value_;
};

}  // namespace

const StepPtr& plain_copy_step() {
  static const StepPtr step = std::make_shared<ToneStep>(Tone(), std::nullopt);
  return step;
}

}  // namespace pipeline

namespace steps {
namespace {

Step curve_step(Curve curve, std::optional<double> white) {
  const Tone tone{.curve = curve, .white = white.value_or(1)};
  return Step(std::make_shared<pipeline::ToneStep>(tone, std::nullopt, !white));
}

}  // namespace

Step convert(PixelType type, double scale, double offset) {
  return Step(std::make_shared<pipeline::ToneStep>(Tone{scale, offset}, type));
}

Step fill(std::vector<double> value, SideImage mask) {
  if (value.empty()) fail<InvalidArgument>("there is no value to fill in");
  return Step(std::make_shared<pipeline::MaskedStep>(std::vector{std::move(mask)}, std::move(value)));
}

Step copy(SideImage source, SideImage mask) {
  return Step(std::make_shared<pipeline::MaskedStep>(std::vector{std::move(mask), std::move(source)},
                                                     std::vector<double>()));
}

Step decode_srgb(std::optional<double> white) { return curve_step(Curve::decode_srgb, white); }
Step encode_srgb(std::optional<double> white) { return curve_step(Curve::encode_srgb, white); }

}  // namespace steps
}  // namespace glconv
