// Fused programs against the same operations run one by one, and what fusing saves.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "graph/formulas.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"
#include "support/faulty_driver.hpp"
#include "support/rounds.hpp"

namespace glconv::test {
namespace {

/// In float64, with every convolution in its own variant.
std::vector<Image> one_by_one(const std::string& text, const std::vector<Image>& inputs) {
  Pipeline pipeline =
      Pipeline::parse(text, Device("cpu")).intermediate_type(PixelType::f64).output_type(PixelType::f64);
  return run_on(pipeline, inputs);
}

void check_fused(const std::string& text, const std::vector<Image>& inputs, const Device& device,
                 const PlanOptions& options) {
  INFO(text, " on ", to_string(inputs[0].size()), " of ", to_string(inputs[0].format()), " by ",
       options.variants);
  Pipeline pipeline = Pipeline::parse(text, device, options).output_type(PixelType::f32).verify();
  check_close(run_on(pipeline, inputs).front(), one_by_one(text, inputs).front(), 1e-4);
}

std::vector<Image> hard_inputs(int round) {
  const std::array<Size, 5> sizes = {{{1, 1}, {3, 50}, {70, 2}, {131, 45}, {1100, 37}}};
  const std::array<Format, 7> formats = {
      {{}, {PixelType::u8, 3}, {}, {PixelType::u16, 4, true}, {PixelType::f16, 2}, {}, {PixelType::i16}}};
  std::vector<Image> inputs;
  for (const int seed : {1, 2})
    inputs.push_back(noise_image(sizes[round % sizes.size()], formats[round % formats.size()], seed));
  if (inputs[0].type() == PixelType::f32 && inputs[0].width() > 100) {
    inputs[0].set(0, 1, 0, NAN);
    inputs[1].set(inputs[0].width() - 2, 30, 0, NAN);
  }
  return inputs;
}

}  // namespace

TEST_CASE("random formulas give the same fused as one by one, on the CPU") {
  for (int round = 0; round < 70 * rounds(); ++round) {
    const PlanOptions narrow{.variants = round % 2 == 0 ? "cpu/fused:256" : ""};
    check_fused(random_formula(static_cast<std::uint64_t>(round) * rounds(), false), hard_inputs(round),
                Device("cpu"), narrow);
  }
}

TEST_CASE("random formulas give the same fused as one by one, in shaders") {
  on_every_tier([](const Device& device, const PlanOptions& options) {
    for (int round = 0; device.info().kind != DeviceKind::cpu && round < 4 * rounds(); ++round)
      check_fused(random_formula(static_cast<std::uint64_t>(round) * rounds(), false), hard_inputs(round + 3),
                  device, options);
  });
}

TEST_CASE("the examples are right in every tier") {
  on_every_tier([](const Device& device, const PlanOptions& options) {
    for (const char* name : {"gradient", "harris", "local_contrast", "bloom", "gabor_energy", "ssim"}) {
      const std::string text = example_formula(name);
      check_fused(text, inputs_for(Pipeline::parse(text), {301, 67}), device, options);
    }
  });
}

TEST_CASE("the examples give what their definitions do") {
  const Device cpu("cpu");
  const auto ramp = Pipeline::parse("3 * x + 4 * y", cpu)(Image({9, 9}, {}));
  CHECK(Pipeline::parse(example_formula("gradient"), cpu)(ramp).at(4, 4) == 40);
  // An edge has no determinant.
  CHECK(Pipeline::parse(example_formula("harris"), cpu)(ramp).at(4, 4) ==
        doctest::Approx(-0.04 * 1600 * 1600));
  const Image stripes = Pipeline::parse("100 + 7 * sin((x * cos(pi / 6) - y * sin(pi / 6)) * pi / 4 + 1)",
                                        cpu)(Image({60, 60}, {}));
  CHECK(Pipeline::parse(example_formula("gabor_energy"), cpu)(stripes).at(30, 30) ==
        doctest::Approx(7).epsilon(0.001));
  Pipeline ssim = Pipeline::parse(example_formula("ssim"), cpu);
  CHECK(run_on(ssim, {stripes, stripes}).front().at(5, 50) == doctest::Approx(1).epsilon(0.001));
}

TEST_CASE("of the examples, a gradient magnitude is one dispatch, and Harris two" *
          doctest::test_suite("core")) {
  const Device device = capped_gl_device("hardware=1,speed=1");
  const DeviceImage input = device.upload(noise_image({640, 480}, {}));
  const DeviceImage output = device.create(input.size(), {});
  for (const auto& [name, launches] : {std::pair{"gradient", 1}, {"harris", 2}}) {
    Pipeline pipeline = Pipeline::parse(example_formula(name), device);
    for (int call = 0; call < 3; ++call) {
      pipeline(input, output);
      device.finish();
    }
    FaultyDriver driver(device);
    pipeline(input, output);
    const FaultyDriver::Calls calls = driver.calls();
    CHECK(calls.launches == launches);
    CHECK(calls.waits == 0);
  }
}

TEST_CASE("a chain of twenty holds two images between its input and its output") {
  Pipeline pipeline(gl_device());
  for (int i = 0; i < 10; ++i) pipeline.convolve(kernels::random({8, 7}, i)).then(Step::parse("abs(in)"));
  const DeviceImage input = gl_device().upload(noise_image({1024, 1024}, {}));
  const DeviceImage output = gl_device().create(input.size(), {});
  pipeline(gl_device().upload(noise_image({1024, 513}, {})), gl_device().create({1024, 513}, {}));
  gl_device().finish();
  const DeviceCounters before = gl_device().counters();
  pipeline(input, output);
  CHECK(pipeline.last_run().steps.size() == 20);
  CHECK(gl_device().counters().allocations - before.allocations == 2);
}

TEST_CASE("many inputs and outputs go through shaders in several passes") {
  std::string text = "total = in\n";
  for (int i = 0; i < 17; ++i)
    text += fmt::format("total = total + box(input('i{}'), size={})\n", i, 1 + i % 3);
  text += "total";
  for (int i = 0; i < 9; ++i) text += fmt::format(", sobel(total, scale={})", i);
  const std::vector<Image> inputs = inputs_for(Pipeline::parse(text), {40, 9});
  const std::vector<Image> expected = one_by_one(text, inputs);
  on_every_tier([&](const Device& device, const PlanOptions& options) {
    Pipeline pipeline = Pipeline::parse(text, device, options).verify();
    const std::vector<Image> results = run_on(pipeline, inputs);
    CHECK(pipeline.last_run().steps.size() == 1);
    for (std::size_t i = 0; i < results.size(); ++i) check_close(results[i], expected[i], 1e-5);
  });
}

TEST_CASE("large kernels on one input form a bank, and equal ones are computed once") {
  const std::string text = "gabor(in, sigma=3, angle=20), disk(in, 7), gabor(in, sigma=3, angle=20)";
  const std::vector<Image> inputs = {noise_image({90, 70}, {})};
  for (const Device& device : {Device("cpu"), gl_device()}) {
    Pipeline pipeline = Pipeline::parse(text, device).verify();
    const std::vector<Image> results = run_on(pipeline, inputs);
    CHECK(pipeline.last_run().steps.front().variant.find("/bank") != std::string::npos);
    CHECK(same_bytes(results[0], results[2]));
    check_against_reference(results[1], inputs[0], kernels::disk(7), {});
  }
}

TEST_CASE("a long separable filter that is only an output joins the bank of its input on the CPU") {
  const std::vector<Image> inputs = {noise_image({90, 70}, {})};
  Pipeline pipeline = Pipeline::parse("disk(in, 8), gaussian(in, sigma=3), disk(in, 9)", Device("cpu"));
  const std::vector<Image> results = run_on(pipeline, inputs);
  REQUIRE(pipeline.last_run().steps.size() == 1);
  CHECK(pipeline.last_run().steps.front().variant.starts_with("cpu/bank"));
  check_against_reference(results[1], inputs[0], kernels::gaussian(3), {});
}

TEST_CASE("parameters change without anything being compiled, and a refused value changes nothing") {
  const std::string text =
      "sigma = parameter(1.5); gain = parameter(2, low=0); gain * gaussian(in, sigma=sigma / 2 + 0.25)";
  const Image image = noise_image({50, 40}, {});
  for (const Device& device : {Device("cpu"), gl_device()}) {
    Pipeline pipeline = Pipeline::parse(text, device);
    pipeline(image);
    const DeviceCounters before = device.counters();
    pipeline.set("gain", 3).set("sigma", 1.25);
    CHECK_THROWS_AS(pipeline.set("sigma", -5), InvalidArgument);
    CHECK_THROWS_AS(pipeline.set("gain", -1), InvalidArgument);
    CHECK_THROWS_WITH(pipeline.set("gian", 1), doctest::Contains("did you mean 'gain'"));
    const Image expected = reference::convolve(image, kernels::gaussian(0.875), {.scale = 3});
    check_close(pipeline(image), expected, 1e-6);
    CHECK(device.counters().programs_built == before.programs_built);
    check_close(Pipeline(pipeline).then(Step::parse("in + 0"))(image), expected, 1e-6);
  }
}

TEST_CASE("a filter or a conversion may follow a statistic") {
  const Image image({{1, 2, 6}}, PixelType::f32);
  check_values(Pipeline::parse("convolve(mean(in) + 1, [2])", Device("cpu"))(image), {{8}});
  check_values(Pipeline::parse("convert(max(in) / 4, u8)", Device("cpu"))(image), {{2}});
}

TEST_CASE("outputs may be the inputs, crosswise too" * doctest::test_suite("core")) {
  const std::string text = "other = input(); other + 1, disk(in, 6) - in";
  for (const Device& device : {Device("cpu"), gl_device()}) {
    Pipeline pipeline = Pipeline::parse(text, device);
    std::vector<Image> images = inputs_for(pipeline, {70, 50});
    const std::vector<Image> expected = run_on(pipeline, images);
    const std::array on_device = {device.upload(images[0]), device.upload(images[1])};
    pipeline.run(std::vector<Source>{images[0], images[1]}, std::vector<Target>{images[0], images[1]});
    pipeline.run(std::vector<Source>{on_device[0], on_device[1]},
                 std::vector<Target>{on_device[0], on_device[1]});
    for (const int i : {0, 1}) {
      CHECK(same_bytes(images[i], expected[i]));
      CHECK(same_bytes(on_device[i].download(), expected[i]));
    }
  }
}

TEST_CASE("filters of more channels than a shader takes run on the CPU, where they cannot go in groups") {
  for (const std::string text :
       {"disk(in, 6)[0]", "disk(in, 9)[0] + disk(in, 10)[1]", "gaze_blur(in, 3, 3)[0]",
        "sobel(in, border=wrap)[0]", "disk(in, 6) - mean(in)"}) {
    Pipeline pipeline = Pipeline::parse(text, gl_device());
    const std::vector<Image> inputs = inputs_for(pipeline, {67, 50}, {PixelType::f32, 6});
    check_close(run_on(pipeline, inputs).front(), one_by_one(text, inputs).front(), 1e-5);
  }
}

TEST_CASE("a fused shader that goes wrong is found out, and the work is done again" *
          doctest::test_suite("core")) {
  const std::string text = "sobel(in) * input('other') - x * 0.3125";
  Pipeline pipeline = Pipeline::parse(text, gl_device());
  run_on(pipeline, inputs_for(pipeline, {200, 100}, {PixelType::i16, 2}));
  FaultyDriver driver(gl_device());
  driver.break_next_program();
  const std::vector<Image> inputs = inputs_for(pipeline, {203, 117}, {PixelType::i16, 2});
  check_close(run_on(pipeline, inputs).front(), one_by_one(text, inputs).front(), 1e-6);
}

}  // namespace glconv::test
