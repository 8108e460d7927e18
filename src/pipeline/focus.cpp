#include "glconv/focus.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "core/fail.hpp"
#include "ops/blur/problem.hpp"
#include "pipeline/convolution_step.hpp"
#include "pipeline/lattice.hpp"

namespace glconv {

class blur::GazeState {
 public:
  Gaze get() const {
    const std::lock_guard lock(mutex_);
    return gaze_;
  }

  void change(FunctionRef<void(Gaze&)> edit) {
    const std::lock_guard lock(mutex_);
    Gaze gaze = gaze_;
    edit(gaze);
    // Within this, squared distances cannot overflow.
    constexpr float farthest = 1e9;
    if (!(std::abs(gaze.x) <= farthest && std::abs(gaze.y) <= farthest)) {
      fail<InvalidArgument>("the gaze cannot be at {},{}", gaze.x, gaze.y);
    }
    for (const float width : {gaze.radius, gaze.slope, gaze.max_sigma}) {
      if (width >= 0 && std::isfinite(width)) continue;
      fail<InvalidArgument>("a gaze's radius, slope and largest sigma are finite and not negative, not {}",
                            width);
    }
    gaze_ = gaze;
  }

 private:
  mutable std::mutex mutex_;
  Gaze gaze_;
};

LiveGaze::LiveGaze(Gaze gaze) : state_(std::make_shared<blur::GazeState>()) { set(gaze); }

void LiveGaze::set(Gaze gaze) {
  state_->change([&](Gaze& held) { held = gaze; });
}

void LiveGaze::look_at(double x, double y) {
  state_->change([&](Gaze& held) {
    held.x = static_cast<float>(x);
    held.y = static_cast<float>(y);
  });
}

Gaze LiveGaze::get() const { return state_->get(); }

namespace pipeline {
namespace {

Image sigmas_on(const Lattice& lattice, Gaze gaze) {
  Image sigmas = Image::uninitialized(lattice.size, {PixelType::f32});
  for (int y = 0; y < sigmas.height(); ++y) {
    for (int x = 0; x < sigmas.width(); ++x) {
      const double distance = std::hypot(lattice.x + x * lattice.cell.width - gaze.x,
                                         lattice.y + y * lattice.cell.height - gaze.y);
      sigmas.set(x, y, 0,
                 std::min<double>(gaze.slope * std::max(distance - gaze.radius, 0.0), gaze.max_sigma));
    }
  }
  return sigmas;
}

class BlurStep final : public Step {
 public:
  BlurStep(LiveGaze gaze, std::vector<SideImage> map, double map_scale)
      : gaze_(std::move(gaze)), map_(std::move(map)), map_scale_(map_scale) {}

  Size output_size(Size input) const override {
    if (!map_.empty() && map_[0].size() != input) {
      fail("the blur map is {}, but the image is {}", to_string(map_[0].size()), to_string(input));
    }
    return input;
  }
  /// Colour is 0 where alpha is.
  Range range(Range input, Format format) const override {
    return format.alpha ? Range{std::min(input.low, 0.0), std::max(input.high, 0.0)} : input;
  }
  std::optional<Reach> reach() const override { return std::nullopt; }
  std::span<const SideImage> side_images() const override { return map_; }

  // The blur is round on the lattice, so on an oblong cell it can only have the right area.
  StepPtr on_lattice(const Lattice& lattice) const override {
    const double cell = std::sqrt(lattice.cell.area());
    if (!map_.empty()) {
      output_size(lattice.picture);
      return std::make_shared<BlurStep>(gaze_, std::vector{sampled(map_[0], lattice)}, map_scale_ / cell);
    }
    Gaze gaze = gaze_.get();
    if (lattice.cell.width != lattice.cell.height)
      return std::make_shared<BlurStep>(gaze, std::vector<SideImage>{sigmas_on(lattice, gaze)}, 1 / cell);
    gaze = {static_cast<float>((gaze.x - lattice.x) / cell), static_cast<float>((gaze.y - lattice.y) / cell),
            static_cast<float>(gaze.radius / cell), gaze.slope, static_cast<float>(gaze.max_sigma / cell)};
    return std::make_shared<BlurStep>(gaze, map_, map_scale_);
  }

  void prepare(tuner::Solver& solver) const override { static_cast<blur::Solver&>(solver).set(widths()); }
  std::unique_ptr<tuner::Problem> problem(Format input, PixelType output, Size size) const override {
    return blur::make_problem({input, output, map_.empty() ? std::nullopt : std::optional(map_[0].format())},
                              size);
  }
  std::optional<tuner::Expectation> expect(std::span<const Image> inputs, PixelType output) const override {
    constexpr int most_pixels = 1 << 18;
    return blur::expect(inputs, widths(), output, most_pixels);
  }

 private:
  blur::Widths widths() const { return {gaze_.get(), map_scale_}; }

  LiveGaze gaze_;
  /// One, or none.
  std::vector<SideImage> map_;
  double map_scale_;
};

}  // namespace
}  // namespace pipeline

Step steps::unsharp_mask(double sigma, double amount, const ConvOptions& options) {
  return Step(std::make_shared<pipeline::ConvolutionStep>(kernels::unsharp_mask(sigma, amount), options));
}

Step steps::gaze_blur(const LiveGaze& gaze) {
  return Step(std::make_shared<pipeline::BlurStep>(gaze, std::vector<SideImage>(), 1));
}

Step steps::map_blur(SideImage map, double scale) {
  if (map.format().channels != 1) {
    fail<InvalidArgument>("a blur map has one channel, not {}", map.format().channels);
  }
  if (!(std::abs(scale) <= highest_value(PixelType::f32)))
    fail<InvalidArgument>("a blur map's scale cannot be {}", scale);
  return Step(std::make_shared<pipeline::BlurStep>(Gaze(), std::vector{std::move(map)}, scale));
}

}  // namespace glconv
