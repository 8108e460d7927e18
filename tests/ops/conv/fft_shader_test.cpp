#include <doctest/doctest.h>

#include <cmath>

#include "core/random.hpp"
#include "gl/store.hpp"
#include "gl/transfer.hpp"
#include "ops/conv/expect.hpp"
#include "ops/conv/gl/fft_solver.hpp"
#include "ops/probe_images.hpp"
#include "support/devices.hpp"
#include "tune/device_state.hpp"

namespace glconv::test {
namespace {

constexpr Format grey{PixelType::f32};
constexpr auto small_tile = "compute/fft-tile:32x32";
constexpr auto tile = "compute/fft-tile:64x64";
constexpr auto passes = "compute/fft-passes:128x128";

/// One planned convolution, so that several images share its programs.
class Filter {
 public:
  Filter(const char* variant, Kernel kernel, const ConvOptions& options = {},
         const Device& device = gl_device())
      : kernel_(std::move(kernel)), options_(options), pipeline_(device, {.variants = variant}) {
    pipeline_.convolve(kernel_, options_).output_type(PixelType::f32);
  }

  Image check(const Image& input) {
    Image result = pipeline_(input);
    check_against_reference(result, input, kernel_, options_);
    return result;
  }

 private:
  Kernel kernel_;
  ConvOptions options_;
  Pipeline pipeline_;
};

void paint(Image& image, Rect rect, double value) {
  for (int y = rect.y; y < rect.y + rect.height; ++y) {
    for (int x = rect.x; x < rect.x + rect.width; ++x) set_pixel(image, x, y, value);
  }
}

Image painted(Size size, double level, Rect rect, double value, Format format = grey) {
  Image image = flat_image(size, format, level);
  paint(image, rect, value);
  return image;
}

Kernel ring(int side) {
  std::vector<double> weights;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const double radius = std::hypot(x - side / 2, y - side / 2) / side;
      weights.push_back(radius > 0.2 && radius < 0.5 ? 1.0 + x : 0);
    }
  }
  return Kernel({side, side}, weights).normalized();
}

}  // namespace

TEST_CASE("FFT shaders keep bright pixels local, at any level") {
  constexpr Size size{301, 233};
  for (const char* variant : {tile, passes}) {
    CAPTURE(variant);
    Filter filter(variant, ring(13));
    for (const double level : {1e-36, 0.7, 65535.0, 3e38}) filter.check(flat_image(size, grey, level));
    filter.check(Image(size, grey));
    filter.check(full_range_noise({5, 3}, grey, 1));
    for (const double value : {7.9, 11.0, 40.0, 1e3, 1e9, -3e38}) {
      CAPTURE(value);
      filter.check(painted(size, 1, {100, 100, 1, 1}, value));
      filter.check(painted(size, 1, {98, 101, 26, 26}, value));
    }
    // A bright row, and a few faint pixels on black.
    filter.check(painted(size, 1, {0, 17, 301, 2}, 1e6));
    Image sparse = painted(size, 0, {10, 10, 30, 30}, 1e-3);
    set_pixel(sparse, 60, 20, 1e4);
    filter.check(sparse);
  }
}

TEST_CASE("FFT shaders take NaN and Inf only to where they meet a weight") {
  for (const char* variant : {tile, passes}) {
    CAPTURE(variant);
    Filter filter(variant, ring(13));
    Image image = full_range_noise({301, 233}, grey, 1);
    paint(image, {90, 100, 70, 40}, NAN);
    paint(image, {0, 0, 3, 1}, INFINITY);
    Random random(1);
    for (int i = 0; i < 30; ++i)
      set_pixel(image, random.integer(0, 300), random.integer(0, 232), i % 2 == 0 ? INFINITY : -INFINITY);
    filter.check(image);
    filter.check(flat_image({40, 40}, grey, NAN));
  }
}

TEST_CASE("FFT shaders give colour 0 where filtered alpha is 0") {
  const Format rgba{PixelType::u8, 4, true};
  Image image = full_range_noise({150, 110}, rgba, 1);
  for (int y = 30; y < 90; ++y) {
    for (int x = 20; x < 120; ++x) image.set(x, y, 3, 0);
  }
  const Image result = Filter(small_tile, ring(13), {.color = ColorMode::weighted}).check(image);
  for (int channel = 0; channel < 4; ++channel) CHECK(result.at(70, 60, channel) == 0);
}

TEST_CASE("FFT shaders keep bright pixels local when they see only a part of it") {
  SUBCASE("tiles, batches and bands") {
    const Device device = capped_gl_device("buffer=4e5,work=4e6");
    Filter(passes, ring(13), {}, device).check(painted({400, 500}, 1, {20, 300, 40, 40}, 1e6));
  }
  SUBCASE("groups of channels") {
    Image stack = flat_image({64, 64}, {PixelType::f32, 8}, 1);
    for (int y = 0; y < 15; ++y) {
      for (int x = 0; x < 15; ++x) stack.set(x, y, 7, 1e6);
    }
    Filter(small_tile, ring(13)).check(stack);
  }
}

TEST_CASE("a warm FFT shader allocates nothing") {
  Filter filter(passes, ring(13));
  const Image image = painted({301, 233}, 1, {50, 50, 20, 20}, NAN);
  filter.check(image);
  const DeviceCounters& counters = gl_device().state().context()->counters();
  const std::int64_t before = counters.allocations;
  filter.check(image);
  CHECK(counters.allocations == before);
}

TEST_CASE("an FFT shader takes a kernel of 1023 by 1023") {
  const Kernel kernel = kernels::random({1023, 1023}, 1);
  Image image = full_range_noise({1100, 700}, grey, 1);
  set_pixel(image, 20, 30, NAN);
  set_pixel(image, 1090, 690, 1e9);

  // Straight to the solver, since each of the tuner's probes would take a transform of this size.
  gl::Context& context = *gl_device().state().context();
  const auto spec = std::make_shared<conv::Spec>(conv::make_spec(kernel, {}, grey, PixelType::f32));
  gl::Store inputs(&context);
  gl::Store outputs(&context);
  const Surface input = inputs.shape(Storage::buffer, image.size(), grey);
  const Surface output = outputs.shape(Storage::buffer, image.size(), grey);
  gl::copy(&context, image.view(), input);
  conv::make_fft_shader_solver(context, spec, {2048})->run({&input, 1}, {&output, 1});
  Image result(image.size(), grey);
  gl::copy(&context, output, result.view());
  CHECK(conv::expect(image, kernel, {}, PixelType::f32, 5e7).check(result).fault == "");
}

}  // namespace glconv::test
