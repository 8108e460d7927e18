// Each function against the standard library, on every family of variants.
#include <numbers>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "graph/formulas.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"

namespace glconv::test {
namespace {

const std::vector<double> hard_values = {NAN,   INFINITY, -INFINITY, 0,     1,    -1,  2,     -2,    3,
                                         7,     21,       -21,       0.5,   -0.5, 2.5, 0.999, 1.001, 1e-6,
                                         -1e-6, 1e-25,    3e25,      -3e25, 80,   -80, 0.3,   100.25};

struct Function {
  std::string text;
  double (*expected)(double a, double b);
  /// Relative, in float32. Without one the result is exact.
  double tolerance = 0;
};

const std::vector<Function> checked = {
    {"a + b", [](double a, double b) { return a + b; }},
    {"a * b", [](double a, double b) { return a * b; }},
    {"a / b", [](double a, double b) { return a / b; }, 4e-7},
    {"min(a, b)", [](double a, double b) { return std::isunordered(a, b) ? NAN : std::min(a, b); }},
    {"max(a, b)", [](double a, double b) { return std::isunordered(a, b) ? NAN : std::max(a, b); }},
    {"a < b", [](double a, double b) { return a < b ? 1.0 : 0.0; }},
    {"a >= b", [](double a, double b) { return a >= b ? 1.0 : 0.0; }},
    {"a != b", [](double a, double b) { return a != b ? 1.0 : 0.0; }},
    {"where(a, b, 5)", [](double a, double b) { return a != 0 ? b : 5; }},
    {"a * 0", [](double a, double) { return a * 0; }},
    {"sign(a)", [](double a, double) { return a > 0   ? 1
                                              : a < 0 ? -1
                                                      : a; }},
    {"round(a)", [](double a, double) { return std::rint(a); }},
    {"ceil(a)", [](double a, double) { return std::ceil(a); }},
    {"isfinite(a) + 2 * isnan(b)",
     [](double a, double b) { return (std::isfinite(a) ? 1.0 : 0.0) + (std::isnan(b) ? 2 : 0); }},
    {"sqrt(a)", [](double a, double) { return std::sqrt(a); }, 4e-7},
    {"hypot(a, b)", [](double a, double b) { return std::isunordered(a, b) ? NAN : std::hypot(a, b); }, 6e-7},
    {"exp(a)", [](double a, double) { return std::exp(a); }, 2e-5},
    {"log(a)", [](double a, double) { return std::log(a); }, 6e-7},
    {"log1p(a)", [](double a, double) { return std::log1p(a); }, 2e-6},
    {"tanh(a)", [](double a, double) { return std::tanh(a); }, 2e-6},
    {"asinh(a)", [](double a, double) { return std::asinh(a); }, 2e-6},
    {"asin(a)", [](double a, double) { return std::asin(a); }, 2e-6},
    {"atan2(a, b)", [](double a, double b) { return std::atan2(a, b); }, 6e-7},
    {"sin(clamp(a, -3, 3)) + 2", [](double a, double) { return std::sin(std::clamp(a, -3.0, 3.0)) + 2; },
     6e-7},
    {"cos(clamp(a, -200, 200)) + 2",
     [](double a, double) { return std::cos(std::clamp(a, -200.0, 200.0)) + 2; }, 1e-5},
    {"a ** b", [](double a, double b) { return std::pow(a, b); }, 3e-5},
    {"a ** 3", [](double a, double) { return a * a * a; }, 3e-7},
};

Pipeline parsed(const std::string& text, const Device& device, const PlanOptions& options) {
  return Pipeline::parse(text, device, options).verify();
}

void check_function(const Function& function, PixelType type, const Device& device,
                    const PlanOptions& options) {
  const auto count = static_cast<int>(hard_values.size());
  std::vector<Image> inputs(2, Image({count, count}, {type}));
  for (int i = 0; i < count * count; ++i) {
    inputs[0].set(i % count, i / count, 0, hard_values[i % count]);
    inputs[1].set(i % count, i / count, 0, hard_values[i / count]);
  }
  Pipeline pipeline = parsed("a = in; b = input(); " + function.text + ", b", device, options);
  const Image result = run_on(pipeline, inputs).front();
  Image stored({1, 1}, {type});
  for (int i = 0; i < count * count; ++i) {
    const double a = inputs[0].at(i % count, i / count);
    const double b = inputs[1].at(i % count, i / count);
    // Infinite bases and exponents have rules of their own, which the manual leaves out.
    if (function.text == "a ** b" && !std::isfinite(a + b)) continue;
    stored.set(0, 0, 0, function.expected(a, b));
    const double wanted = stored.at(0, 0);
    const double got = result.at(i % count, i / count);
    const double tolerance = function.tolerance * (type == PixelType::f64 ? 0x1p-26 : 1);
    if (got == wanted || (std::isnan(got) && std::isnan(wanted)) ||
        std::abs(got - wanted) <= tolerance * std::abs(wanted) + 1.2e-38)
      continue;
    FAIL_CHECK(function.text << " of " << a << " and " << b << " is " << got << ", not " << wanted);
    return;
  }
}

Image grey(std::initializer_list<std::initializer_list<double>> rows) { return {rows, PixelType::f32}; }

Image one_pixel(const std::vector<double>& values, Format format) {
  Image image({1, 1}, format);
  for (int i = 0; i < format.channels; ++i) image.set(0, 0, i, values[i]);
  return image;
}

std::vector<double> channels_of(const Image& image) {
  std::vector<double> values(image.channels());
  for (int i = 0; i < image.channels(); ++i) values[i] = image.at(0, 0, i);
  return values;
}

}  // namespace

TEST_CASE("each function is right on zeros, NaN, Inf and extremes") {
  on_every_tier([](const Device& device, const PlanOptions& options) {
    for (const Function& function : checked) check_function(function, PixelType::f32, device, options);
  });
  for (const Function& function : checked) check_function(function, PixelType::f64, Device("cpu"), {});
}

TEST_CASE("whole numbers divide exactly" * doctest::test_suite("core")) {
  on_every_tier([](const Device& device, const PlanOptions& options) {
    Pipeline pipeline =
        parsed("a = x * 977 - 50000; b = y - 20.0 + (y >= 20); a // b, a % b", device, options);
    const std::vector<Image> results = run_on(pipeline, {Image({203, 61}, {})});
    int wrong = 0;
    for (int i = 0; i < 203 * 61; ++i) {
      const double a = i % 203 * 977 - 50000;
      const int row = i / 203;
      const double b = row - 20 + (row >= 20 ? 1 : 0);
      wrong += results[0].at(i % 203, i / 203) != std::floor(a / b) ||
                       results[1].at(i % 203, i / 203) != a - b * std::floor(a / b)
                   ? 1
                   : 0;
    }
    CHECK(wrong == 0);
  });
}

TEST_CASE("channels are picked, merged and mixed, and alpha passes through") {
  const Image rgba = one_pixel({10, 20, 40, 128}, {PixelType::u8, 4, true});
  const std::vector<std::pair<std::string, std::vector<double>>> cases = {
      {"255 - in", {245, 235, 215, 128}},
      {"in * [1 0.5 0]", {10, 10, 0, 128}},
      {"in / in[0]", {1, 2, 4, 128}},
      {"merge(in[2], 7, in[0])", {40, 7, 10}},
      {"with_alpha(colors(in), alpha(in) / 2)", {10, 20, 40, 64}},
      {"color_matrix(in, [0 0 1 5; 1 1 0 0; 2 0 0 0])", {45, 30, 20, 128}},
      {"channel_max(in)", {40, 128}},
      {"where(in[0] > 50, in, with_alpha(in, 3))", {10, 20, 40, 3}},
      {"in - min(in)", {0, 10, 30, 128}},
      {"mean(in, channels=each)", {10, 20, 40}},
      {"lookup(in[0], [0 0 100; 50 200 0], high=20)", {25, 100, 50}},
      {"lookup(in, [5 6 7], low=10, high=30, interpolate=false)", {5, 6, 7, 128}}};
  on_every_tier([&](const Device& device, const PlanOptions& options) {
    for (const auto& one : cases) {
      CAPTURE(one.first);
      CHECK(channels_of(parsed(one.first, device, options)(rgba)) == one.second);
    }
  });
}

TEST_CASE("tables and samples keep a NaN to where it has weight") {
  on_every_tier([](const Device& device, const PlanOptions& options) {
    check_values(parsed("lookup(in, [10 20 40])", device, options)(grey({{-5, 0.5, 1, 9, NAN}})),
                 {{10, 15, 20, 40, NAN}});
    check_values(parsed("sample(in, x - 0.5, 1 - y)", device, options)(grey({{1, 3, NAN}, {4, 8, 16}})),
                 {{4, 6, 12}, {1, 2, NAN}});
    check_values(
        parsed("in / mean(in, skip_nan=true) + max(in, skip_nan=true)", device, options)(grey({{1, 3, NAN}})),
        {{3.5, 4.5, NAN}});
  });
}

TEST_CASE("noise is the same on every device, and has the moments of its distribution") {
  const std::string text = "seed = parameter(5); noise(in, seed, uniform), noise(in, seed)";
  const std::vector<Image> blank = {Image({301, 200}, {PixelType::f32, 2})};
  Pipeline on_cpu = parsed(text, Device("cpu"), {});
  const std::vector<Image> expected = run_on(on_cpu, blank);
  on_every_tier([&](const Device& device, const PlanOptions& options) {
    Pipeline pipeline = parsed(text, device, options);
    const std::vector<Image> results = run_on(pipeline, blank);
    CHECK(same_bytes(results[0], expected[0]));
    check_close(results[1], expected[1], 1e-5);
    CHECK(largest_difference(run_on(pipeline.set("seed", 6), blank)[0], expected[0]) > 0.9);
  });
  const auto measured = [&](const std::string& formula, int which) {
    return parsed(formula, Device("cpu"), {})(expected[which]).at(0, 0);
  };
  CHECK(measured("mean(in)", 0) == doctest::Approx(0.5).epsilon(0.003));
  CHECK(measured("mean(in ** 2)", 1) == doctest::Approx(1).epsilon(0.01));
  CHECK(measured("mean(in ** 4)", 1) == doctest::Approx(3).epsilon(0.03));
  for (const char* other :
       {"in[1]", "convolve(in[0], [0 0 1], border=wrap)", "convolve(in[0], [0; 0; 1], border=wrap)"})
    CHECK(std::abs(measured(std::string("mean(in[0] * ") + other + ")", 1)) < 0.015);
}

TEST_CASE("a filtered statistic of integers is not rounded") {
  Image image({2, 1}, {PixelType::u8});
  image.set(0, 0, 0, 5);
  CHECK(Pipeline::parse("gaussian(mean(in), sigma=1)", Device("cpu"))(image).at(0, 0) ==
        doctest::Approx(2.5));
}

TEST_CASE("the result keeps an integer type just where every value fits it") {
  const std::vector<std::pair<std::string, PixelType>> cases = {
      {"255 - in", PixelType::u8},
      {"in + 1", PixelType::f32},
      {"sqrt(gaussian(in * in))", PixelType::u8},
      {"in > 3", PixelType::u8},
      {"in / in", PixelType::f32},
      {"abs(in - gaussian(in))", PixelType::u8},
      {"in * parameter('g', 1)", PixelType::f32},
      {"in * parameter('g', 1, 0, 1)", PixelType::u8},
      {"mean(in)", PixelType::f32},
      {"gaussian(mean(in), sigma=1)", PixelType::f32},
      {"resize(mean(in) / 2, like=in)", PixelType::f32},
      {"gaussian(convert(mean(in), u8), sigma=1)", PixelType::u8},
      {"min(in, mean(in))", PixelType::u8},
      {"convert(in / 7, u16)", PixelType::u16},
      {"lookup(in, [0 300])", PixelType::f32},
      {"resize(in, 2)", PixelType::u8},
      {"in / 255", PixelType::f32},
      {"in / 2", PixelType::u8},
      {"noise(in, 0, uniform)", PixelType::f32},
      {"round(in / 100)", PixelType::u8},
      {"box(in > 9)", PixelType::f32},
      {"resize(in > 9, 0.5, method=area)", PixelType::f32},
      {"resize(in > 9, 0.5, method=nearest)", PixelType::u8},
      {"pyramid_down(in > 9)", PixelType::f32},
      {"gaze_blur(in > 9, 0)", PixelType::f32},
      {"decode_srgb(in // 32, white=7)", PixelType::f32},
      {"(in > 9) * mean(in > 9)", PixelType::f32},
      {"(in > 9) * max(in > 9)", PixelType::u8},
      {"min(in, convert(in, f32))", PixelType::f32},
      {"in * 256 + convert(in, u16)", PixelType::u16},
      {"in * 200 + convert(in, u16) * 0", PixelType::u16}};
  for (const auto& one : cases) {
    CAPTURE(one.first);
    CHECK(Pipeline::parse(one.first).output_format({PixelType::u8}).type == one.second);
  }
  CHECK(Pipeline::parse("in + 1").output_format({PixelType::i32}).type == PixelType::f64);
  const std::vector<Layout> mixed = {{{1, 1}, {PixelType::f16}}, {{1, 1}, {PixelType::f64}}};
  CHECK(Pipeline::parse("in * input('b')").output_layouts(mixed).front().format.type == PixelType::f64);
  CHECK(Pipeline::parse("sample(in, x / 2, y)").output_format({PixelType::u8, 4, true}).type ==
        PixelType::u8);
  CHECK(Pipeline::parse(example_formula("bloom")).output_format({PixelType::u8, 3}).type == PixelType::u8);
}

TEST_CASE("a constant or an input beyond float32 widens the arithmetic") {
  const Device cpu("cpu");
  check_values(Pipeline::parse("in * 1e-60 * 1e60 > 2", cpu)(grey({{1, 3}})), {{0, 1}});
  check_values(Pipeline::parse("in - 16777216", cpu)(Image({{16777217}}, PixelType::i32)), {{1}});
  check_values(Pipeline::parse("in == 16777217", cpu)(grey({{16777216}})), {{0}});
  Pipeline scaled = Pipeline::parse("in * parameter('g', 1) * 1e30 > 0", cpu);
  scaled(grey({{1}}));
  check_values(scaled.set("g", 1e-50)(grey({{1, 0}})), {{1, 0}});
  Pipeline grain = Pipeline::parse("noise(in, parameter('seed', 1700000000))", cpu);
  CHECK(grain(grey({{0}})).at(0, 0) != Pipeline(grain).set("seed", 1700000001)(grey({{0}})).at(0, 0));
}

TEST_CASE("sums of products pass their checks, though a fused multiply-add hides an overflow") {
  on_every_tier([](const Device& device, const PlanOptions& options) {
    for (const char* text :
         {"mix(in, in, in)", "in * (1 - in) + in * in", "((in + 1) ** 2 - in ** 2 - 1) / 2"})
      check_values(parsed(text, device, options)(grey({{2, -3}})), {{2, -3}});
  });
}

TEST_CASE("premultiplied colours follow a new alpha, and do not mix with straight ones") {
  const Device cpu("cpu");
  const Image premultiplied = one_pixel({50, 100}, {PixelType::f32, 2, true, true});
  CHECK(Pipeline::parse("with_alpha(in, 10)", cpu)(premultiplied).at(0, 0) == 5);
  Pipeline mixing = Pipeline::parse("mix(in, input('other'), 0.5)", cpu);
  CHECK_THROWS_WITH(run_on(mixing, {premultiplied, one_pixel({128, 100}, {PixelType::f32, 2, true})}),
                    doctest::Contains("premultiplied"));
}

TEST_CASE("a pixel's sine and power do not depend on its neighbours") {
  for (const std::string function : {"sin", "cos", "exp"}) {
    const std::string text =
        fmt::format("max((x % 8 > 0) & ({0}(x / 37) != {0}(where(x % 8, x / 37, 1e6))))", function);
    CHECK(Pipeline::parse(text, Device("cpu"))(Image({400, 1}, {})).at(0, 0) == 0);
  }
}

TEST_CASE("either end of a wide interval may be rounded outwards when it is stored") {
  Pipeline pipeline = Pipeline::parse("log(1 + (in / 3 * 3 <= in))", Device("cpu")).verify();
  CHECK(pipeline(Image({{3}}, PixelType::f16)).at(0, 0) == 0.693359375);
}

TEST_CASE("a tiny quotient below zero is floored to -1") {
  on_every_tier([](const Device& device, const PlanOptions& options) {
    check_values(parsed("in // 2.5", device, options)(grey({{-1e-7, -1e-30, 1e-7, -2.5, 2.5}})),
                 {{-1, -1, 0, -1, 1}});
  });
}

TEST_CASE("an infinite divisor leaves Python's quotient and remainder") {
  on_every_tier([](const Device& device, const PlanOptions& options) {
    const auto of = [&](const char* text) { return parsed(text, device, options)(grey({{-3, 0, 3}})); };
    check_values(of("in // inf"), {{-1, 0, 0}});
    check_values(of("in // -inf"), {{0, 0, -1}});
    check_values(of("clamp(in % inf, -9, 9)"), {{9, 0, 3}});
    check_values(of("clamp(in % -inf, -9, 9)"), {{-3, 0, -9}});
  });
}

TEST_CASE("steps whose results a program turns out not to read are left out") {
  on_every_tier([](const Device& device, const PlanOptions& options) {
    const Image image = grey({{1, 2, 3}, {4, 5, 6}});
    for (const char* text : {"blur = 0; disk(in, 6) if blur else in * 1", "merge(disk(in, 6), in)[1]",
                             "where(0, mean(in), in)", "where(0, mean(disk(in, 6)), in)"})
      check_values(parsed(text, device, options)(image), {{1, 2, 3}, {4, 5, 6}});
  });
}

TEST_CASE("powers and their logarithms are exact, and a remainder stays below its divisor") {
  on_every_tier([](const Device& device, const PlanOptions& options) {
    const auto holds = [&](const std::string& text, int count) {
      return parsed("min(" + text + ")", device, options)(Image({count, 1}, {})).at(0, 0) == 1;
    };
    CHECK(holds("log2(2 ** (x - 60)) == x - 60", 120));
    CHECK(holds("(log10(10 ** x) == x) & (floor(log2(2 ** (x + 6) - 1)) == x + 5)", 11));
    CHECK(holds("x ** parameter('b', 2) == x * x", 4000));
    CHECK(holds("((x * 1e7 + 1e10) % 3 < 3) & (x % inf == x)", 4000));
  });
}

TEST_CASE("a sample weights colour by alpha, and a statistic in linear light is not encoded") {
  const Device cpu("cpu");
  Image pair({2, 1}, {PixelType::u8, 4, true});
  for (const auto& [x, channel] : {std::pair{0, 0}, {0, 3}, {1, 1}}) pair.set(x, 0, channel, 255);
  CHECK(channels_of(Pipeline::parse("sample(in, x + 0.5, y)", cpu)(pair)) ==
        std::vector<double>{255, 0, 0, 128});
  CHECK(Pipeline::parse("sum(in > 100)", cpu).linear_light()(pair).at(0, 0) == 2);
}

TEST_CASE("each colour of a mosaic has noise of its own") {
  const Pipeline whole = Pipeline::parse("noise(in)", Device("cpu"));
  const Image blank({4, 4}, {});
  const auto on = [&](double x, double y) { return whole.on_lattice({{8, 8}, {4, 4}, {2, 2}, x, y})(blank); };
  CHECK(largest_difference(on(0, 0), on(1, 0)) > 0.5);
  CHECK(largest_difference(on(0, 1), on(1, 0)) > 0.5);
}

}  // namespace glconv::test
