// Each variant of the rank filters and the bilateral filter against its reference, on seeded cases.
#include <cstring>
#include <set>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "ops/edge_preserving/spec.hpp"
#include "ops/probe_images.hpp"
#include "ops/rank/problem.hpp"
#include "support/devices.hpp"
#include "support/hard_data.hpp"
#include "support/rounds.hpp"
#include "support/solvers.hpp"

namespace glconv::test {
namespace {

using Names = std::set<std::string>;

Footprint random_footprint(Random& random, int longest) {
  const int kind = random.integer(0, 9);
  const int side = 3 + 2 * random.integer(0, 2);
  if (kind < 3) return Footprint::box(kind == 0 ? Size{3, 3, 3} : Size{side, side});
  if (kind == 3) return Footprint(kernels::pixels_within(random.uniform(1, longest / 2.0)));
  const bool is_deep = random.integer(0, 2) == 0;
  const int most = is_deep ? longest / 3 : longest;
  const Size size{random.integer(1, most), random.integer(1, most), is_deep ? random.integer(2, most) : 1};
  std::vector<double> cells(size.volume(), 1);
  for (std::size_t i = 1; kind > 7 && i < cells.size(); ++i) cells[i] = random.integer(0, 1);
  const auto anywhere = [&](int length) { return random.integer(0, length - 1); };
  const glm::ivec3 anchor{anywhere(size.width), anywhere(size.height), anywhere(size.depth)};
  return Footprint(Kernel(size, cells)).anchored_at(anchor);
}

struct Drawn {
  Drawn(Random& random, const Footprint& footprint) : around{footprint, {}} {
    constexpr std::array constants = {0.0, 7.0, -2.5, double{NAN}};
    constexpr std::array modes = {Missing::spread, Missing::interpolate, Missing::keep};
    around.border = {static_cast<BorderMode>(random.integer(0, 4)), constants[random.integer(0, 3)]};
    around.missing = modes[random.integer(0, 2)];
    Format format{static_cast<PixelType>(random.integer(0, 6)), std::max(1, random.integer(-2, 4))};
    if (random.integer(0, 3) == 0) format.type = PixelType::u8;
    format.alpha = format.channels % 2 == 0 && random.integer(0, 1) == 0;
    output = random.integer(0, 3) == 0 ? static_cast<PixelType>(random.integer(0, 6)) : format.type;

    const bool is_deep = footprint.size().depth > 1;
    const int most = random.integer(0, 4) == 0 ? 4 : is_deep ? 40 : 150;
    const Size size{random.integer(1, 2 * most), random.integer(1, most),
                    is_deep ? random.integer(2, 12) : 1};
    const Image planes = hard_image(random.integer(0, hard_image_kinds - 1),
                                    {size.width, size.height * size.depth}, format, random);
    image = Image(size, format);
    std::memcpy(image.view().data(), planes.view().data(), size.volume() * format.pixel_bytes());
    const int odd_values = is_integer(format.type) ? 0 : std::array{0, 6, 5000}[random.integer(0, 2)];
    for (int i = 0; i < odd_values; ++i) {
      const glm::ivec3 at{random.integer(0, size.width - 1), random.integer(0, size.height - 1),
                          random.integer(0, size.depth - 1)};
      image.set(at.x, at.y, at.z, i % format.channels, i == 1 ? INFINITY : i == 2 ? -INFINITY : NAN);
    }
  }

  /// Returns the families of the variants that ran.
  Names check(const tuner::Problem& problem, const std::string& names,
              tuner::Expectation::VolumeReference reference) const {
    INFO(problem.key(), " on ", to_string(image.size()), " under ", around.footprint.text().substr(0, 30));
    const int pixels = std::min(1500, 4000000 / around.footprint.count());
    const auto expected =
        tuner::Expectation::for_volume(image.size(), image.format().with(output), pixels, reference);
    Names ran;
    for (const Built& built : build_variants(problem, names)) {
      CHECK_EQ(built.fault(image, expected), "");
      ran.insert(built.name.substr(0, built.name.find(':')));
    }
    return ran;
  }

