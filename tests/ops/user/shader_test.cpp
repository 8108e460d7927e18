#include <doctest/doctest.h>

#include <cmath>
#include <fstream>

#include "ops/probe_images.hpp"
#include "ops/user/compile_log.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"
#include "support/faulty_driver.hpp"
#include "support/scratch_folder.hpp"

using namespace glconv;
using doctest::Contains;
using test::check_values;
using test::gl_device;

namespace {

UserShader example(const std::string& name) { return UserShader::load(GLCONV_EXAMPLES "/shaders/" + name); }

Image run(const UserShader& shader, ImageView input, const ShaderOptions& options = {}) {
  return Pipeline(gl_device()).then(steps::shader(shader, options))(input);
}

const Image ramp({{10, 20, 30, 40, 50}, {60, 70, 80, 90, 100}}, PixelType::u8);

}  // namespace

TEST_SUITE_BEGIN("core");

TEST_CASE("a user's shader follows a convolution, and its parameters change with nothing compiled") {
  UserShader threshold = example("threshold.glsl");
  Pipeline pipeline(gl_device());
  pipeline.convolve(Kernel{{2.0}}).then(steps::shader(threshold));
  check_values(pipeline(ramp), {{0, 0, 0, 0, 0}, {0, 255, 255, 255, 255}});
  CHECK(pipeline.last_run().steps.front().validated);
  CHECK_FALSE(pipeline.last_run().steps.back().validated);

  const DeviceCounters warm = gl_device().counters();
  threshold.set("level", 50).set("low", -1.5);
  check_values(pipeline(ramp), {{-1.5, -1.5, 255, 255, 255}, {255, 255, 255, 255, 255}});
  CHECK(gl_device().counters().programs_built == warm.programs_built);
  CHECK(gl_device().counters().allocations == warm.allocations);
}

TEST_CASE("two steps with the same text keep their own values") {
  check_values(
      run(example("threshold.glsl").set("high", 7).set("level", 0), ramp.view().region({0, 0, 2, 1})),
      {{7, 7}});
  check_values(run(example("threshold.glsl"), Image({{127, 128}}, PixelType::u8)), {{0, 255}});
}

TEST_CASE("the gradient example is the length of the two Sobel slopes, and keeps alpha") {
  const Image input = noise_image({37, 11}, {PixelType::u8, 4, true});
  const Image dy = reference::convolve(input, kernels::sobel());
  const Image dx = reference::convolve(input, kernels::transposed(kernels::sobel()));
  const Image result = run(example("gradient.glsl").set("gain", 8), input);
  double worst = 0;
  for (int y = 0; y < input.height(); ++y) {
    for (int x = 0; x < input.width(); ++x) {
      for (int c = 0; c < 4; ++c) {
        const double expected = c == 3 ? input.at(x, y, c) : std::hypot(dx.at(x, y, c), dy.at(x, y, c));
        worst = std::max(worst, std::abs(result.at(x, y, c) - expected));
      }
    }
  }
  CHECK(worst < 1e-3);
}

TEST_CASE("the warp example reads between pixels, by a map that may change on the device") {
  Image offsets(ramp.size(), {PixelType::f32, 2});
  offsets.set(0, 0, 0, 1.25);
  offsets.set(1, 0, 1, 0.5);
  offsets.set(4, 1, 0, 0.5);
  offsets.set(0, 1, 0, -1e30);
  const DeviceImage map = gl_device().upload(offsets);
  Pipeline warp(gl_device());
  warp.then(steps::shader(example("warp.glsl"), {.second = map, .border = Border::constant(2)}));
  check_values(warp(ramp), {{22.5, 45, 30, 40, 50}, {2, 70, 80, 90, 51}});
  map.upload(Image(ramp.size(), offsets.format()));
  check_values(warp(ramp), {{10, 20, 30, 40, 50}, {60, 70, 80, 90, 100}});
}

TEST_CASE("parameters of every kind reach the shader, in a file as Windows saves it") {
  UserShader shader(
      "\xEF\xBB\xBF#version 330\r\n// gr\xC3\xB6\xC3\x9F"
      "er; uniform float none;\r\n"
      "uniform ivec2 shift = ivec2(1, -1); uniform bool on = true;\r\n"
      "uniform highp vec3 tint = vec3(.5e+1f);\r\n"
      "float saturate(float x) { return x; }\r\n"
      "vec4 pixel(ivec2 at) { return on ? source(at + shift) + source(at).w + saturate(tint.z) : vec4(0); }");
  CHECK(shader.parameters().size() == 3);
  check_values(run(shader, ramp, {.border = {BorderMode::wrap}}),
               {{75, 85, 95, 105, 65}, {25, 35, 45, 55, 15}});
  shader.set("shift", 0).set("tint", {1, 2, 3});
  check_values(run(shader, ramp, {.border = {BorderMode::wrap}}),
               {{13, 23, 33, 43, 53}, {63, 73, 83, 93, 103}});
}

