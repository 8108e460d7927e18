#include <cmath>

#include "core/fail.hpp"
#include "ops/user/problem.hpp"
#include "pipeline/lattice.hpp"
#include "pipeline/step.hpp"
#include "tune/device_state.hpp"

namespace glconv {
namespace pipeline {
namespace {

class ShaderStep final : public Step {
 public:
  ShaderStep(const UserShader& shader, ShaderOptions options)
      : shader_(shader.state()), options_(std::move(options)) {
    if (options_.second) check_channels(options_.second->format());
  }

  void check_on(detail::DeviceState& device) const override {
    constexpr Format any{PixelType::f32, 4};
    user::Spec trial = spec(any, any.type);
    if (trial.second) trial.second = any;
    try {
      user::check_compiles(device.context_for_shaders(), trial);
    } catch (const Unsupported&) {
      throw;
    } catch (const Error&) {
      const int line =
          std::max(shader_->line_of_function("second"), shader_->line_of_function("second_size"));
      if (line == 0 || options_.second) throw;
      fail<InvalidArgument>("{}:{}: it reads a second image, but none was given", shader_->name(), line);
    }
  }

  void prepare(tuner::Solver&) const override {
    const std::shared_ptr<const user::Parameters> parameters = shader_->parameters();
    for (const ShaderParameter& parameter : *parameters) {
      if (!parameter.value.empty()) continue;
      fail<InvalidArgument>("{}: the parameter {} has no default, and was not set", shader_->name(),
                            parameter.name);
    }
  }

  Range range(Range, Format) const override { return {-INFINITY, INFINITY}; }
  std::optional<Reach> reach() const override { return std::nullopt; }
  bool runs_in_groups() const override { return false; }
  bool has_reference() const override { return false; }
  std::span<const SideImage> side_images() const override {
    return options_.second ? std::span(&*options_.second, 1) : std::span<const SideImage>();
  }

  /// A second image of another size, such as a table of colours, is not a map of the picture.
  StepPtr on_lattice(const Lattice& lattice) const override {
    if (!options_.second || options_.second->size() != lattice.picture) return nullptr;
    auto step = std::make_shared<ShaderStep>(*this);
    step->options_.second = sampled(*options_.second, lattice);
    return step;
  }

  std::unique_ptr<tuner::Problem> problem(Format input, PixelType output, Size size) const override {
    check_channels(input);
    return user::make_problem(spec(input, output), size, options_.second ? options_.second->size() : Size());
  }
  std::optional<tuner::Expectation> expect(std::span<const Image>, PixelType) const override {
    return std::nullopt;
  }

 private:
  void check_channels(Format format) const {
    if (format.channels > 4)
      fail("{}: a shader takes up to 4 channels, not {}", shader_->name(), format.channels);
  }

  user::Spec spec(Format input, PixelType output) const {
    return {shader_, input, output, options_.second ? std::optional(options_.second->format()) : std::nullopt,
            options_.border};
  }

  std::shared_ptr<const user::ShaderState> shader_;
  ShaderOptions options_;
};

}  // namespace
}  // namespace pipeline

Step steps::shader(const UserShader& shader, ShaderOptions options) {
  return Step(std::make_shared<pipeline::ShaderStep>(shader, std::move(options)));
}

}  // namespace glconv
