// What users get from a driver that gives wrong pixels, or resets the GPU.
#include <doctest/doctest.h>

#include "ops/probe_images.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"
#include "support/faulty_driver.hpp"
#include "tune/device_state.hpp"
#include "tune/floor.hpp"

namespace glconv::test {
namespace {

/// No other test has programs for it, so barring them harms none.
constexpr Format rare{PixelType::i16, 2};

std::string variant_of(const Pipeline& pipeline) { return pipeline.last_run().steps[0].variant; }
bool ran_on_cpu(const Pipeline& pipeline) {
  return pipeline.last_run().steps[0].device.kind == DeviceKind::cpu;
}

}  // namespace

TEST_CASE("a shader that goes wrong at a new size is barred, and a host image is filtered again" *
          doctest::test_suite("core")) {
  const Kernel kernel = kernels::random({6, 2}, 1);
  const Pipeline recipe = Pipeline(gl_device()).convolve(kernel).output_type(PixelType::i16);
  Pipeline pipeline = recipe;
  pipeline(noise_image({200, 100}, rare));
  const std::string culprit = variant_of(pipeline);

  FaultyDriver driver(gl_device());
  driver.break_next_program();
  const Image original = full_range_noise({203, 117}, rare, 2);
  Image image = original;
  pipeline(image, image);
  check_against_reference(image, original, kernel, {});
  CHECK(variant_of(pipeline) != culprit);
  CHECK_FALSE(ran_on_cpu(pipeline));

  for (const Effort effort : {Effort::estimate, Effort::measure}) {
    Pipeline insisting = Pipeline(gl_device(), {effort, culprit}).convolve(kernel);
    CHECK_THROWS_WITH(insisting(original, image), doctest::Contains("wrong result in use"));
  }
}

TEST_CASE("a wrong result in a device image is raised at the next wait, once" * doctest::test_suite("core")) {
  const Device device = capped_gl_device("hardware=1,speed=1");
  const Kernel kernel = kernels::random({2, 6}, 1);
  const Image image = full_range_noise({203, 117}, rare, 2);
  const DeviceImage input = device.upload(image);
  Pipeline pipeline = Pipeline(device).convolve(kernel).output_type(PixelType::f32);
  // Another image, since a first pass that does nothing leaves the sums of the call before.
  pipeline(device.upload(full_range_noise(image.size(), rare, 3))).download();

  const DeviceImage output = device.create(image.size(), rare.with(PixelType::f32));
  FaultyDriver driver(device);
  driver.break_next_program();
  pipeline(input, output);
  CHECK(driver.calls().waits == 0);
  CHECK_THROWS_AS(output.download(), WrongResult);
  device.finish();
  pipeline(input, output);
  check_against_reference(output.download(), image, kernel, {});
}

TEST_CASE("a shader that goes wrong much later is found out, by a user who never waits too") {
  const Device device = capped_gl_device("hardware=1,speed=0.0001");
  const DeviceImage input = device.upload(full_range_noise({300, 200}, rare, 2));
  const DeviceImage output = device.create(input.size(), rare.with(PixelType::f32));
  Pipeline pipeline = Pipeline(device).convolve(kernels::random({4, 6}, 1));
  for (int call = 0; call < 5; ++call) {
    pipeline(input, output);
    device.finish();
  }
  output.upload(Image(output.size(), output.format()));

  FaultyDriver driver(device);
  driver.break_next_program();
  const auto go_on = [&] {
    for (int call = 0; call < 1'000'000; ++call) pipeline(input, output);
  };
  CHECK_THROWS_AS(go_on(), WrongResult);
}

TEST_CASE("warm calls on device images never wait, and see each other's results") {
  const Device device = capped_gl_device("hardware=1,speed=1");
  const Format grey{PixelType::f32};
  const std::array images = {device.create({64, 48}, grey), device.create({64, 48}, grey)};
  LiveKernel weight(Kernel{{1.0}});
  Pipeline add_one = Pipeline(device).convolve(weight, {.offset = 1});
  add_one(images[0], images[1]);

  FaultyDriver driver(device);
  constexpr int calls = 200;
  for (int call = 1; call < calls; ++call) add_one(images[call % 2], images[1 - call % 2]);
  CHECK(driver.calls().waits == 0);
  weight.set({{2.0}});
  add_one(images[0], images[1]);
  CHECK(images[1].download().at(63, 47) == 2 * calls + 1);
}

TEST_CASE("a GPU that fails validation is given up soon, and not tried again") {
  const Device device = capped_gl_device("hardware=1,speed=1");
  const Kernel kernel = kernels::random({4, 2}, 1);
  const Image image = full_range_noise({40, 30}, rare, 1);
  FaultyDriver driver(device);
  driver.break_all_programs();
  for (const bool is_first : {true, false}) {
    Pipeline pipeline = Pipeline(device).convolve(kernel);
    check_against_reference(pipeline(image), image, kernel, {});
    CHECK(ran_on_cpu(pipeline));
    CHECK(pipeline.last_run().steps[0].fallback != "");
    CHECK((driver.calls().launches > 0) == is_first);
  }
}

TEST_CASE("a user's shader is refused on a GPU that gives wrong pixels, and only for as long") {
  const Device device = capped_gl_device("hardware=1,speed=1");
  const Step step = steps::shader(UserShader("vec4 pixel(ivec2 at) { return source(at) * 41.0; }", "scale"));
  const Image image({{1, 2}}, PixelType::f32);
  {
    FaultyDriver driver(device);
    driver.break_all_programs();
    CHECK_THROWS_WITH(Pipeline(device).then(step)(image), doctest::Contains("wrong pixels"));
  }
  CHECK_FALSE(tuner::is_in_working_order(*device.state().context()));
  check_values(Pipeline(device).then(step)(image), {{41, 82}});
  CHECK(tuner::is_in_working_order(*device.state().context()));
}

TEST_CASE("after a reset auto goes on with the CPU, and loses no input") {
  const Kernel kernel = kernels::random({31, 31}, 1).normalized();
  const Image original = noise_image({400, 300}, {PixelType::u8});
  const PlanOptions either{.variants = "compute/tile,cpu/direct"};
  const auto check_run = [&](Pipeline& pipeline) {
    Image image = original;
    pipeline(image, image);
    if (pipeline.last_run().steps[0].device.kind == DeviceKind::gpu) FAIL("the GPU was lost");
    return image;
  };
  // Once the variant has passed, the first launch is that of the user's own image.
  Pipeline(capped_gl_device("hardware=1,speed=1"), {.variants = "compute/tile"}).convolve(kernel)(original);
  REQUIRE(tuner::is_in_working_order(*capped_gl_device("hardware=1").state().context()));

  const Limits limits("hardware=1,speed=1,reset=1");
  const Device device("auto");
  const DeviceImage kept = device.upload(original);
  Pipeline pipeline = Pipeline(device, either).convolve(kernel);
  Image result;
  for (int call = 0; call < 5000 && device.info().kind == DeviceKind::gpu; ++call)
    result = check_run(pipeline);
  REQUIRE(device.info().kind == DeviceKind::cpu);
  check_against_reference(result, original, kernel, {});

  device.finish();
  CHECK_THROWS_WITH(kept.download(), doctest::Contains("was reset"));
  CHECK_THROWS_WITH(pipeline(kept), doctest::Contains("was reset"));
  check_against_reference(pipeline(device.upload(original)).download(), original, kernel, {});
}

TEST_CASE("a reset of a GPU that was asked for is an error, and no variant is blamed" *
          doctest::test_suite("core")) {
  const Kernel kernel = kernels::random({2, 4}, 1);
  const Image original = full_range_noise({40, 30}, rare, 1);
  Pipeline validating = Pipeline(capped_gl_device("reset=3")).convolve(kernel);
  CHECK_THROWS_WITH(validating(original), doctest::Contains("was reset"));

  const Device device("gl");
  Pipeline pipeline = Pipeline(device).convolve(kernel);
  Image image = original;
  pipeline(image, image);
  CHECK_FALSE(ran_on_cpu(pipeline));

  FaultyDriver driver(device);
  driver.reset_device();
  image = original;
  CHECK_THROWS_WITH(pipeline(image, image), doctest::Contains("was reset"));
  CHECK(same_bytes(image, original));
  CHECK_THROWS_WITH(device.finish(), doctest::Contains("was reset"));
}

}  // namespace glconv::test
