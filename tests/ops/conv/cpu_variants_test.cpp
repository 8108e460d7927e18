#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <functional>
#include <set>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "cpu/targets.hpp"

#include <hwy/targets.h>

#include "core/random.hpp"
#include "cpu/scratch.hpp"
#include "glconv/error.hpp"
#include "glconv/kernels.hpp"
#include "ops/conv/cpu/variants.hpp"
#include "ops/conv/expect.hpp"
#include "ops/conv/problem.hpp"
#include "ops/probe_images.hpp"
#include "tune/specimen.hpp"

namespace glconv::conv {
namespace {

using Names = std::set<std::string>;

struct Case {
  Image input;
  Kernel kernel;
  ConvOptions options = {};
  PixelType output = PixelType::f32;
};

void run(tuner::Solver& solver, ImageView input, MutableView output) {
  const Surface in = input;
  const Surface out = output;
  solver.run({&in, 1}, {&out, 1});
}

void for_each_solver(const Case& problem,
                     const std::function<void(const std::string&, tuner::Solver&)>& use) {
  const Problem posed(problem.kernel, problem.options, problem.input.format(), problem.output,
                      problem.input.size());
  for (const tuner::Variant& variant : posed.cpu_variants()) {
    if (std::isinf(variant.estimate)) {
      CHECK_THROWS_AS(variant.build(), Unsupported);
    } else {
      use(variant.name, *variant.build());
    }
  }
}

/// A solver must not count on what its scratch memory holds.
void soil_spare_scratch() {
  std::vector<cpu::Scratch> blocks;
  for (std::size_t bytes = 4096; bytes < 200'000; bytes += bytes / 3)
    std::memset(blocks.emplace_back(bytes).data(), 0xff, bytes);
}

/// Checks every variant that applies against the reference, and names them.
Names check(const Case& problem, double most_products = 1e6) {
  const tuner::Expectation expectation =
      expect(problem.input, problem.kernel, problem.options, problem.output, most_products);
  Names names;
  for_each_solver(problem, [&](const std::string& name, tuner::Solver& solver) {
    Image result = expectation.poison();
    soil_spare_scratch();
    run(solver, problem.input, result);
    INFO(name, " on ", to_string(problem.input.size()), ": ", solver.identity());
    CHECK(expectation.check(result).fault == "");
    names.insert(name);
  });
  return names;
}

std::vector<double> random_weights(Random& random, std::int64_t count, double low, double zeros) {
  std::vector<double> weights(count);
  for (double& weight : weights) weight = random.uniform() < zeros ? 0 : random.uniform(low, 1) * 2 / count;
  return weights;
}

/// Dense if `rank` is 0.
Kernel random_kernel(Random& random, Size size, int rank, double low = 0, double zeros = 0) {
  if (rank == 0) return {size, random_weights(random, size.area(), low, zeros)};
  std::vector<double> sum(size.area());
  for (int term = 0; term < rank; ++term) {
    Kernel pair = Kernel::separable(random_weights(random, size.height, low, zeros),
                                    random_weights(random, size.width, low, zeros));
    if (rank == 1 && random.integer(0, 1) == 0) return pair;
    std::ranges::transform(sum, pair.weights(), sum.begin(), std::plus());
  }
  return {size, sum};
}

void fill(Image& image, Rect rect, double value, int first_channel = 0) {
  for (int y = rect.y; y < std::min(rect.y + rect.height, image.height()); ++y) {
    for (int x = rect.x; x < std::min(rect.x + rect.width, image.width()); ++x) {
      for (int channel = first_channel; channel < image.channels(); ++channel)
        image.set(x, y, channel, value);
    }
  }
}

void scatter(Random& random, Image& image, int count, double value) {
  for (int i = 0; i < count; ++i) {
    const int x = random.integer(0, image.width() - 1);
    const int y = random.integer(0, image.height() - 1);
    image.set(x, y, random.integer(0, image.channels() - 1), value);
  }
}

/// Most are faint, and a few are a million times brighter than the sky.
void add_stars(Random& random, Image& image, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i)
    scatter(random, image, 1, 1000 / std::pow(random.uniform(0.01, 1), 3));
}

Case random_problem(Random& random) {
  const auto length = [&](int doublings) { return random.integer(1, 2 << random.integer(0, doublings)); };
  const auto one_in = [&](int count) { return random.integer(1, count) == 1; };
  Format format{static_cast<PixelType>(random.integer(0, 6)), random.integer(1, 5)};
  format.alpha = format.channels % 2 == 0 && !one_in(4);
  const Size size{length(7), length(6)};
  const Size taps{length(5), length(4)};
  Case problem{noise_image(size, format, random.integer(1, 1000)),
               random_kernel(random, taps, random.integer(0, 2), one_in(2) ? -1 : 0, one_in(3) ? 0.3 : 0)};
  problem.output = static_cast<PixelType>(random.integer(0, 6));
  ConvOptions& options = problem.options;
  options.border = {static_cast<BorderMode>(random.integer(0, 4)), one_in(2) ? 0 : 37.1};
  options.shape =
      static_cast<Shape>(random.integer(0, taps.width <= size.width && taps.height <= size.height ? 2 : 1));
  options.color = static_cast<ColorMode>(random.integer(0, 5));
  if (options.color == ColorMode::luma && format.color_channels() != 3) options.color = ColorMode::first;
  options.correlate = one_in(2);
  if (one_in(3)) options.anchor = {random.integer(0, taps.width - 1), random.integer(0, taps.height - 1)};
  if (one_in(3)) options.scale = -2.5, options.offset = 300.1;
  if (one_in(3)) fill(problem.input, {0, 0, size.width / 2, size.height}, 0, format.channels - 1);
  if (one_in(3) && format.type != PixelType::f16) add_stars(random, problem.input, size.area() / 300);
  if (one_in(3) && !is_integer(format.type)) {
    for (const double value : {NAN, INFINITY, -INFINITY}) scatter(random, problem.input, 2, value);
  }
  return problem;
}

/// With the kernel's own anchor and shape.
Case with_kernel(Case problem, Kernel kernel) {
  problem.kernel = std::move(kernel);
  problem.options.anchor.reset();
  if (problem.options.shape == Shape::valid) problem.options.shape = Shape::same;
  return problem;
}

Case random_box(Random& random) {
  const Size size{random.integer(1, 2 << random.integer(0, 9)), random.integer(1, 2 << random.integer(0, 6))};
  const double weight =
      random.integer(0, 1) == 0 ? 1 : random.uniform(-1, 1) / static_cast<double>(size.area());
  return with_kernel(random_problem(random),
                     Kernel::separable(std::vector(size.height, weight), std::vector(size.width, 1.0)));
}

Case random_integers(Random& random) {
  const bool is_mean = random.integer(0, 1) == 0;
  const auto factor = [&] {
    std::vector<double> weights(random.integer(1, 6), 1.0);
    for (double& weight : std::span(weights).subspan(1)) weight = random.integer(is_mean ? 0 : -2, 3);
    return weights;
  };
  const Kernel kernel = Kernel::separable(factor(), factor());
  Case problem = with_kernel(random_problem(random), is_mean ? kernel.normalized() : kernel);
  problem.input = full_range_noise(problem.input.size(), {PixelType::u8, problem.input.channels()}, 1);
  problem.options.color = ColorMode::each;
  problem.options.border.value = std::floor(problem.options.border.value);
  if (is_mean) problem.output = PixelType::u8;
  return problem;
}

Case random_stencil(Random& random) {
  const Size taps{random.integer(1, 5), random.integer(1, 5)};
  const double zeros = std::max(1 - 6.0 / static_cast<double>(taps.area()), 0.0);
  Case problem = with_kernel(random_problem(random), random_kernel(random, taps, 0, -1, zeros));
  problem.output = random.integer(0, 1) == 0 ? PixelType::f32 : PixelType::f64;
  const Size size = random.integer(0, 9) == 0 ? Size{17000, 2} : problem.input.size();
  problem.input = noise_image(size, {problem.output, problem.input.channels()});
  for (const double value : {NAN, INFINITY, -INFINITY}) scatter(random, problem.input, 1, value);
  problem.options.color = ColorMode::each;
  problem.options.scale = 1;
  problem.options.offset = 0;
  return problem;
}

Case random_signal(Random& random) {
  const Size taps{random.integer(1, 2 << random.integer(0, 8)), 1};
  Case problem =
      with_kernel(random_problem(random),
                  random.integer(0, 2) == 0 ? kernels::box(taps) : random_kernel(random, taps, 0, -1, 0.1));
  problem.input = noise_image({random.integer(60, 80 << random.integer(0, 7)), 1}, problem.input.format());
  if (!is_integer(problem.input.type())) scatter(random, problem.input, 1, NAN);
  return problem;
}

Kernel disk(int radius) {
  const int width = 2 * radius + 1;
  std::vector<double> weights(Size{width, width}.area());
  for (int i = 0; i < width * width; ++i) {
    weights[i] = std::hypot(i % width - radius, i / width - radius) <= radius ? 1 : 0;
  }
  return Kernel({width, width}, weights).normalized();
}

TEST_CASE("every CPU variant solves random problems on every instruction set") {
  Random random(1);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    CHECK(cpu::target().name == std::string_view(hwy::TargetName(target)));
    Names used;
    for (int i = 0; i < 200; ++i) used.merge(check(random_problem(random), 1e5));
    for (int i = 0; i < 60; ++i) used.merge(check(random_box(random), 1e5));
    for (int i = 0; i < 60; ++i) used.merge(check(random_integers(random), 1e5));
    for (int i = 0; i < 40; ++i) used.merge(check(random_stencil(random), 1e5));
    for (int i = 0; i < 30; ++i) used.merge(check(random_signal(random), 1e5));
    CHECK(used == Names{"cpu/direct", "cpu/separable", "cpu/low-rank", "cpu/fft", "cpu/box", "cpu/integer",
                        "cpu/stencil"});
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("CPU variants keep flat images flat under long kernels") {
  for (const Size size : {Size{31, 31}, Size{127, 127}, Size{1501, 1}, Size{1, 1501}, Size{20001, 1}}) {
    for (const double level : {0.1, 201.0, 65535.0}) {
      Image flat({70, 9}, {PixelType::f32});
      fill(flat, {0, 0, 70, 9}, level);
      check({flat, Kernel(size, std::vector<double>(size.area(), 1)).normalized()}, 1e4);
    }
  }
}

TEST_CASE("box sums neither drift nor carry a bright pixel along") {
  for (const Size box : {Size{201, 201}, Size{1, 16000}, Size{65001, 1}}) {
    Image flat({150, 420}, {PixelType::f32});
    fill(flat, {0, 0, 150, 420}, 0.1);
    flat.set(3, 2, 0, 1e30);
    const Problem posed(kernels::box(box), {}, flat.format(), PixelType::f32, flat.size());
    const tuner::Expectation expected = expect(flat, kernels::box(box), {}, PixelType::f32, 3e6);
    Image result = expected.poison();
    const std::vector<tuner::Variant> variants = posed.cpu_variants();
    run(*std::ranges::find(variants, "cpu/box", &tuner::Variant::name)->build(), flat, result);
    CHECK(expected.check(result).fault == "");
  }
}

TEST_CASE("every CPU variant passes on the specimen of its class") {
  Random random(7);
  for (int i = 0; i < 90; ++i) {
    const Case one = (i % 3 == 0 ? random_problem : i % 3 == 1 ? random_box : random_integers)(random);
    const Problem posed(one.kernel, one.options, one.input.format(), one.output, one.input.size());
    for (const tuner::Variant& variant : posed.cpu_variants()) {
      INFO(variant.name, " for ", posed.key());
      if (std::isfinite(variant.estimate)) CHECK(tuner::validate_on_specimen(posed, variant).fault == "");
    }
  }
}

TEST_CASE("NaN and Inf reach only the sums where they meet a non-zero tap") {
  Random random(2);
  Image image = noise_image({150, 70}, {PixelType::f32});
  fill(image, {60, 20, 30, 10}, NAN);
  fill(image, {120, 50, 4, 3}, INFINITY);
  scatter(random, image, 3, -INFINITY);
  for (const Kernel& kernel :
       {Kernel{{1, 0, -1}, {2, 0, -2}, {1, 0, -1}}, disk(6), random_kernel(random, {9, 8}, 2, -1),
        random_kernel(random, {7, 9}, 1, -1), random_kernel(random, {9, 9}, 0, -1, 0.8)}) {
    check({image, kernel}, 2e6);
  }
  check({noise_image({40, 30}, {PixelType::u8}), disk(4), {.border = Border::constant(NAN)}});
}

TEST_CASE("very bright pixels stay local") {
  Random random(3);
  for (const PixelType type : {PixelType::f32, PixelType::f64}) {
    Image image = noise_image({160, 120}, {type});
    scatter(random, image, 2, 1e9);
    scatter(random, image, 3, -3e5);
    fill(image, {100, 80, 13, 13}, 1e20);
    check({image, disk(5), {}, type}, 3e6);
    fill(image, {100, 80, 13, 13}, -FLT_MAX / 2);
    check({image, random_kernel(random, {11, 11}, 1).normalized(), {}, type}, 3e6);
  }
}

TEST_CASE("CPU variants filter star fields with masked regions under large kernels") {
  Random random(6);
  for (const int channels : {1, 3}) {
    Image sky = noise_image({300, 200}, {PixelType::f32, channels});
    add_stars(random, sky, std::int64_t{500} * channels);
    fill(sky, {0, 150, 90, 50}, NAN);
    check({sky, disk(20)}, 3e6);
    check({sky, random_kernel(random, {45, 33}, 0, -1), {.border = Border::constant(1e6)}}, 3e6);
  }
}

TEST_CASE("CPU variants keep their accuracy near both ends of the float range") {
  Random random(7);
  for (const double gain : {1e-36, 1e35}) {
    Image image = noise_image({50, 40}, {PixelType::f32});
    for (int i = 0; i < 2000; ++i) image.set(i % 50, i / 50, 0, image.at(i % 50, i / 50) * gain);
    check({image, random_kernel(random, {9, 9}, 1)});
    check({image, random_kernel(random, {9, 9}, 2), {.scale = 1 / gain / gain}});
  }
}

TEST_CASE("weighted colour is exactly zero where filtered alpha is") {
  Random random(4);
  Image image = noise_image({70, 50}, {PixelType::u8, 4, true});
  fill(image, {0, 0, 70, 50}, 0, 3);
  fill(image, {30, 20, 8, 8}, 255, 3);
  const Kernel slope = Kernel::separable({0.1, 0.3, 0.7}, {0.3, 0.1, 0, -0.1, -0.3});
  for (const Kernel& kernel : {disk(4), random_kernel(random, {9, 9}, 2), slope}) {
    check({image, kernel, {.color = ColorMode::weighted}}, 2e6);
  }
}

TEST_CASE("one CPU solver takes views of any size and row stride, and stays inside them") {
  Random random(5);
  const Format format{PixelType::f32, 3};
  const Case problem{noise_image({700, 90}, format), random_kernel(random, {5, 7}, 1)};
  const auto upside_down = [](MutableView view) {
    Strides strides = view.strides();
    strides.row = -strides.row;
    return MutableView(view.row(view.height() - 1), view.size(), view.format(), strides);
  };
  for_each_solver(problem, [&](const std::string& name, tuner::Solver& solver) {
    for (const Size size : {Size{3, 2}, Size{700, 90}, Size{65, 33}}) {
      const Rect inner{1, 1, size.width, size.height};
      Image input({size.width + 2, size.height + 2}, format);
      std::memset(input.view().data(), 0xff, input.view().row_bytes() * input.height());
      Image output = input;
      const Image untouched = input;
      const MutableView from = upside_down(input.view().region(inner));
      const MutableView to = upside_down(output.view().region(inner));
      copy_pixels(noise_image(size, format), from);
      run(solver, from, to);
      INFO(name, " on ", to_string(size));
      CHECK(expect(from, problem.kernel, {}, format.type, 3e5).check(to).fault == "");
      copy_pixels(untouched.view().region(inner), to);
      CHECK(std::memcmp(output.view().data(), untouched.view().data(),
                        input.view().row_bytes() * input.height()) == 0);
    }
  });
}

}  // namespace
}  // namespace glconv::conv
