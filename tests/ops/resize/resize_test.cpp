#include <doctest/doctest.h>

#include <fmt/core.h>

#include "core/random.hpp"
#include "ops/probe_images.hpp"
#include "ops/resize/problem.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"
#include "support/rounds.hpp"
#include "support/solvers.hpp"
#include "tune/tuner.hpp"

namespace glconv::test {
namespace {

using enum PixelType;
using resize::Method;
using resize::Place;
using resize::Spec;

constexpr std::array filters = {Method::nearest, Method::linear, Method::cubic, Method::lanczos,
                                Method::area};
const std::string one_of_each = "cpu/nearest,cpu/strips:1024,*/direct,*/passes,compute/tile:rows=4";

/// For sizes at which every variant applies.
std::unique_ptr<tuner::Problem> small_problem(const Spec& spec) {
  if (spec.method == Method::pyramid_down) return resize::make_problem(spec, {8, 8}, {4, 4});
  return resize::make_problem(spec, {4, 4}, {8, 8});
}

std::vector<Built> solvers(const Spec& spec, const std::string& names = one_of_each) {
  return build_variants(*small_problem(spec), names);
}

Image resized(const Built& built, const Spec& spec, ImageView whole_input, const Place& place) {
  static_cast<resize::Solver&>(*built.solver).set(place);
  return built.run(whole_input.region(place.input_window),
                   flat_image(place.output_window.size(), spec.input.with(spec.output), 99));
}

Place random_window(const Spec& spec, Size input, Size output, Random& random) {
  const int x = random.integer(0, output.width - 1);
  const int y = random.integer(0, output.height - 1);
  const Rect window{x, y, random.integer(1, output.width - x), random.integer(1, output.height - y)};
  Rect needed = resize::input_window(spec.method, spec.antialias, input, output, window);
  const int spare = random.integer(0, std::min(needed.x, needed.y));
  needed = {needed.x - spare, needed.y - spare, needed.width + spare, needed.height + spare};
  return {input, output, needed, window};
}

/// The whole image has to match the reference, and windows of it the whole, bit for bit.
void check_case(const Spec& spec, Size input, Size output, const std::string& names, Random& random) {
  INFO(fmt::format("{} {} of {} {} to {} {}", to_string(spec.method), spec.antialias, to_string(input),
                   to_string(spec.input), to_string(output), to_string(spec.output)));
  Image image = full_range_noise(input, spec.input, random.integer(1, 1000));
  for (const double odd : {double{NAN}, double{INFINITY}, 0.0})
    set_pixel(image, random.integer(0, input.width - 1), random.integer(0, input.height - 1), odd);

  const Place place = Place::whole(input, output);
  const tuner::Expectation expected = resize::expect(spec, image, place);
  for (const Built& built : solvers(spec, names)) {
    INFO(built.name);
    const Image whole = resized(built, spec, image, place);
    CHECK(expected.check(whole).fault == "");
    for (int i = 0; i < 2; ++i) {
      const Place tile = random_window(spec, input, output, random);
      CHECK(same_bytes(resized(built, spec, image, tile), Image(whole.view().region(tile.output_window))));
    }
  }
}

void check_random_case(Format format, PixelType type, const std::string& names, Random& random) {
  const Spec spec{static_cast<Method>(random.integer(0, 6)), random.integer(0, 3) > 0, format, type};
  const auto any_size = [&] {
    return Size{random.integer(1, 2 << random.integer(2, 8)), random.integer(1, 2 << random.integer(1, 5))};
  };
  Size input = any_size(), output = any_size();
  if (spec.method == Method::pyramid_down) output = resize::halved(input);
  if (spec.method == Method::pyramid_up) input = resize::halved(output);
  check_case(spec, input, output, names, random);
}

}  // namespace

TEST_SUITE("core") {
  TEST_CASE("every resize variant passes its probes") {
    for (const Spec& spec :
         {Spec{Method::lanczos, true, {f32}, f32}, Spec{Method::area, true, {u8, 4, true}, u8}}) {
      const std::vector<tuner::Probe> probes = small_problem(spec)->probes();
      for (const Built& built : solvers(spec, spec.output == f32 ? "" : one_of_each))
        CHECK(built.fault(probes) == "");
    }
  }

  TEST_CASE("resize shaders match the reference, and their tiles the whole") {
    Random random(rounds());
    for (int i = 0; i < 12 * rounds(); ++i) check_random_case({f32}, f32, one_of_each, random);
    for (int i = 0; i < 6 * rounds(); ++i) check_random_case({u8, 4, true}, u8, one_of_each, random);
  }

  TEST_CASE("resize holds between 1 pixel and 30000") {
    for (const Method method : {Method::lanczos, Method::area}) {
      const Spec spec{method, true, {f32}, f32};
      for (const Built& built : solvers(spec, "cpu/strips:1024,*/passes")) {
        const int length = built.storage == Storage::texture ? 16000 : 30000;
        for (const Size line : {Size{length, 1}, Size{1, length}}) {
          for (const Image& image : {full_range_noise(line, {f32}, 1), flat_image(line, {f32}, 201.3)}) {
            for (const Size output : {Size{1, 1}, Size{line.height / 100 + 2, line.width / 100 + 2}}) {
              CHECK(built.fault(image, resize::expect(spec, image, Place::whole(line, output))) == "");
            }
          }
          const Image dot({{7.25}}, f32);
          CHECK(same_bytes(built.run(dot, Image(line, {f32})), flat_image(line, {f32}, 7.25)));
        }
      }
    }
  }
}

TEST_CASE("resize on the CPU takes all types and channel counts, on every instruction set") {
  Random random(rounds());
  on_every_target([&] {
    for (int i = 0; i < 49 * rounds(); ++i) {
      const int channels = i % 11 == 0 ? 37 : random.integer(1, 5);
      const bool alpha = channels % 2 == 0 && random.integer(0, 1) == 1;
      check_random_case({static_cast<PixelType>(i % 7), channels, alpha}, static_cast<PixelType>(i / 7 % 7),
                        "cpu/nearest,cpu/strips:1024", random);
    }
    for (int i = 0; i < 12; ++i) {
      const PixelType type = std::array{u8, u16, f32}[i % 3];
      const Spec spec{Method::area, true, {type, 1 + i % 4}, type};
      check_case(spec, {106, 8}, {53, 4}, "cpu/strips:1024", random);
    }
    // Lanczos overshoots both ends of the range, in several strips and bands.
    check_case({Method::lanczos, true, {u8, 3}, u8}, {500, 40}, {1100, 97}, "cpu/strips:1024", random);
    check_case({Method::cubic, true, {f32}, u8}, {1400, 180}, {900, 70}, "cpu/strips:1024", random);
  });
}

TEST_CASE("resize shaders take the other types") {
  Random random(rounds());
  for (const auto& [format, output] : {std::pair{Format{u16, 3}, f16}, {{i16, 2, true}, i32}, {{i32}, f64}})
    check_random_case(format, output, "compute/tile:rows=2,fragment/direct", random);
}

TEST_CASE("one resize solver serves more windows than it keeps tables for") {
  Random random(rounds());
  const Image image = full_range_noise({90, 60}, {f32}, 1);
  for (const Method method : {Method::nearest, Method::cubic}) {
    const Spec spec{method, true, {f32}, f32};
    for (const Built& built : solvers(spec, "cpu/nearest,cpu/strips:1024,compute/tile:rows=4")) {
      const Image whole = resized(built, spec, image, Place::whole(image.size(), {37, 70}));
      for (int i = 0; i < 100; ++i) {
        const Place tile = random_window(spec, image.size(), whole.size(), random);
        CHECK(same_bytes(resized(built, spec, image, tile), Image(whole.view().region(tile.output_window))));
      }
    }
  }
}

TEST_CASE("resize on the CPU writes nothing beside its output") {
  for (const Format format : {Format{u8, 3}, Format{f32}}) {
    const Image image = full_range_noise({202, 14}, format, 1);
    for (const Method method : {Method::nearest, Method::area}) {
      const std::vector<Built> built = solvers({method, true, format, format.type}, "cpu/*");
      for (const Size size : {Size{101, 7}, Size{75, 5}, Size{333, 19}}) {
        Image framed = flat_image({size.width + 40, size.height + 2}, format, 99);
        Image expected = framed;
        const Rect inside{3, 1, size.width, size.height};
        copy_pixels(built[0].run(image, Image(size, format)), expected.view().region(inside));
        const Surface from = image.view(), to = framed.view().region(inside);
        built[0].solver->run({&from, 1}, {&to, 1});
        CHECK(same_bytes(framed, expected));
      }
    }
  }
}

TEST_CASE("resize gives Pillow's and OpenCV's values") {
  struct Known {
    Method method;
    std::vector<double> values;
  };
  const Image input({{10, 200, 30, 0, 90, 250, 40}}, f32);
  const std::vector<Known> cases = {
      {Method::nearest, {200, 0, 250}},
      {Method::nearest, {10, 200, 200, 30, 0, 90, 250, 250, 40}},
      {Method::linear, {95.71429, 54.70588, 140.71428}},
      {Method::linear, {10, 136.66667, 124.44444, 23.33333, 0, 70, 178.88889, 180, 40}},
      {Method::cubic, {94.23387, 51.91697, 142.66129}},
      {Method::cubic, {1.00592, 151.07143, 141.45404, 11.61866, 0, 62.9904, 200.42525, 193.92857, 30.05917}},
      {Method::lanczos, {89.71796, 58.38589, 141.99152}},
      {Method::lanczos,
       {-5.57894, 150.04794, 157.64737, -1.27244, -0, 51.46754, 220.16786, 190.17451, 23.34911}},
      {Method::area, {94.28571, 34.28572, 137.14285}},
      {Method::pyramid_down, {107.5, 67.5, 100.625, 151.25}},
      {Method::pyramid_up, {57.5, 105, 155, 115, 47.5, 15, 15, 45, 98.75, 170, 203.75, 145, 66.25}},
      {Method::pyramid_up, {57.5, 105, 155, 115, 47.5, 15, 15, 45, 98.75, 170, 203.75, 145, 66.25, 40}},
  };
  for (const auto& [method, values] : cases) {
    const Spec spec{method, true, {f32}, f32};
    const Place place = Place::whole(input.size(), {static_cast<int>(values.size()), 1});
    for (int x = 0; x < place.output.width; ++x)
      CHECK(std::abs(resize::answers_at(spec, input, place, {x, 0})[0].value - values[x]) < 1e-4);
  }
}

TEST_CASE("a resize to the same size is a copy, and flat integers stay flat") {
  Image image = full_range_noise({37, 9}, {f32, 2, true}, 1);
  image.set(3, 3, 0, NAN);
  image.set(5, 5, 1, 0);
  const Image flat = flat_image({700, 90}, {u16}, 65534);
  for (const Method method : filters) {
    for (const Built& built : solvers({method, true, image.format(), f32}, "cpu/*,fragment/direct"))
      CHECK(same_bytes(built.run(image, Image(image.size(), image.format())), image));
    for (const Built& built : solvers({method, true, {u16}, u16}, "cpu/*")) {
      for (const Size size : {Size{3, 1}, Size{259, 133}, Size{5000, 40}})
        CHECK(same_bytes(built.run(flat, Image(size, {u16})), flat_image(size, {u16}, 65534)));
    }
  }
}

TEST_CASE("the tuner plans a resize on either side") {
  const auto problem = resize::make_problem({Method::lanczos, true, {f32}, f32}, {300, 200}, {111, 74});
  detail::DeviceState& device = gl_device().state();
  const PlanOptions options{.effort = Effort::measure};
  CHECK(tuner::make_plan(device, nullptr, *problem, options).storage == Storage::host);
  CHECK(tuner::make_plan(device, device.context(), *problem, {}).fallback == "");
}

TEST_CASE("resize refuses sizes and windows that do not fit") {
  const auto plan = [](Method method, Size input, Size output) {
    return resize::make_problem({method, true, {u8}, u8}, input, output);
  };
  CHECK_THROWS_AS(plan(Method::linear, {4, 4}, {0, 4}), InvalidArgument);
  CHECK_THROWS_AS(plan(Method::pyramid_down, {5, 4}, {2, 2}), InvalidArgument);
  CHECK_THROWS_AS(plan(Method::pyramid_up, {3, 2}, {7, 4}), InvalidArgument);
  CHECK_THROWS_AS(resize::parse_method("bicubic"), InvalidArgument);
  CHECK(resize::parse_method("lanczos") == Method::lanczos);

  const Spec spec{Method::cubic, true, {u8}, u8};
  const Place too_little{{20, 20}, {10, 10}, {0, 0, 10, 10}, {0, 0, 5, 5}};
  CHECK_THROWS_AS(resized(solvers(spec, "cpu/*")[0], spec, Image({20, 20}, {u8}), too_little),
                  InvalidArgument);
}

}  // namespace glconv::test
