#include <doctest/doctest.h>

#include <cmath>

#include <fmt/core.h>

#include "ops/problems.hpp"
#include "support/devices.hpp"
#include "tune/variant_filter.hpp"

namespace glconv::test {
namespace {

/// The best hand-written shader on an H100, as docs/drivers.md lists them.
struct Measured {
  const char* kernel;
  int side;
  const char* family;
  double microseconds;
};

constexpr std::array<Measured, 14> measured = {{
    {"random:size=3", 4096, "compute/direct", 51},
    {"random:size=5", 4096, "compute/direct", 57},
    {"random:size=7", 4096, "compute/direct", 71},
    {"random:size=9", 4096, "compute/direct", 88},
    {"random:size=11", 4096, "compute/direct", 134},
    {"random:size=3", 512, "compute/direct", 4.8},
    {"random:size=9", 512, "compute/tile", 6.7},
    {"gaussian:sigma=1,size=5", 4096, "compute/separable-direct", 57},
    {"gaussian:sigma=2,size=15", 4096, "compute/separable-strip", 107},
    {"gaussian:sigma=5,size=33", 4096, "compute/separable-passes", 143},
    {"gaussian:sigma=10,size=65", 4096, "compute/separable-passes", 254},
    {"gaussian:sigma=20,size=129", 4096, "compute/separable-passes", 605},
    {"gaussian:sigma=1,size=5", 512, "compute/separable-tile", 5.7},
    {"gaussian:sigma=5,size=33", 512, "compute/separable-tile", 12.5},
}};

/// The measurements say nothing of a GPU with fewer registers, or another compiler.
bool has_nvidias_budget(const Device& device) {
  const gl::ShaderBudget& budget = context_of(device).caps().budget;
  return budget.registers == gl::traits_of("NVIDIA", "").budget.registers && !budget.loads_early;
}

}  // namespace

TEST_CASE("the cost model picks the shaders that won on an H100, and forecasts their times") {
  // The measured shaders branched around their loads, which ours do not. That cost them up to this factor.
  constexpr double widest_ratio = 1.7;
  const Device device = simulated_gpu(1);
  if (!has_nvidias_budget(device)) return;
  const auto choice = [&](const std::string& kernel, int side) {
    return first_choice(*grey_convolution(kernel, {side, side}), context_of(device));
  };
  for (const Measured& one : measured) {
    const tuner::Variant chosen = choice(one.kernel, one.side);
    INFO(std::string(one.kernel), " on ", one.side, ": ", chosen.name);
    CHECK(tuner::family_of(chosen.name) == one.family);
    CHECK(std::abs(std::log(chosen.estimate * 1e6 / one.microseconds)) < std::log(widest_ratio));
  }
  for (const int taps : {19, 31, 63, 127}) {
    const tuner::Variant chosen = choice(fmt::format("random:size={}", taps), 4096);
    CHECK_MESSAGE(chosen.name.starts_with("compute/fft-"), taps, " taps: ", chosen.name);
  }
}

TEST_CASE("a GPU's first choice for a small image needs no copy into a texture") {
  for (const double speed : {0.03, 1.0}) {
    const Device device = simulated_gpu(speed);
    for (const char* kernel : {"random:size=3", "random:size=9", "gaussian:sigma=1"}) {
      for (const Size size : {Size{8, 8}, {32, 32}, {64, 64}, {128, 128}, {5003, 1}}) {
        const tuner::Variant chosen = first_choice(*grey_convolution(kernel, size), context_of(device));
        INFO(speed, ", ", std::string(kernel), " on ", size.width, ": ", chosen.name);
        CHECK(chosen.storage == Storage::buffer);
      }
    }
  }
}

TEST_CASE("every forecast for a GPU follows its speed") {
  constexpr double slowdown = 10;
  const Device fast = simulated_gpu(0.01);
  const Device slow = simulated_gpu(0.01 / slowdown);
  for (const auto& problem : problems_of_every_operation()) {
    const std::vector<tuner::Variant> on_fast = problem->shader_variants(context_of(fast));
    const std::vector<tuner::Variant> on_slow = problem->shader_variants(context_of(slow));
    REQUIRE(on_fast.size() == on_slow.size());
    int compared = 0;
    for (std::size_t i = 0; i < on_fast.size(); ++i) {
      if (std::isinf(on_fast[i].estimate)) continue;
      INFO(problem->key(), ": ", on_fast[i].name);
      // Dispatches and waits for memory take as long on both.
      CHECK(on_slow[i].estimate > slowdown / 2 * on_fast[i].estimate);
      CHECK(on_slow[i].estimate < slowdown * 1.01 * on_fast[i].estimate);
      ++compared;
    }
    CHECK(compared > 0);
  }
}

TEST_CASE("a GPU's budget bars shaders that would spill or compile for long, and leaves a choice") {
  const Device device = capped_gl_device("hardware=1,speed=0.03,registers=128,code=4500");
  const auto problem = grey_convolution("random:size=19", {4096, 4096});
  for (const tuner::Variant& variant : problem->shader_variants(context_of(device))) {
    if (variant.name == "compute/fft-tile:64x64")
      CHECK_THROWS_WITH(variant.build(), "it would spill from the device's 128 registers");
  }
  for (const auto& other : problems_of_every_operation())
    CHECK_MESSAGE(std::isfinite(first_choice(*other, context_of(device)).estimate), other->key());
}

}  // namespace glconv::test
