#include "ops/stereo/operation.hpp"

#include <algorithm>

#include "ops/stereo/problem.hpp"
#include "reference/stereo.hpp"

namespace glconv::stereo {
namespace {

class Matching final : public ops::Operation {
 public:
  explicit Matching(const StereoOptions& options) : options_(options) {}

  std::optional<Reach> reach() const override {
    if (options_.method != StereoMethod::sad) return std::nullopt;
    const int radius = options_.window_radius();
    return Reach{radius + std::max(options_.max_disparity, 0), radius + std::max(-options_.min_disparity, 0),
                 radius, radius};
  }
  bool runs_in_groups() const override { return false; }

  std::unique_ptr<tuner::Problem> problem(const ops::Call& call) const override {
    return std::make_unique<Problem>(options_, call.inputs[0].size(), call.inputs[0].format.channels);
  }

  std::vector<tuner::Expectation> expect(std::span<const Image> inputs, const ops::Call&) const override {
    constexpr double most_differences = 5e8;
    return {stereo::expect(inputs[0], inputs[1], options_, most_differences)};
  }
  std::vector<reference::Answer> answers_at(int, glm::ivec3 pixel, std::span<const Image> inputs,
                                            const ops::Call&) const override {
    return {
        {static_cast<double>(reference::sad_disparity(inputs[0], inputs[1], options_, pixel.x, pixel.y))}};
  }
  bool answers_for_pixels() const override { return options_.method == StereoMethod::sad; }

 private:
  StereoOptions options_;
};

}  // namespace

ops::OperationPtr matching(const StereoOptions& options) { return std::make_shared<Matching>(options); }

}  // namespace glconv::stereo
