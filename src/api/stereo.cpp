#include "glconv/stereo.hpp"

#include "api/default_device.hpp"
#include "api/device_image.hpp"
#include "core/fail.hpp"
#include "core/stereo_options.hpp"
#include "graph/executor.hpp"
#include "ops/stereo/operation.hpp"
#include "ops/stereo/problem.hpp"

namespace glconv {

struct StereoMatcher::State {
  StereoOptions options;
  graph::Executor executor;

  void match(const Surface& left, const Surface& right, const Surface& disparities) {
    const Size size = left.size();
    stereo::check_pair(size, left.format(), right.size(), right.format());
    if (disparities.size() != size || disparities.format() != stereo::disparity_format) {
      fail<InvalidArgument>("the disparities need {} of {}, not {} of {}", to_string(size),
                            to_string(stereo::disparity_format), to_string(disparities.size()),
                            to_string(disparities.format()));
    }
    executor.run([&] { return stereo::matching(options); }, {}, std::array{left, right}, {&disparities, 1});
  }
};

StereoMatcher::StereoMatcher(Device device, const StereoOptions& options, PlanOptions plan)
    : state_(new State{options, {std::move(device), std::move(plan)}}) {
  options.check();
}

StereoMatcher::StereoMatcher(StereoMatcher&& other) noexcept = default;
StereoMatcher& StereoMatcher::operator=(StereoMatcher&& other) noexcept = default;
StereoMatcher::~StereoMatcher() = default;

StereoMatcher& StereoMatcher::verify(bool on) {
  state_->executor.verify(on);
  return *this;
}

Image StereoMatcher::operator()(ImageView left, ImageView right) {
  Image disparities = Image::uninitialized(left.size(), stereo::disparity_format);
  (*this)(left, right, disparities);
  return disparities;
}

void StereoMatcher::operator()(ImageView left, ImageView right, MutableView disparities) {
  state_->match(left, right, disparities);
}

DeviceImage StereoMatcher::operator()(const DeviceImage& left, const DeviceImage& right) {
  DeviceImage disparities = state_->executor.device().create(left.size(), stereo::disparity_format);
  (*this)(left, right, disparities);
  return disparities;
}

void StereoMatcher::operator()(const DeviceImage& left, const DeviceImage& right,
                               const DeviceImage& disparities) {
  const Device& device = state_->executor.device();
  state_->match(detail::surface_on(device, left), detail::surface_on(device, right),
                detail::surface_on(device, disparities));
}

const StepReport& StereoMatcher::last_run() const { return state_->executor.first_report(); }

Image match_stereo(ImageView left, ImageView right, const StereoOptions& options) {
  using Kept = std::pair<std::string, StereoMatcher>;
  static auto* const pool = new IdlePool<Kept>;
  options.check();
  const std::string key = stereo::describe(options, 0);
  Image disparities;
  // Semi-global matching keeps a cost for each disparity.
  pool->lend(
      bytes_in(left) * (options.method == StereoMethod::sgm ? options.disparities() : 1),
      [&](const Kept& kept) { return kept.first == key; },
      [&] { return Kept(key, StereoMatcher(default_device(), options)); },
      [&](Kept& kept) { disparities = kept.second(left, right); });
  return disparities;
}

TuneReport tune_stereo(const Device& device, Size size, Format format, const StereoOptions& options,
                       const PlanOptions& plan) {
  options.check();
  stereo::check_image(size, format);
  return tuner::tune(device.state(), stereo::Problem(options, size, format.channels), plan);
}

}  // namespace glconv
