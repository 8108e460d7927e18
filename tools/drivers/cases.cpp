#include "cases.hpp"

#include <array>
#include <cmath>

#include <fmt/core.h>

#include "core/random.hpp"
#include "formula_problem.hpp"
#include "glconv/kernels.hpp"
#include "ops/blur/problem.hpp"
#include "ops/conv/problem.hpp"
#include "ops/conv/volume/problem.hpp"
#include "ops/gemm/problem.hpp"
#include "ops/pixel/problem.hpp"
#include "ops/stereo/problem.hpp"

namespace glconv::drivers {
namespace {

constexpr Size small{512, 512};
/// Its widest format here still fits a buffer of 128 MiB.
constexpr Size large{3200, 2400};

constexpr Format grey8{PixelType::u8};
constexpr Format rgb8{PixelType::u8, 3};
constexpr Format rgba8{PixelType::u8, 4, true};
constexpr Format grey16{PixelType::u16};
constexpr Format rgb16{PixelType::u16, 3};
constexpr Format rgba_half{PixelType::f16, 4, true};
constexpr Format grey32{PixelType::f32};
constexpr Format complex32{PixelType::f32, 2};
constexpr Format rgb32{PixelType::f32, 3};
constexpr Format rgba32{PixelType::f32, 4, true};
constexpr Format grey64{PixelType::f64};
constexpr Format complex64{PixelType::f64, 2};

std::string label(Format format) {
  return fmt::format("{}x{}{}", to_string(format.type), format.channels, format.alpha ? " with alpha" : "");
}

Case convolution(const std::string& kernel, Format format, Size size = large,
                 BorderMode border = ConvOptions().border.mode) {
  return {fmt::format("conv {} {} {} {}", kernel, label(format), to_string(size), to_string(Border{border})),
          [=] {
            return std::make_unique<conv::Problem>(parse_kernel(kernel), ConvOptions{.border = {border}},
                                                   format, format.type, size);
          }};
}

/// A kernel with holes, or else a separable one.
Case volume(Size taps, bool separable, Format format, BorderMode border = ConvOptions().border.mode) {
  return {fmt::format("volume {} {} {} {}", separable ? "separable" : "dense", to_string(taps), label(format),
                      to_string(Border{border})),
          [=] {
            Random random(1);
            const auto weights = [&](std::int64_t count) {
              std::vector<double> drawn(count);
              for (double& weight : drawn)
                weight = !separable && random.integer(0, 20) == 0 ? 0 : random.uniform(0.1, 1);
              return drawn;
            };
            const Kernel kernel =
                separable ? Kernel::separable(weights(taps.height), weights(taps.width), weights(taps.depth))
                          : Kernel(taps, weights(taps.volume()));
            return std::make_unique<conv::volume::Problem>(kernel, ConvOptions{.border = {border}}, format,
                                                           format.type, Size{256, 256, 100});
          }};
}

Case pixels(std::string_view name, const pixel::Spec& spec) {
  return {fmt::format("pixel {} {}", name, label(spec.outputs[0])),
          [=] { return std::make_unique<pixel::Problem>(spec, large); }};
}

Case product(const matmul::Spec& spec, GemmShape shape) {
  return {fmt::format("gemm {} {}x{}x{}", matmul::describe_factors(spec), shape.m, shape.n, shape.k),
          [=] { return std::make_unique<matmul::Problem>(spec, shape); }};
}

Case matching(const StereoOptions& options, int channels) {
  return {fmt::format("stereo {} radius {}, {} disparities, u8x{}", to_string(options.method),
                      options.window_radius(), options.disparities(), channels),
          [=] {
            return std::make_unique<stereo::Problem>(options, Size{800, 600}, channels);
          }};
}

Case variable_blur(Format format, std::optional<Format> map = {}) {
  return {fmt::format("blur by {} {}", map ? "map" : "gaze", label(format)), [=] {
            return blur::make_problem({format, format.type, map}, large);
          }};
}

Case formula(const char* text, Format format, Size size = {2400, 2000}) {
  return {fmt::format("formula {} {}", text, label(format)), [=] {
            return first_problem_of(text, {size, format});
          }};
}

}  // namespace

std::vector<Case> cases() {
  using pixel::Operation;
  return {
      convolution("random:size=3", grey32),
      convolution("random:size=5", grey32, large, BorderMode::constant),
      convolution("random:size=7", grey32, large, BorderMode::reflect101),
      convolution("random:size=9", grey32),
      convolution("random:size=11", grey32),
      convolution("random:size=15", grey32),
      convolution("random:size=19", grey32),
      convolution("random:size=31", grey32),
      convolution("random:size=63", grey32),
      convolution("disk:radius=100", grey32),
      convolution("random:size=9", grey32, small),
      convolution("random:size=19", grey32, small),
      convolution("disk:radius=4", grey16),
      convolution("disk:radius=20", grey16),
      convolution("random:size=3", rgba8),
      convolution("random:size=5", rgb8, large, BorderMode::symmetric),
      convolution("random:size=9", rgba8),
      convolution("random:size=19", rgba8),
      convolution("disk:radius=20", rgb8),
      convolution("random:size=5", rgba32),
      convolution("disk:radius=7", rgb32),
      convolution("disk:radius=20", rgba_half),
      convolution("random:size=3", grey64),
      convolution("random:size=9", grey64),
      convolution("random:size=31", grey64),
      convolution("random:size=5", {PixelType::f64, 4}, small),
      convolution("gaussian:sigma=1,size=5", grey32),
      convolution("gaussian:sigma=2,size=15", grey32),
      convolution("gaussian:sigma=5,size=33", grey32, small),
      convolution("gaussian:sigma=20,size=127", grey32),
      convolution("gaussian:sigma=1,size=5", rgba8),
      convolution("gaussian:sigma=2,size=15", rgb8),
      convolution("gaussian:sigma=5,size=33", rgba8, large, BorderMode::wrap),
      convolution("gaussian:sigma=2,size=9", rgb16),
      convolution("gaussian:sigma=2,size=15", rgba32, large, BorderMode::constant),
      convolution("gaussian:sigma=2,size=15", grey64),
      convolution("dog:sigma=1.2", grey32),
      convolution("log:sigma=3", rgb8),
      volume({3, 3, 3}, false, grey32),
      volume({3, 3, 3}, false, rgb8, BorderMode::constant),
      volume({5, 5, 5}, false, grey16, BorderMode::symmetric),
      volume({7, 7, 7}, false, grey32),
      volume({9, 9, 9}, false, {PixelType::f32, 4}),
      volume({5, 5, 3}, false, grey64),
      volume({27, 27, 15}, false, grey32, BorderMode::symmetric),
      volume({64, 64, 64}, false, grey32),
      volume({5, 5, 5}, true, grey32),
      volume({17, 17, 9}, true, grey16, BorderMode::reflect101),
      volume({33, 33, 33}, true, rgb8),
      volume({1, 1, 17}, true, grey32),
      pixels("merge", {Operation::merge, {grey8, grey8, grey8}, {rgb8}}),
      pixels("split", {Operation::split, {rgba8}, {grey8, grey8, grey8, grey8}}),
      pixels("split of a region", {Operation::split, {rgb8}, {grey8, grey8, grey8}, {}, {}, true}),
      pixels("scale", {Operation::convert, {rgb8}, {rgb32}, {.scale = 0.5}}),
      pixels("encode", {Operation::convert, {rgba32}, {rgba8}, {.curve = Curve::encode_srgb}}),
      pixels("widen", {Operation::convert, {grey32}, {grey64}}),
      pixels("fill", {Operation::fill, {}, {rgb16}, {}, {1}}),
      pixels("masked copy", {Operation::masked_copy, {rgb8, grey8, rgb8}, {rgb8}}),
      product({grey32}, {4096, 4096, 4096}),
      product({grey32, true, true}, {1024, 1024, 1024}),
      product({grey32}, {64, 64, 16384}),
      product({complex32}, {2048, 2048, 2048}),
      product({grey64}, {2048, 2048, 2048}),
      product({complex64}, {1024, 1024, 1024}),
      matching({}, 1),
      matching({}, 3),
      matching({.radius = 16}, 4),
      matching({.method = StereoMethod::sgm}, 3),
      matching({.max_disparity = 255, .method = StereoMethod::sgm}, 1),
      formula("hypot(sobel(in), sobel(in, transpose=1))", grey32),
      formula("hypot(sobel(in), sobel(in, transpose=1))", rgba8),
      formula("a = sobel(in); b = sobel(in, transpose=1); box(a * a) * box(b * b) - box(a * b) ** 2", grey32),
      formula("d = in - gaussian(in, 3); d / (sqrt(gaussian(d * d, 3)) + 1)", rgb8),
      formula("b = input(); gaussian(in * b, 1.5) - gaussian(in, 1.5) * gaussian(b, 1.5)", rgb32),
      formula("disk(in, 3) - random(in, 7) * log(in)", rgba32),
      formula("abs(laplacian(in)) + gaussian(in, 1)", grey64),
      formula("sample(in, x + 5 * sin(y / 9), y) ** 2.2 + noise(in)", rgba8),
      formula("resize(in, 0.37, method=lanczos)", rgb8),
      formula("resize(in, 1.1, method=cubic)", rgba8),
      formula("pyramid_down(in)", grey32),
      formula("mean(in, channels=each_with_alpha)", rgba8),
      formula("gaussian(in * input('b'), 4) + gaussian(in, 4)", rgba32),
      formula("median(in, 3)", rgba8),
      formula("median(in, 3)", grey32),
      formula("median(in, 5)", grey16),
      formula("median(in, 5)", rgb32),
      formula("median(in, 3)", grey64),
      formula("median(in, 5)", grey64),
      formula("median(in, 5x5x3)", grey32, {256, 256, 100}),
      formula("median(in, radius=5)", grey32),
      formula("median(in, 7)", grey32),
      formula("median(in, 9)", grey8),
      formula("median(in, 11)", grey32),
      formula("median(in, 41)", grey16),
      formula("percentile(in, 10, radius=4)", grey32),
      formula("median(in, radius=15)", rgb8),
      formula("median(in, 3x3x3)", grey16, {256, 256, 100}),
      formula("median(in, 5x5x5)", grey16, {256, 256, 100}),
      formula("median(in, 5x5x5)", grey32, {256, 256, 100}),
      formula("top_hat(in, 3)", rgb8),
      formula("maximum(in, 7)", grey32),
      formula("maximum(in, 31)", rgba8),
      formula("minimum(in, radius=14)", grey16),
      formula("maximum(in, 5x5x5)", grey16, {256, 256, 100}),
      formula("bilateral(in, 2, 25)", rgb8),
      formula("bilateral(in, 5, 25, missing=interpolate)", grey32),
      formula("bilateral(in, 1, 25)", grey64),
      formula("guided(in, epsilon=100)", grey8),
      variable_blur(rgba8),
      variable_blur(grey32, grey32),
      variable_blur(grey64),
  };
}

std::vector<Case> seeded_cases(int count) {
  Random random(1);
  std::vector<Case> drawn;
  while (std::ssize(drawn) < count) {
    const int side = 1 + 2 * static_cast<int>(std::pow(30, random.uniform()));
    const std::array kernels = {fmt::format("random:size={}", side), fmt::format("disk:radius={}", side / 2),
                                fmt::format("gaussian:sigma={},size={}", 1 + side / 8, side),
                                fmt::format("dog:sigma={},size={}", 1 + side / 12, side)};
    Format format{static_cast<PixelType>(random.integer(0, 6)), random.integer(1, 4)};
    format.alpha = format.channels % 2 == 0 && random.integer(0, 1) == 0;
    const std::string& kernel = kernels[random.integer(0, 3)];
    const Size size = random.integer(0, 2) == 0 ? small : Size{2000, 2000};
    drawn.push_back(convolution(kernel, format, size, static_cast<BorderMode>(random.integer(0, 4))));
  }
  return drawn;
}

}  // namespace glconv::drivers