TEST_CASE("a shader that does not compile names its own file and line, and leaves the pipeline usable") {
  Pipeline pipeline(gl_device());
  pipeline.convolve(Kernel{{2.0}});
  const UserShader broken("/* two\nlines */\nvec4 pixel(ivec2 at) {\n  return missing;\n}\n", "mine.glsl");
  CHECK_THROWS_WITH_AS(pipeline.then(steps::shader(broken)), Contains("mine.glsl:4: error"), Error);
  CHECK_THROWS_WITH(pipeline.then(steps::shader(example("warp.glsl"))),
                    Contains("warp.glsl:8: it reads a second image"));
  check_values(pipeline(Image({{1, 2}}, PixelType::u8)), {{2, 4}});
}

TEST_CASE("wrong parameters are refused, and change nothing") {
  UserShader shader(
      "uniform int n;\nuniform vec2 v = vec2(1, 2);\nvec4 pixel(ivec2 at) { return vec4(n + v.y); }", "f");
  Pipeline pipeline(gl_device());
  pipeline.then(steps::shader(shader));
  const Image dot({{0}}, PixelType::u8);
  CHECK_THROWS_WITH_AS(pipeline(dot), "f: the parameter n has no default, and was not set", InvalidArgument);
  CHECK_THROWS_WITH_AS(shader.set("m", 1), "f has no parameter 'm'; it has n, v", InvalidArgument);
  CHECK_THROWS_WITH(shader.set("n", 1.5), Contains("whole number"));
  CHECK_THROWS_WITH(shader.set("v", {1, 2, 3}), "v takes 2 numbers, not 3");
  CHECK_THROWS_WITH(shader.set("v", {1, NAN}), Contains("finite"));
  shader.set("n", 5);
  check_values(pipeline(dot), {{7}});
  CHECK_THROWS_WITH(pipeline(Image({1, 1}, {PixelType::u8, 5})), Contains("up to 4 channels"));
  CHECK_THROWS_WITH(Pipeline(Device("cpu")).then(steps::shader(shader)), Contains("need a GL device"));
}

TEST_SUITE_END();

TEST_CASE("a user's shader can be timed, and runs where the CPU does the other steps") {
  const Step step = steps::shader(example("threshold.glsl"));
  const Image input({{1, 200}}, PixelType::u8);
  check_values(Pipeline(gl_device(), {.effort = Effort::measure}).then(step)(input), {{0, 255}});
  check_values(Pipeline().convolve(Kernel{{1.0}}).then(step).convolve(Kernel{{2.0}}).verify()(input),
               {{0, 510}});
}

TEST_CASE("a convolution's variant may be named in a pipeline with other steps") {
  const auto run_with = [](const std::string& variants) {
    Pipeline pipeline(gl_device(), {.variants = variants});
    pipeline.convolve(Kernel{{2.0}}).then(steps::shader(example("threshold.glsl")))(ramp);
    return pipeline.last_run().steps.front().variant;
  };
  CHECK(run_with("fragment/uniform") == "fragment/uniform");
  CHECK(run_with("cpu/*").starts_with("cpu/"));
  CHECK_THROWS_WITH(run_with("compute/nothing"), Contains("no variant on this device matches"));
}

TEST_CASE("declarations that cannot be parameters are refused with their line") {
  const auto with = [](const std::string& line) {
    return UserShader("\n" + line + "\nvec4 pixel(ivec2 at);", "f");
  };
  CHECK_THROWS_WITH(with("uniform sampler2D t;"), Contains("f:2: a uniform is a float"));
  CHECK_THROWS_WITH(with("uniform float w[3];"), Contains("f:2: a uniform needs a plain name"));
  CHECK_THROWS_WITH(with("uniform float third = 1.0 / 3.0;"), Contains("f:2: a uniform's default"));
  CHECK_THROWS_WITH(with("uniform float a, a;"), Contains("f:2: the uniform a is declared twice"));
  CHECK_THROWS_WITH(with("void main() {}"), Contains("f:2: glconv supplies main()"));
  CHECK_THROWS_WITH(UserShader("", "f"), "f does not define vec4 pixel(ivec2 at)");
  CHECK_THROWS_WITH(UserShader::load("/nonexistent/f.glsl"), Contains("cannot read /nonexistent/f.glsl"));
}

