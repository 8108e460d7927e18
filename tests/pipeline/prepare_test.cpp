#include <doctest/doctest.h>

#include "core/random.hpp"
#include "support/devices.hpp"
#include "support/own_context.hpp"

using namespace glconv;

namespace {

constexpr Size size{40, 24};

void check_frames_set_nothing_up(const Device& device, Pipeline& pipeline, const Source& input,
                                 const Target& output, int frames) {
  const DeviceCounters before = device.counters();
  Random random(5);
  for (int frame = 0; frame < frames; ++frame) {
    for (const PipelineParameter& one : pipeline.parameters())
      pipeline.set(one.name,
                   std::isfinite(one.high) ? random.uniform(one.low, one.high) : random.uniform(0, 40));
    pipeline.run({&input, 1}, {&output, 1});
  }
  device.finish();
  CHECK(device.counters().programs_built == before.programs_built);
  CHECK(device.counters().validations == before.validations);
  CHECK(device.counters().allocations == before.allocations);
}

}  // namespace

TEST_SUITE_BEGIN("core");

TEST_CASE("after prepare, no frame of 1,000 on a caller's textures compiles, validates or allocates") {
  const test::OwnContext gl(test::Profile::core);
  const Device device = Device::adopt_current_context();
  const DeviceImage scene = device.wrap_texture(
      gl.texture(GL_TEXTURE_RECTANGLE, GL_R16F, size, GL_FLOAT, nullptr), Orientation::bottom_up);
  const DeviceImage shown = device.wrap_texture(gl.texture(GL_TEXTURE_2D, GL_RGBA8, size, GL_FLOAT, nullptr));
  scene.upload(noise_image(size, scene.format()));
  Pipeline pipeline = Pipeline::parse(
      "gx = parameter(0); gain = parameter(1, low=0, high=2); s = parameter(0.6, low=0.3, high=1.5)\n"
      "gain * gaze_blur(gaussian(in, sigma=s), gx, 10)",
      device);
  const std::string text = pipeline.text();
  pipeline.prepare(scene.size(), scene.format());
  CHECK(device.counters().programs_built > 0);
  CHECK(pipeline.text() == text);
  check_frames_set_nothing_up(device, pipeline, scene, shown, 1000);
}

TEST_CASE("prepare covers a device's own images and host images, under any kind of step") {
  const Device& device = test::gl_device();
  const Image image = noise_image(size, {PixelType::u8});
  for (const std::string formula :
       {"median(in, size=3) - mean(in)", "t = parameter(0, low=0, high=90); gabor(in, sigma=1, angle=t)",
        "r = parameter(1, low=1, high=2); maximum(in, radius=r)",
        "s = parameter(12, low=12, high=15); erode(in, size=floor(s))",
        "s = parameter(1, low=0.4, high=1); resize(resize(in, scale=s), like=in)"}) {
    CAPTURE(formula);
    Pipeline pipeline = Pipeline::parse(formula, device);
    pipeline.prepare(size, image.format());
    Image result(size, pipeline.output_format(image.format()));
    check_frames_set_nothing_up(device, pipeline, device.upload(image), device.upload(result), 50);
    check_frames_set_nothing_up(device, pipeline, image, result, 50);
  }
}

TEST_CASE("prepare leaves the input alone") {
  Image image({{1, 2}}, PixelType::f32);
  Pipeline twice = Pipeline::parse("2 * in", Device("cpu"));
  CHECK_THROWS_WITH(twice.prepare(image, image), doctest::Contains("another output"));
  test::check_values(twice.prepare(image.size(), image.format())(image), {{2, 4}});
}

TEST_SUITE_END();
