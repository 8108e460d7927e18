#include <cmath>

#include <doctest/doctest.h>

#include "core/random.hpp"
#include "ops/conv/expect.hpp"
#include "ops/conv/problem.hpp"
#include "ops/conv/volume/problem.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"
#include "support/hard_data.hpp"
#include "support/rounds.hpp"
#include "support/solvers.hpp"
#include "tune/device_state.hpp"

namespace glconv::conv {
namespace {

using doctest::Contains;

Image row_of(std::initializer_list<double> values, PixelType type = PixelType::f32) {
  Image image({static_cast<int>(values.size()), 1}, {type});
  for (int x = 0; x < image.width(); ++x) image.set(x, 0, 0, values.begin()[x]);
  return image;
}

void for_values(Image& image, const std::function<void(int x, int y, int z, int channel)>& visit) {
  for (int row = 0; row < image.height() * image.depth(); ++row) {
    for (int i = 0; i < image.width() * image.channels(); ++i)
      visit(i / image.channels(), row % image.height(), row / image.height(), i % image.channels());
  }
}

/// Scattered ones, from none to nearly all, and sometimes a mask.
void make_gaps(Image& image, Random& random) {
  const double share = std::array{0.0, 0.002, 0.02, 0.3, 0.97}[random.integer(0, 4)];
  const int left = random.integer(0, 2 * image.width());
  const int top = random.integer(0, image.height() - 1);
  const double infinite_share = random.integer(0, 3) == 0 ? 0.003 : 0;
  for_values(image, [&](int x, int y, int z, int channel) {
    if (random.uniform() < infinite_share) image.set(x, y, z, channel, x % 2 == 0 ? INFINITY : -INFINITY);
    if (random.uniform() < share || (x >= left && y >= top)) image.set(x, y, z, channel, NAN);
  });
}

Kernel random_blur(Size size, Random& random) {
  const int kind = random.integer(0, 3);
  const auto weights = [&](std::int64_t count) {
    std::vector<double> made(count);
    for (double& weight : made) {
      weight = kind == 0   ? random.integer(0, 3)
               : kind == 1 ? std::pow(10, random.uniform(-6, 0))
                           : random.uniform(0.1, 1);
    }
    made[random.integer(0, static_cast<int>(count) - 1)] = 1;
    return made;
  };
  if (random.integer(0, 1) == 0) return {size, weights(size.volume())};
  return Kernel::separable(weights(size.height), weights(size.width), weights(size.depth));
}

/// Checks a random convolution of an image or a volume by the variants that `names` picks.
void check_random(Random& random, bool is_volume,
                  const std::function<std::string(const tuner::Problem&)>& names) {
  const auto length = [&](int doublings) { return random.integer(1, 2 << random.integer(0, doublings)); };
  const auto one_in = [&](int count) { return random.integer(1, count) == 1; };
  const PixelType type = std::array{PixelType::f32, PixelType::f32, PixelType::f32,
                                    PixelType::f64, PixelType::f16, PixelType::u8}[random.integer(0, 5)];
  Format format{type, one_in(2) ? 1 : random.integer(2, 4)};
  format.alpha = format.channels % 2 == 0 && !is_volume;
  const Size size{length(7), length(is_volume ? 4 : 6), is_volume ? length(2) : 1};
  const Size taps{length(is_volume ? 2 : 4), length(is_volume ? 2 : 4), is_volume ? 1 + length(1) : 1};
  Image input = is_volume
                    ? noise_image(size, format, random.integer(1, 1000))
                    : test::hard_image(random.integer(0, test::hard_image_kinds - 1), size, format, random);
  if (!is_integer(type)) make_gaps(input, random);
  const Kernel kernel = random_blur(taps, random);

  ConvOptions options{.correlate = one_in(2), .normalize = one_in(2)};
  options.missing = one_in(2) ? Missing::keep : Missing::interpolate;
  options.border = {static_cast<BorderMode>(random.integer(0, 4)), one_in(2) ? 0 : 37.1};
  if (is_integer(type) || one_in(6)) options.border = Border::constant(NAN);
  const bool fits = taps.width <= size.width && taps.height <= size.height && taps.depth <= size.depth;
  options.shape = static_cast<Shape>(random.integer(0, fits ? 2 : 1));
  if (!is_volume) options.color = static_cast<ColorMode>(random.integer(0, 5));
  if (one_in(3)) options.anchor = {random.integer(0, taps.width - 1), random.integer(0, taps.height - 1)};
  if (one_in(3) && is_volume) options.anchor_plane = random.integer(0, taps.depth - 1);
  if (one_in(3)) options.scale = -2.5, options.offset = 300.1;
  const PixelType output = one_in(3) ? static_cast<PixelType>(random.integer(0, 6)) : PixelType::f32;

  INFO(to_string(size), " ", to_string(format), " to ", to_string(output), " under ", to_string(taps), ", ",
       to_string(options.missing), ", ", to_string(options.border), ", ", to_string(options.shape), ", ",
       to_string(options.color));
  std::unique_ptr<tuner::Problem> problem;
  if (is_volume) problem = std::make_unique<volume::Problem>(kernel, options, format, output, size);
  if (!is_volume) problem = std::make_unique<Problem>(kernel, options, format, output, size);
  const tuner::Expectation expected = expect(input, kernel, options, output, 1e6);
  for (const test::Built& variant : test::build_variants(*problem, names(*problem)))
    CHECK(variant.fault(input, expected) == "");
}

/// One of the shader variants that apply and whose names hold this text, or else the CPU's.
std::string any_shader(const tuner::Problem& problem, std::string_view text, Random& random) {
  std::vector<tuner::Variant> variants =
      problem.shader_variants(test::gl_device().state().context_for_shaders());
  std::erase_if(variants, [&](const tuner::Variant& variant) {
    return std::isinf(variant.estimate) || variant.name.find(text) == std::string::npos;
  });
  return variants.empty() ? "cpu/*" : variants[random.integer(0, static_cast<int>(variants.size()) - 1)].name;
}

TEST_CASE("missing pixels spread, are filled in, or stay" * doctest::test_suite("core")) {
  const Image image = row_of({2, NAN, 6, 10, NAN, NAN, NAN, INFINITY, 1});
  const Kernel kernel{{1, 2, 1}};
  const double inf = INFINITY;
  const double nan = NAN;
  for (const Device& device : {Device("cpu"), test::gl_device()}) {
    const auto result = [&](const Image& input, const Kernel& weights, const ConvOptions& options) {
      return Pipeline(device).convolve(weights, options).verify()(input);
    };
    test::check_values(result(image, kernel, {}), {{nan, nan, nan, nan, nan, nan, nan, nan, inf}});
    const Image filled = result(image, kernel, {.missing = Missing::interpolate});
    const std::array<double, 9> expected{8, 16, 88.0 / 3, 104.0 / 3, 40, nan, inf, inf, inf};
    const Image plain = reference::convolve(image, kernel, {.missing = Missing::interpolate});
    const Image kept = result(image, kernel, {.missing = Missing::keep});
    for (int x = 0; x < image.width(); ++x) {
      const auto is_right = [&](double got) {
        return std::isnan(expected[x]) ? std::isnan(got)
                                       : got == expected[x] || std::abs(got - expected[x]) < 1e-5;
      };
      CHECK(is_right(filled.at(x, 0, 0)));
      CHECK(is_right(plain.at(x, 0, 0)));
      CHECK((std::isnan(image.at(x, 0, 0)) ? std::isnan(kept.at(x, 0, 0)) : is_right(kept.at(x, 0, 0))));
    }
    test::check_values(result(row_of({1, 2, 4, NAN, 8}), Kernel{{1, 0, -1}}, {.missing = Missing::keep}),
                       {{1, 3, nan, 4, nan}});
    test::check_values(result(row_of({4, 8, 4}, PixelType::u8), Kernel{{1, 1, 1}},
                              {.border = Border::constant(NAN), .missing = Missing::keep}),
                       {{18, 16, 18}});
  }
}

TEST_CASE("the planes of a zero border are known") {
  Image volume({1, 1, 2}, {PixelType::f32});
  volume.set(0, 0, 0, 0, 6);
  volume.set(0, 0, 1, 0, NAN);
  const Kernel kernel({1, 1, 3}, {1, 1, 1});
  const ConvOptions options{.border = Border::constant(0), .missing = Missing::interpolate};
  const tuner::Expectation expected = expect(volume, kernel, options, PixelType::f32, 1e6);
  CHECK(reference::convolve(volume, kernel, options).at(0, 0, 0) == 9);
  const volume::Problem problem(kernel, options, volume.format(), PixelType::f32, volume.size());
  for (const test::Built& variant : test::build_variants(problem, "cpu/*"))
    CHECK(variant.fault(volume, expected) == "");
}

TEST_CASE("negative weights cannot interpolate") {
  const ConvOptions options{.missing = Missing::interpolate};
  CHECK_THROWS_WITH_AS(Pipeline().convolve(Kernel{{1, -1}}, options), Contains("negative weights"),
                       InvalidArgument);
  CHECK_THROWS_AS(reference::convolve(row_of({1}), Kernel::separable({1, -1}, {1, 2}), options),
                  InvalidArgument);
  CHECK_NOTHROW(Pipeline().convolve(Kernel::separable({-1, -1}, {-1, -2}), options));
  CHECK_NOTHROW(Pipeline().convolve(Kernel{{-1, -2}}, {.normalize = true, .missing = Missing::interpolate}));
  Pipeline edges = Pipeline::parse("sobel(in)");
  CHECK_THROWS_WITH_AS(edges.missing(Missing::interpolate), Contains("sobel"), InvalidArgument);
  CHECK(edges.text() == Pipeline::parse("sobel(in)").text());
}

TEST_CASE("a pipeline decides for the steps that leave missing pixels to it") {
  const auto text_of = [](const char* formula) { return Pipeline::parse(formula).text(); };
  Pipeline pipeline =
      Pipeline::parse("box(in, size=3, missing=auto) - box(in, size=5, missing=interpolate)", Device("cpu"));
  const Image image = row_of({3, 3, NAN, 3, 3});
  CHECK(std::isnan(pipeline(image).at(1, 0, 0)));
  pipeline.missing(Missing::keep).convolve(Kernel{{2}});
  CHECK(Pipeline(pipeline).text() == text_of("convolve(box(in, size=3, missing=keep) - box(in, size=5, "
                                             "missing=interpolate), [2], missing=keep)"));
  const Image kept = pipeline(image);
  for (int x = 0; x < 5; ++x)
    CHECK((x == 2 ? std::isnan(kept.at(x, 0, 0)) : std::abs(kept.at(x, 0, 0)) < 1e-4));
  CHECK(std::isnan(pipeline.missing(Missing::automatic)(image).at(1, 0, 0)));

  Pipeline blur = Pipeline::parse("gaussian(in, sigma=2)").missing(Missing::keep);
  const Layout layout{{9, 9}, {PixelType::u16}};
  CHECK(blur.output_format(layout.format) == layout.format);
  CHECK(blur.lineage({&layout, 1}).keeps_levels);
  CHECK(blur.linear_steps().has_value());
}

TEST_CASE("every CPU variant makes up for missing pixels") {
  Random random(test::rounds());
  test::on_every_target([&] {
    for (int round = 0; round < 150 * test::rounds(); ++round)
      check_random(random, round % 3 == 0, [](const tuner::Problem&) { return "cpu/*"; });
  });
}

TEST_CASE("shaders make up for missing pixels" * doctest::test_suite("core")) {
  Random random(test::rounds());
  for (int round = 0; round < 10 * test::rounds(); ++round) {
    const auto* text = std::array{"compute/", "compute/", "fragment/", "compute/", "fft"}[round % 5];
    check_random(random, round % 4 == 3,
                 [&](const tuner::Problem& problem) { return any_shader(problem, text, random); });
  }
}

}  // namespace
}  // namespace glconv::conv