TEST_CASE("a shader of 1 MiB is read to its end, and one byte more is refused") {
  std::string text = "uniform float gain = 2.0;\nvec4 pixel(ivec2 at) { return gain * source(at); }";
  text.insert(0, (1 << 20) - text.size(), ' ');
  const test::ScratchFolder folder;
  const std::filesystem::path file = folder / "long.glsl";
  std::ofstream(file, std::ios::binary) << text;
  check_values(run(UserShader::load(file), Image({{1, 2}}, PixelType::u8)), {{2, 4}});

  CHECK_THROWS_WITH(UserShader(text + " ", "f"), "f is longer than the limit of 1 MiB for a shader");
  std::filesystem::resize_file(file, text.size() + 1);
  CHECK_THROWS_WITH(UserShader::load(file), Contains("long.glsl is longer than the limit of 1 MiB"));
}

TEST_CASE("every vendor's log gives the user's line") {
  using user::first_error;
  CHECK(first_error("0:101(2): warning: error unused\n0:103(9): error: `x' undeclared\n", "f", 100) ==
        "f:3: error: `x' undeclared");
  CHECK(first_error("0(102) : warning C7022: hm\n0(103) : error C1503: undefined variable \"x\"\n", "f",
                    100) == "f:3: error C1503: undefined variable \"x\"");
  CHECK(first_error("ERROR: 0:103: 'x' : undeclared identifier\n", "f", 100) ==
        "f:3: 'x' : undeclared identifier");
  CHECK(first_error("(0) : error C3002: call to undefined function\n", "f", 100) ==
        "f: (0) : error C3002: call to undefined function");
  CHECK(first_error("0(7) : error C1013: defined twice\n", "f", 100) == "f: error C1013: defined twice");
  CHECK(first_error("error: unresolved reference\n", "f", 100) == "f: error: unresolved reference");
}

namespace {

/// The mean of a square around each pixel.
UserShader square_mean() {
  return UserShader(R"(uniform int radius = 1;
vec4 pixel(ivec2 at) {
  vec4 sum = vec4(0);
  for (int y = -radius; y <= radius; ++y)
    for (int x = -radius; x <= radius; ++x) sum += source(at + ivec2(x, y));
  return sum / float((2 * radius + 1) * (2 * radius + 1));
})",
                    "mean");
}

}  // namespace

TEST_CASE("a user's long loop gives the right result or an error, never a part of its sum") {
  const Image flat = flat_image({9, 3}, {PixelType::f32}, 100);
  for (const char* variant : {"fragment/user", "compute/user"}) {
    if (variant[0] == 'c' && !gl_device().info().limits.compute_shaders) continue;
    UserShader mean = square_mean();
    Pipeline pipeline = Pipeline(gl_device(), {.variants = variant}).then(steps::shader(mean));
    for (const int radius : {150, 64, 128, 50}) {
      CAPTURE(radius);
      mean.set("radius", radius);
      try {
        CHECK(pipeline(flat).at(8, 2) == doctest::Approx(100));
      } catch (const Error& error) {
        CHECK(radius > 50);
        CHECK(Contains("mean: a loop was cut short").checkWith(error.what()));
      }
    }
  }
}

TEST_CASE("on a GPU, a user's loops are timed in bands until its numbers stay about the same") {
  const Device device = test::capped_gl_device("hardware=1,speed=1");
  const Image image = noise_image({700, 301}, {PixelType::f32});
  const DeviceImage input = device.upload(image);
  const DeviceImage output = device.create(image.size(), image.format());
  UserShader mean = square_mean();
  Pipeline pipeline = Pipeline(device).then(steps::shader(mean));
  test::FaultyDriver driver(device);
  const auto launches_at = [&](int radius) {
    mean.set("radius", radius);
    driver.calls();
    pipeline(input, output);
    const int launches = driver.calls().launches;
    const Image expected = convolve(image, kernels::box({2 * radius + 1, 2 * radius + 1}));
    CHECK(test::largest_difference(output.download(), expected) < 1e-2);
    return launches;
  };
  CHECK(launches_at(2) >= 3);
  driver.calls();
  pipeline(input, output);
  // The guard against llvmpipe's cut loops waits once.
  CHECK(driver.calls().waits <= 1);
  CHECK(launches_at(4) >= 3);
}
