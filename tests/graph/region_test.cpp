// Regions and tiles against whole images.
#include <algorithm>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "core/random.hpp"
#include "graph/formulas.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"
#include "support/rounds.hpp"

namespace glconv::test {
namespace {

std::vector<Layout> layouts_of(const std::vector<Image>& images) {
  std::vector<Layout> layouts(images.size());
  std::ranges::transform(images, layouts.begin(), [](const Image& image) {
    return Layout{image.size(), image.format()};
  });
  return layouts;
}

/// From copies of just what it needs.
Image region_of(Pipeline& pipeline, const std::vector<Image>& inputs, Rect region) {
  const std::vector<Layout> layouts = layouts_of(inputs);
  std::vector<Image> needed;
  for (const Need& need : pipeline.needs(region, layouts))
    needed.emplace_back(inputs[need.input].view().region(need.rect));
  Image result(region.size(), pipeline.output_layouts(layouts).front().format);
  pipeline.run_region(region, layouts, std::vector<ImageView>(needed.begin(), needed.end()),
                      std::array{result.view()});
  return result;
}

void check_regions(const std::string& text, Size size, const Device& device, Random& random) {
  INFO(text, " on ", to_string(size));
  Pipeline pipeline = Pipeline::parse(text, device);
  const std::vector<Image> inputs = inputs_for(pipeline, size);
  const Image whole = run_on(pipeline, inputs).front();
  const auto span_in = [&](int length, int kind) {
    const int part = random.integer(1, std::min(length, 40));
    return std::pair(kind == 0 ? 0 : kind == 1 ? length - part : random.integer(0, length - part), part);
  };
  for (int kind = 0; kind < 9; ++kind) {
    const auto [x, width] = span_in(whole.width(), kind % 3);
    const auto [y, height] = span_in(whole.height(), kind / 3);
    const std::string region = fmt::format("{},{} {}x{}", x, y, width, height);
    CAPTURE(region);
    check_close(region_of(pipeline, inputs, {x, y, width, height}),
                whole.view().region({x, y, width, height}), 2e-5);
  }
}

}  // namespace

TEST_CASE("any region of a random formula is that of the whole result") {
  Random random(rounds());
  for (int round = 0; round < 40 * rounds(); ++round)
    check_regions(random_formula(static_cast<std::uint64_t>(round) * rounds(), true),
                  {random.integer(6, 260), random.integer(3, 200)}, Device("cpu"), random);
}

TEST_CASE("regions of what depends on places, sizes and whole images") {
  Random random(1);
  for (const Device& device : {Device("cpu"), gl_device()}) {
    for (const char* text :
         {"gaze_blur(in, 2600, 20, slope=0.1)", "map_blur(in, x / 15)", "in / mean(in) + width",
          "sample(in, width - x, y / 2)", "resize(in, size=100x77, method=lanczos)",
          "pyramid_up(pyramid_down(in), in)", "box(in, size=9, shape=full, border=wrap)"})
      check_regions(text, {2701, 30}, device, random);
  }
}

TEST_CASE("a region needs its surroundings, and under wrap the far edge too, but no more") {
  const std::vector<Layout> layouts(2, {{1000, 1000}, {}});
  const auto needs = [&](const std::string& text, Rect region) {
    std::vector<std::pair<int, Rect>> all;
    for (const Need& need : Pipeline::parse(text).needs(region, layouts))
      all.emplace_back(need.input, need.rect);
    return all;
  };
  using Needs = std::vector<std::pair<int, Rect>>;
  CHECK(needs("box(sobel(in), size=5) * input('b')", {100, 200, 10, 20}) ==
        Needs{{0, {97, 197, 16, 26}}, {1, {100, 200, 10, 20}}});
  CHECK(needs("box(in, size=5, border=wrap) + x(input('b'))", {0, 0, 1000, 10}) ==
        Needs{{0, {0, 998, 1000, 2}}, {0, {0, 0, 1000, 12}}});
  CHECK_THROWS_AS(needs("in + input('b')", {990, 0, 11, 1}), InvalidArgument);
}

TEST_CASE("graphs go through a small device in tiles") {
  const Device small = capped_gl_device("texture=128");
  for (int round = 0; round < 3 * rounds(); ++round) {
    const std::string text = random_formula(100 + round * rounds(), true);
    CAPTURE(text);
    Pipeline whole = Pipeline::parse(text, Device("cpu"));
    Pipeline tiled = Pipeline::parse(text, small);
    const std::vector<Image> inputs = inputs_for(whole, {301, 203});
    check_close(run_on(tiled, inputs).front(), run_on(whole, inputs).front(), 2e-5);
    for (const StepReport& step : tiled.last_run().steps) CHECK(step.fallback == "");
  }
}

TEST_CASE("an image that is only just too large for the device goes in tiles") {
  Pipeline tiled = Pipeline::parse("in + x - y", capped_gl_device("version=3.3,texture=1024"));
  Pipeline whole = Pipeline::parse(tiled.text(), Device("cpu"));
  for (const Size size : {Size{1030, 9}, Size{1030, 1025}, Size{9, 1030, 2}}) {
    const Image image = noise_image(size, {PixelType::u8});
    CHECK(same_bytes(tiled(image), whole(image)));
    CHECK(tiled.last_run().steps.front().fallback == "");
  }
}

TEST_CASE("products, stereo and pixel operations are tiled like all else") {
  const Device small = capped_gl_device("texture=128,buffer=2500000");
  if (!small.info().limits.compute_shaders) return;
  const Device cpu("cpu");
  const Image a = noise_image({90, 1200}, {});
  const Image b = noise_image({700, 90}, {}, 2);
  Gemm product(small);
  check_close(product(a, b), Gemm(cpu)(a, b), 1e-5);
  CHECK(product.last_run().fallback == "");

  const Image left = noise_image({1100, 700}, {PixelType::u8});
  const Image right = noise_image({1100, 700}, {PixelType::u8}, 2);
  const StereoOptions options{.min_disparity = -3, .max_disparity = 12, .radius = 4};
  StereoMatcher matcher(small, options);
  CHECK(same_bytes(matcher(left, right), StereoMatcher(cpu, options)(left, right)));
  CHECK(matcher.last_run().fallback == "");

  PixelOps pixels(small);
  Image wide(left.size(), {});
  pixels.convert(left, wide, 0.5);
  CHECK(same_bytes(wide, convert(left, PixelType::f32, 0.5)));
  CHECK(pixels.last_run().fallback == "");
}

}  // namespace glconv::test
