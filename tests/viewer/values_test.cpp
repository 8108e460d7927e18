#include <doctest/doctest.h>

#include <numbers>
#include <numeric>
#include <tuple>

#include "glconv/convolution.hpp"
#include "glconv/kernels.hpp"
#include "glconv/pixel.hpp"
#include "viewer/model/kernel_plot.hpp"
#include "viewer/model/tone.hpp"
#include "viewer/model/units.hpp"

namespace glconv::viewer {
namespace {

Statistics of(std::initializer_list<double> values, PixelType type = PixelType::f32) {
  return measure(Image({values}, type));
}

}  // namespace

TEST_CASE("statistics leave out NaN, infinity and alpha") {
  const Statistics floats = of({-2, NAN, 6, INFINITY, 2});
  const Summary summary = floats.summary({});
  CHECK(std::tuple(summary.min, summary.mean(), summary.max, summary.non_finite) == std::tuple(-2, 2, 6, 2));
  const std::vector<int> bins = histogram_of(floats, 0, -2, 6).counts;
  CHECK(std::tuple(bins.front(), bins[64], bins.back()) == std::tuple(1, 1, 1));
  CHECK(std::accumulate(bins.begin(), bins.end(), 0L) == 3);

  Image clear({1, 1}, {PixelType::u8, 2, true});
  clear.set(0, 0, 1, 255);
  CHECK(measure(clear).summary({}).max == 0);
  CHECK(measure(clear).summary(1).max == 255);
  CHECK(of({NAN}).summary({}).peak() == 0);
}

TEST_CASE("every bin of an integer histogram holds equally many levels") {
  Image ramp({200, 1}, {PixelType::u16, 1});
  for (int x = 0; x < 200; ++x) ramp.set(x, 0, 0, 1000 + x);
  CHECK(histogram_of(measure(ramp), 0, 1000, 1199).counts == std::vector(100, 2));
}

TEST_CASE("a result shares the original's scale unless it is signed or normalised") {
  const Statistics original = of({10, 200}, PixelType::u8);
  const auto tone = [&](std::initializer_list<double> result, const Look& look = {}) {
    return choose_tone(Layer::result, of(result), original, look);
  };
  CHECK(tone({20, 100}) == Tone{0, 255});
  CHECK(tone({-30, 100, 300}) == Tone{0, 255});
  CHECK(tone({-80, 0, 60}) == Tone{-80, 80, true});
  CHECK(tone({-80, 0, 60}, {.map = ColorMap::plain}) == Tone{-80, 80, false});
  CHECK(tone({20, 100}, {.range = Range::normalize}) == Tone{20, 100});
  CHECK(tone({20, 20}, {.range = Range::normalize}) == Tone{0, 255});
  CHECK(tone({20, 100}, {.exposure = 1}) == Tone{0, 127.5});
  CHECK(tone({20, 30}, {.linked = false}) == Tone{20, 30});
  CHECK(tone({20, 30}, {.held = {{Layer::original, {5, 50}}}}) == Tone{5, 50});
  CHECK(choose_tone(Layer::error, of({0, 0}), original, {}) == Tone{-1, 1, true});
}

TEST_CASE("only values that fill their type, and colour photographs, are shown on its scale") {
  const auto tone = [](const Statistics& image) { return choose_tone(Layer::original, image, image, {}); };
  CHECK(tone(of({0, 0.5})) == Tone{0, 1});
  CHECK(tone(of({2, 3})) == Tone{2, 3});
  CHECK(tone(of({900, 60000}, PixelType::u16)) == Tone{0, 65535});
  CHECK(tone(of({100, 400}, PixelType::u16)) == Tone{100, 400});
  CHECK(tone(measure(Image({4, 4}, {PixelType::u8, 3}))) == Tone{0, 255});
}

TEST_CASE("a star does not darken the sky, and statistics become exact") {
  Image sky = convert(noise_image({400, 300}, {PixelType::f32}), PixelType::f32, 1, -128);
  sky.set(7, 9, 0, 1e5);
  sky.set(8, 9, 0, NAN);
  const Statistics statistics = measure(sky);
  CHECK(std::pair(statistics.colors.max, statistics.colors.non_finite) == std::pair(1e5, 1L));
  const Tone tone = choose_tone(Layer::original, statistics, statistics, {});
  // The percentiles 0.5 and 99.5 of a normal distribution.
  CHECK(tone.low == doctest::Approx(-2.576 * 50).epsilon(0.05));
  CHECK(tone.high == doctest::Approx(2.576 * 50).epsilon(0.05));
  CHECK(!tone.two_color);
  CHECK(histogram_range(tone, statistics.colors).high < 2 * tone.high);
}

TEST_CASE("a profile has the values along its line") {
  const Image image({{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}, PixelType::u8);
  CHECK(profile(image, {2, 2}, {0, 0}, {}) == std::vector<double>{9, 5, 1});
  CHECK(std::isnan(profile(image, {-1, 0}, {1, 0}, 0).front()));
}

TEST_CASE("lengths and values are given in the file's units, but not a printer's") {
  const auto side = [](const Length& length) { return to_string(shown_pixel_size({length, length}).x); };
  CHECK(side({0.5, "micron"}) == "0.5um");
  CHECK(side({1.0 / 1024, "deg"}) == "3.515625arcsec");
  CHECK(side({1.0 / 72, "inch"}) == "0px");
  CHECK(length_text(round_length(47), "um") == "20 µm");
  CHECK(calibrated_text(10, {.scale = 0.5, .offset = 1, .unit = "Jy"}) == "6 Jy");
}

TEST_CASE("the ends of a narrow scale get the digits that tell them apart") {
  const auto high_end = [](Levels scale, const Calibration& calibration = {}) {
    return calibrated_text(scale.high, calibration, digits_for(scale, calibration, 3));
  };
  CHECK(high_end({0.123, 45.678}) == "45.7");
  CHECK(high_end({0.9991, 1.0009}) == "1.001");
  CHECK(high_end({2e9, 2e9 + 332}) == "2.0000003e+09");
  CHECK(high_end({0, 20}, {.scale = 0.01, .offset = 273}) == "273.2");
  CHECK(high_end({0.1, 0.1}) == "0.1");
}

TEST_CASE("a full or valid result lines up with the original") {
  const Image original = noise_image({9, 8}, {PixelType::u8, 2});
  for (const Shape shape : {Shape::same, Shape::full, Shape::valid}) {
    // Under `same`, this even kernel changes nothing.
    const Image result = reference::conv2(original, {{0, 0, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 0}}, shape);
    CHECK(measure(subtract_original(result, original)).summary({}).peak() == 0);
  }
}

TEST_CASE("the worst pixel is the largest error, and a stray NaN is worse than any") {
  const Image reference({{1, NAN}, {INFINITY, 4}}, PixelType::f64);
  const Discrepancy small = compare(Image({{1.25, NAN}, {INFINITY, 3.5}}, PixelType::f32), reference);
  CHECK(small.worst_pixel == glm::ivec2(1, 1));
  CHECK(small.worst_error == 0.5);
  CHECK(small.error.at(1, 1) == -0.5);
  CHECK(small.error.at(1, 0) == 0);
  CHECK(compare(Image({{99, 7}, {INFINITY, 4}}, PixelType::f32), reference).worst_pixel == glm::ivec2(1, 0));
}

TEST_CASE("values are written with the digits that identify them") {
  CHECK(exact_text(0.1F, PixelType::f32) == "0.1");
  CHECK(exact_text(0.1F, PixelType::f64) == "0.10000000149011612");
  CHECK(exact_text(2147483647, PixelType::i32) == "2147483647");
  CHECK(short_text(65535) == "65535");
  CHECK(short_text(127.4567) == "127.5");
  CHECK(short_text(-0.00001234) == "-1.2e-05");
}

TEST_CASE("the frequency response is the known one") {
  const double gaussian = std::exp(-2 * std::pow(std::numbers::pi * 2 * 0.1, 2));
  CHECK(gains(kernels::gaussian(2), {0.1}, {0})[0] == doctest::Approx(gaussian).epsilon(1e-4));
  const auto edges = gains({{1, 2, 1}, {0, 0, 0}, {-1, -2, -1}}, {0, 0.25}, {0, 0.25});
  const std::vector<double> expected = {0, 0, 8, 4};
  for (std::size_t i = 0; i < expected.size(); ++i) CHECK(edges[i] == doctest::Approx(expected[i]));

  const KernelPlot plot(Kernel::separable({1}, {1, -1}));
  CHECK(plot.gain_across.back() == doctest::Approx(2));
  CHECK(plot.gain_down.back() == doctest::Approx(0));
  CHECK(plot.heat_map.at(0, 0, 0) > plot.heat_map.at(1, 0, 0));
}

}  // namespace glconv::viewer