  Neighbourhood around;
  Image image;
  PixelType output = PixelType::u8;
};

Names check_ranks(int cases, int longest, const std::string& names) {
  Random random(rounds());
  Names ran;
  for (int round = 0; round < cases * rounds(); ++round) {
    const Drawn drawn(random, random_footprint(random, longest));
    const int count = drawn.around.footprint.count();
    const int rank = std::array{0, count - 1, count / 2, count / 2, random.integer(0, count - 1)}[round % 5];
    const auto problem =
        rank::make_problem({drawn.around, rank, drawn.image.format(), drawn.output}, drawn.image.size());
    ran.merge(drawn.check(*problem, names, [&](glm::ivec3 pixel) {
      return reference::ranked_at(drawn.image, drawn.around, rank, pixel);
    }));
  }
  return ran;
}

Names check_bilateral(int cases, const std::string& names) {
  Random random(rounds());
  Names ran;
  for (int round = 0; round < cases * rounds(); ++round) {
    const double radius = random.uniform(1, round % 4 == 0 ? 3 : 9);
    const Drawn drawn(random,
                      Footprint(kernels::pixels_within({radius, radius, round % 4 == 0 ? 2.0 : 0.0})));
    const edge_preserving::Spec spec{drawn.around,
                                     {radius / 2, 1, std::pow(10, random.uniform(-1, 4))},
                                     drawn.image.format(),
                                     drawn.output};
    ran.merge(drawn.check(*make_problem(spec, drawn.image.size()), names, [&](glm::ivec3 pixel) {
      return reference::bilateral_at(drawn.image, spec.around, spec.sigma, spec.arithmetic(), pixel);
    }));
  }
  return ran;
}

bool has_compute_shaders() { return gl_device().info().limits.shared_memory_bytes > 0; }

}  // namespace

TEST_CASE("rank filters are exact in every CPU variant, on every instruction set") {
  on_every_target([] {
    const Names expected = {"cpu/histogram", "cpu/network", "cpu/passes", "cpu/sorted"};
    CHECK(check_ranks(200, 25, "cpu/*") == expected);
  });
}

TEST_CASE("gaps under a single row or a huge box are sorted in tiles of their own") {
  on_every_target([] {
    for (const Size box : {Size{120, 1}, Size{1, 120}, Size{15, 15}, Size{450, 450}}) {
      Random random(1);
      Drawn drawn(random, Footprint::box(box));
      drawn.around.missing = Missing::interpolate;
      drawn.image = noise_image({300, 40}, {drawn.output = PixelType::f32});
      drawn.image.set(70, 20, 0, NAN);
      const int rank = drawn.around.footprint.count() / 2;
      const auto problem = rank::make_problem({drawn.around, rank, drawn.image.format()}, drawn.image.size());
      drawn.check(*problem, "cpu/*", [&](glm::ivec3 pixel) {
        return reference::ranked_at(drawn.image, drawn.around, rank, pixel);
      });
    }
  });
}

TEST_CASE("rank filters are exact in every shader") {
  Names expected = {"fragment/network", "fragment/passes"};
  if (has_compute_shaders()) expected.insert({"compute/network", "compute/passes", "compute/sorted"});
  Names ran = check_ranks(10, 7, "fragment/*,compute/network:4,compute/passes,compute/sorted:4");
  ran.merge(check_ranks(5, 40, "compute/passes,fragment/passes,compute/sorted:16"));
  CHECK(ran == expected);
}

TEST_CASE("the bilateral filter keeps its bound on the CPU, on every instruction set") {
  on_every_target([] { CHECK_EQ(check_bilateral(40, "cpu/*").size(), 1); });
}

TEST_CASE("the bilateral filter keeps its bound in shaders") {
  CHECK_EQ(check_bilateral(8, "fragment/*,compute/*").size(), has_compute_shaders() ? 2 : 1);
}

}  // namespace glconv::test
