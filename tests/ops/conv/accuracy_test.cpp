// The accuracy rule on data that a plain FFT, or a kernel's factors, get wrong.
#include <doctest/doctest.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/random.hpp"
#include "glconv/file_filter.hpp"
#include "glconv/scenes.hpp"
#include "ops/conv/expect.hpp"
#include "ops/conv/spec.hpp"
#include "ops/probe_images.hpp"
#include "support/devices.hpp"
#include "support/hard_data.hpp"
#include "support/rounds.hpp"
#include "support/scratch_folder.hpp"

namespace glconv::test {
namespace {

constexpr PixelType f32 = PixelType::f32;
constexpr PixelType f64 = PixelType::f64;

std::string fault_of(double result, const Image& input, const Kernel& kernel, PixelType type = f32) {
  const Image output({{result}}, type);
  return conv::expect(input, kernel, {.shape = Shape::valid, .correlate = true}, type, 1e3)
      .check(output)
      .fault;
}

std::size_t term_count(const Kernel& kernel) { return conv::make_spec(kernel, {}, {f32}, f32).terms.size(); }

Kernel as_matrix(const Kernel& kernel) { return {kernel.size(), kernel.weights()}; }

/// Sends every kind of hard image through one plan, so that each also follows the others.
void check_on_hard_images(const Device& device, const std::string& variant, const Kernel& kernel,
                          Format format, Size size, Random& random) {
  const ConvOptions options{.border = {static_cast<BorderMode>(random.integer(0, 4))}};
  Pipeline pipeline = Pipeline(device, {.variants = variant}).convolve(kernel, options);
  for (int kind = 0; kind < hard_image_kinds; ++kind) {
    const Size own{size.width + random.integer(0, 40), size.height + random.integer(0, 40)};
    const Image input = hard_image(kind, own, format, random);
    INFO(variant, ", ", to_string(kernel.size()), " on kind ", kind, " of ", to_string(own), " ",
         to_string(format));
    const Image result = pipeline(input);
    CHECK(conv::expect(input, kernel, options, result.type(), 1.5e6).check(result).fault == "");
  }
}

}  // namespace

TEST_CASE("the rule judges a pixel by the values under its non-zero weights") {
  const Image beside_a_star({{1, 1e9, 1}}, f32);
  CHECK(fault_of(0.500004, beside_a_star, {{1, 0, -0.5}}) == "");
  CHECK(fault_of(0.50002, beside_a_star, {{1, 0, -0.5}}) != "");
  CHECK(fault_of(1e-30, Image({{0, 7, 0}}, f32), {{0.3, 0, -0.5}}) != "");
}

TEST_CASE("the rule is tighter for a blur, and tightest for integers") {
  const Image star_in_the_tail({{1e6, 0, 0}}, f32);
  CHECK(fault_of(1.00005, star_in_the_tail, {{1e-6, 0.5, 0.5}}) == "");
  CHECK(fault_of(1.0002, star_in_the_tail, {{1e-6, 0.5, 0.5}}) != "");
  CHECK(fault_of(1.0002, star_in_the_tail, {{1e-6, 0.5, -0.5}}) == "");
  const Image counts({{201, 201}}, f32);
  CHECK(fault_of(823296, counts, {{2048, 2048}}) == "");
  CHECK(fault_of(823295.94, counts, {{2048, 2048}}) != "");
  CHECK(fault_of(0.5 + 1e-12, Image({{1, 1}}, PixelType::u8), {{0.25, 0.25}}, f64) != "");
}

TEST_CASE("a kernel is factored only where that is right at every weight") {
  const Kernel gaussian = as_matrix(kernels::gaussian(2));
  CHECK(term_count(gaussian) == 1);
  CHECK(term_count(Kernel::separable({1e-30, 1, 1e-30}, {1e-50, 1e-30, 1})) == 1);
  const Kernel wide = kernels::gaussian(1, Size{41, 41});
  CHECK(term_count(wide) == 1);
  // As fspecial makes it. No 8-bit result can show the difference.
  std::vector<double> corners_cut = wide.weights();
  std::ranges::replace_if(
      corners_cut, [](double weight) { return weight < 1e-17; }, 0.0);
  const Kernel cut(wide.size(), corners_cut);
  CHECK(term_count(cut) == 0);
  CHECK(conv::make_spec(cut, {}, {PixelType::u8}, PixelType::u8).terms.size() == 1);
  std::vector<double> weights = gaussian.weights();
  weights[0] = 0;
  CHECK(term_count({gaussian.size(), weights}) != 1);
  weights[0] = 2 * gaussian.at(0, 0);
  CHECK(term_count({gaussian.size(), weights}) != 1);
}

TEST_CASE("integer kernels give exact sums" * doctest::test_suite("core")) {
  const Kernel binomial = as_matrix(Kernel::separable({1, 6, 15, 20, 15, 6, 1}, {1, 6, 15, 20, 15, 6, 1}));
  CHECK(term_count(binomial) == 1);
  std::vector<double> sharpen(81, -1);
  sharpen[40] = 80;
  const Image flat = flat_image({40, 30}, {PixelType::u8}, 201);
  on_every_family([&](const Device& device, const PlanOptions& plan) {
    CHECK(Pipeline(device, plan).convolve(binomial)(flat).at(20, 15) == 823296);
    CHECK(Pipeline(device, plan).convolve({{9, 9}, sharpen})(flat).at(20, 15) == 0);
  });
  const Kernel tenths = Kernel::separable({0.1, 0.2, 0.1}, {10, 20, 10});
  CHECK(Pipeline(Device("cpu"), {.variants = "cpu/separable"}).convolve(tenths)(flat).at(20, 15) == 16 * 201);
}

TEST_CASE("f64 output makes every step's arithmetic float64") {
  const Image input = full_range_noise({90, 70}, {PixelType::u16}, 1);
  const Kernel ones({31, 31}, std::vector<double>(961, 1));
  for (const Device& device : {Device("cpu"), gl_device()}) {
    const Image result = Pipeline(device).convolve(ones).convolve({{1, 1}}).output_type(f64)(input);
    const Image exact = reference::convolve(reference::convolve(input, ones), {{1, 1}});
    CHECK(std::equal(result.view().data(), result.view().row(70), exact.view().data()));
  }
}

TEST_CASE("every CPU variant keeps the rule on hard images") {
  Random random(rounds());
  for (int i = 0; i < hard_kernel_kinds * rounds(); ++i) {
    const Kernel kernel = hard_kernel(i % hard_kernel_kinds, random.integer(9, 17), random);
    for (const Format format : {Format{f32}, Format{f64}, Format{i % 2 == 0 ? f32 : PixelType::u16, 3}})
      check_on_hard_images(Device("cpu"), "cpu/fft", kernel, format, {230, 170}, random);
    check_on_hard_images(Device("cpu"), "cpu/direct", kernel, {f32}, {60, 40}, random);
    if (const std::size_t terms = term_count(kernel); terms > 0)
      check_on_hard_images(Device("cpu"), terms == 1 ? "cpu/separable" : "cpu/low-rank", kernel, {f32},
                           {60, 40}, random);
  }
}

TEST_CASE("every FFT shader keeps the rule on hard images") {
  Random random(rounds());
  const std::array<std::pair<const char*, Format>, 5> cases = {{{"compute/fft-tile:64x64", {f32}},
                                                                {"compute/fft-passes:128x128", {f32}},
                                                                {"compute/fft-tile:32x32", {f32, 2}},
                                                                {"compute/fft-fine:32x32", {f32}},
                                                                {"compute/fft-passes:128x128", {f64}}}};
  int kind = 0;
  for (const auto& [variant, format] : cases) {
    for (int i = 0; i < 2 * rounds(); ++i)
      check_on_hard_images(gl_device(), variant, hard_kernel(kind++ % hard_kernel_kinds, 9, random), format,
                           {130, 100}, random);
  }
}

TEST_CASE("every other family of shaders keeps the rule on hard images") {
  Random random(rounds());
  const auto check = [&](const char* variant, const Kernel& kernel) {
    check_on_hard_images(gl_device(), variant, kernel, {f32}, {40, 20}, random);
  };
  for (const char* variant : {"fragment/texture", "compute/direct:4x1", "compute/strip:4x32",
                              "compute/rows:4x1", "compute/tile:16x16"})
    check(variant, hard_kernel(random.integer(0, hard_kernel_kinds - 1), 3, random));
  for (const char* variant :
       {"fragment/texture-separable", "compute/separable-direct:4x4", "compute/separable-strip:4x16",
        "compute/separable-tile:32x16", "compute/separable-passes:4x2+4x4"})
    check(variant, as_matrix(kernels::gaussian(0.6, Size{9, 7})));
  for (const char* variant :
       {"compute/low-rank-strip:4x16", "compute/low-rank-tile:32x16", "compute/low-rank-passes:4x2+4x4"})
    check(variant, parse_kernel("dog:sigma=0.8"));
}

TEST_CASE("the first choice for a large kernel is an FFT that keeps the rule on every scene") {
  Random random(rounds());
  for (const Scene scene : all_scenes) {
    const Image input = scene_image(scene, {517, 390}, {f32}, rounds());
    const Kernel kernel = kernels::disk(random.integer(12, 30));
    Pipeline pipeline = Pipeline(Device("cpu")).convolve(kernel);
    check_against_reference(pipeline(input), input, kernel, {});
    CHECK(pipeline.last_run().steps[0].variant == "cpu/fft");
  }
}

TEST_CASE("bands of a file keep the rule on hard images") {
  Random random(rounds());
  const ScratchFolder folder;
  const Kernel kernel = kernels::random({31, 31}, rounds());
  FileFilter filter(Pipeline(Device("cpu"), {.variants = "cpu/fft"}).convolve(kernel), {.band_bytes = 1});
  for (int kind = 0; kind < hard_image_kinds; ++kind) {
    const Image input = hard_image(kind, {150, random.integer(600, 700)}, {f32}, random);
    write_image(folder / "in.npy", input);
    int bands = 0;
    filter(folder / "in.npy", folder / "out.npy", [&](double, std::int64_t) { ++bands; });
    CHECK(bands > 1);
    CHECK(conv::expect(input, kernel, {}, f32, 3e6).check(read_image(folder / "out.npy")).fault == "");
  }
}

TEST_CASE("stars on zero stay stars on zero") {
  const Image stars = scene_image(Scene::stars, {400, 300}, {f32});
  const Kernel kernel = kernels::disk(10);
  const Image truth = reference::convolve(stars, kernel);
  for (const Device& device : {Device("cpu"), gl_device()}) {
    const Image result = Pipeline(device, {.variants = "*/fft*"}).convolve(kernel)(stars);
    int wrong = 0;
    for (int y = 0; y < 300; ++y) {
      for (int x = 0; x < 400; ++x)
        wrong += std::abs(result.at(x, y) - truth.at(x, y)) <= 1e-4 * truth.at(x, y) ? 0 : 1;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("an alpha that cancels on a flat field is 0, and so is its colour") {
  const Image flat = flat_image({70, 50}, {PixelType::u8, 4, true}, 201);
  const Kernel slope = Kernel::separable({0.1, 0.3, 0.7}, {0.3, 0.1, 0, -0.1, -0.3});
  for (const char* variant : {"cpu/direct", "cpu/separable", "cpu/fft", "compute/fft-tile:32x32"}) {
    const Image result =
        Pipeline(gl_device(), {.variants = variant}).convolve(slope, {.color = ColorMode::weighted})(flat);
    for (int channel = 0; channel < 4; ++channel) CHECK(result.at(30, 20, channel) == 0);
  }
}

TEST_CASE("the CPU's FFT takes weights of any size, and none at all") {
  const Image input = noise_image({50, 40}, {f32});
  for (const double weight : {0.0, 1e-30, 1e25}) {
    const Kernel kernel({9, 9}, std::vector(81, weight));
    check_against_reference(Pipeline(Device("cpu"), {.variants = "cpu/fft"}).convolve(kernel)(input), input,
                            kernel, {});
  }
}

}  // namespace glconv::test
