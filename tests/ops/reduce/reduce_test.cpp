#include <doctest/doctest.h>

#include <fmt/core.h>
#include <oneapi/tbb/task_arena.h>

#include "core/random.hpp"
#include "ops/probe_images.hpp"
#include "ops/reduce/problem.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"
#include "support/rounds.hpp"
#include "support/solvers.hpp"

namespace glconv::test {
namespace {

using enum PixelType;
using enum reduce::Statistic;
using reduce::Spec;

void check_probes(const Spec& spec, const std::string& names) {
  INFO(fmt::format("statistic {}, skipping {}, {} to {}", static_cast<int>(spec.statistic), spec.skips_nan,
                   to_string(spec.input), to_string(spec.output)));
  const auto problem = reduce::make_problem(spec, {9, 9});
  const std::vector<tuner::Probe> probes = problem->probes();
  for (const Built& built : build_variants(*problem, names)) CHECK(built.fault(probes) == "");
}

Image on_cpu(const Spec& spec, ImageView image) {
  Image result({1, 1}, spec.result());
  const Surface from = image, to = result.view();
  reduce::make_problem(spec, image.size())->cpu_variants()[0].build()->run({&from, 1}, {&to, 1});
  return result;
}

}  // namespace

TEST_SUITE("core") {
  TEST_CASE("every reduction variant passes its probes") {
    check_probes({mean, false, {f32}, f32}, "");
    for (const Spec& spec : {Spec{minimum, false, {f32}, f32}, Spec{maximum, true, {f16, 2}, f32},
                             Spec{mean, true, {f32, 2}, f32}, Spec{sum, false, {i16, 3}, f32}})
      check_probes(spec, "cpu/*,compute/tree:rows=4,fragment/*");
  }
}

TEST_CASE("reduction shaders take float64 and 8-bit pixels") {
  for (const Spec& spec :
       {Spec{mean, true, {f64}, f64}, Spec{sum, false, {i32}, f32}, Spec{maximum, false, {u8, 4, true}, f32}})
    check_probes(spec, "compute/tree:rows=4");
}

TEST_CASE("a sum of integers is exact, however large its parts") {
  Image image = flat_image({1500, 600}, {i16}, 32767);
  copy_pixels(flat_image({1500, 300}, {i16}, -32767), image.view().region({0, 0, 1500, 300}));
  image.set(7, 7, 0, -32766);
  const auto problem = reduce::make_problem({sum, false, {i16}, f32}, image.size());
  for (const Built& built : build_variants(*problem, "cpu/*,compute/tree:rows=4,fragment/*"))
    CHECK(built.run(image, Image({1, 1}, {f32})).at(0, 0) == 1);
}

TEST_CASE("reductions on the CPU take all types and channel counts, on every instruction set") {
  Random random(rounds());
  on_every_target([&] {
    for (int i = 0; i < 56 * rounds(); ++i) {
      const Format format{static_cast<PixelType>(i % 7), i % 9 == 0 ? 37 : random.integer(1, 6)};
      const Spec spec{static_cast<reduce::Statistic>(i % 4), i % 8 < 4, format,
                      random.integer(0, 1) == 0 ? f32 : f64};
      Image image =
          full_range_noise({random.integer(2, 300), random.integer(1, 600 / format.channels / 4)}, format, i);
      image.set(1, 0, 0, NAN);
      const ImageView part = image.view().region({1, 0, image.width() - 1, image.height()});
      const Image result = on_cpu(spec, part);
      CHECK(reduce::expect(spec, part).check(result).fault == "");
      CHECK(same_bytes(result, on_cpu(spec, Image(part))));
    }
  });
  for (const auto statistic : {sum, mean}) check_probes({statistic, false, {f64, 2}, f64}, "cpu/*");
}

TEST_CASE("reductions give known values") {
  const Image image({{3, NAN, -7}, {0.5, 12, 1.5}}, f32);
  const auto of = [&](reduce::Statistic statistic, bool skips_nan) {
    return on_cpu({statistic, skips_nan, {f32}, f64}, image).at(0, 0);
  };
  CHECK(of(minimum, true) == -7);
  CHECK(of(maximum, true) == 12);
  CHECK(of(sum, true) == 10);
  CHECK(of(mean, true) == 2);
  for (const auto statistic : {minimum, maximum, sum, mean}) CHECK(std::isnan(of(statistic, false)));
  CHECK_THROWS_AS(reduce::make_problem({sum, false, {u8}, u8}, {4, 4}), InvalidArgument);
  CHECK_THROWS_AS(reduce::make_problem({sum, false, {u8}, f32}, {4, 0}), InvalidArgument);
}

TEST_CASE("sums of 10^8 pixels keep their bound") {
  // Rows that all lie in one place need no memory.
  const auto repeated = [](const Image& row) {
    Strides strides = row.view().strides();
    strides.row = 0;
    return ImageView(row.view().data(), {10000, 10000}, row.format(), strides);
  };
  const double tenths =
      on_cpu({sum, false, {f64}, f64}, repeated(flat_image({10000, 1}, {f64}, 0.1))).at(0, 0);
  CHECK(std::abs(tenths - 1e7) <= 1e-14 * 1e7);
  CHECK(on_cpu({sum, false, {u16}, f64}, repeated(flat_image({10000, 1}, {u16}, 65535))).at(0, 0) == 65535e8);
}

TEST_CASE("a sum does not depend on the number of threads") {
  const Image image = full_range_noise({900, 700}, {f64}, 1);
  const Spec spec{sum, false, {f64}, f64};
  Image alone;
  tbb::task_arena(1).execute([&] { alone = on_cpu(spec, image); });
  CHECK(same_bytes(alone, on_cpu(spec, image)));
}

}  // namespace glconv::test
