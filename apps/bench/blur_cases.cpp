#include <fmt/core.h>

#include "bench/pipeline_workload.hpp"
#include "cli/registered.hpp"
#include "glconv/variable_blur.hpp"

namespace glconv::bench {
namespace {

/// A gaze-contingent display: sharp within 60 pixels of the centre, with a sigma of 21 in the corners.
Case gaze_case(std::string_view name, Format format) {
  constexpr Size size{1920, 1080};
  return {.name = fmt::format("gaze/{}/{}", to_string(size), name),
          .problem = cli::to_json(size, format).append({{"operation", "gaze"}}),
          .prepare = [=](const Device& device, const PlanOptions& plan) {
            Pipeline pipeline(device, plan);
            pipeline.then(steps::gaze_blur(Gaze{.x = 960, .y = 540, .radius = 60}));
            return pipeline_workload(device, pipeline, noise_image(size, format));
          }};
}

std::vector<Case> blur_cases() {
  return {gaze_case("u8", {PixelType::u8}), gaze_case("u8x3", {PixelType::u8, 3}),
          gaze_case("u8x4", {PixelType::u8, 4})};
}

const cli::Registered<Suite> suite({.place = 25, .cases = blur_cases});

}  // namespace
}  // namespace glconv::bench
