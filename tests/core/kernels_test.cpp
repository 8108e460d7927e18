#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ostream>

#include <fmt/core.h>

#include "glconv/error.hpp"
#include "glconv/kernels.hpp"

namespace glconv {
namespace {

struct Known {
  const char* generator;
  const char* weights;
};

constexpr Known octave_kernels[] = {
#include "core/octave_fspecial.inc"
};

double distance(const Kernel& a, const Kernel& b) {
  REQUIRE(to_string(a.size()) == to_string(b.size()));
  double largest = 0;
  for (int y = 0; y < a.height(); ++y) {
    for (int x = 0; x < a.width(); ++x) largest = std::max(largest, std::abs(a.at(x, y) - b.at(x, y)));
  }
  return largest;
}

void check_known(const Known& known, double tolerance) {
  INFO(std::string(known.generator));
  CHECK(distance(parse_kernel(known.generator), parse_kernel(known.weights)) <= tolerance);
}

/// The gain of a symmetric kernel for a wave whose direction is in degrees.
double gain(const Kernel& kernel, double frequency, double direction) {
  const double fx = frequency * std::cos(direction / 180 * std::numbers::pi);
  const double fy = frequency * std::sin(direction / 180 * std::numbers::pi);
  const int reach = kernel.width() / 2;
  double sum = 0;
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) {
      sum += kernel.at(reach + x, reach - y) * std::cos(2 * std::numbers::pi * (fx * x + fy * y));
    }
  }
  return sum;
}

/// The largest departure from `wanted` over a band, in three directions.
double ripple(const Kernel& kernel, double from, double to, double wanted) {
  constexpr int steps = 24;
  double largest = 0;
  for (const double direction : {0, 20, 45}) {
    for (int i = 0; i <= steps; ++i) {
      largest = std::max(largest, std::abs(gain(kernel, from + (to - from) * i / steps, direction) - wanted));
    }
  }
  return largest;
}

}  // namespace

TEST_CASE("generators equal Octave's fspecial") {
  for (const Known& known : octave_kernels) check_known(known, 1e-14);
}

TEST_CASE("log and motion follow MATLAB, where Octave differs") {
  // Four decimals, as MATLAB prints them.
  for (const Known& known : {
           Known{"log:size=5",
                 "[.0448 .0468 .0564 .0468 .0448; .0468 .3167 .7146 .3167 .0468;"
                 ".0564 .7146 -4.9048 .7146 .0564; .0468 .3167 .7146 .3167 .0468;"
                 ".0448 .0468 .0564 .0468 .0448]"},
           Known{"motion:length=3,angle=45", "[0 .0754 .1883; .0754 .3215 .0754; .1883 .0754 0]"},
           Known{"motion:length=3,angle=-45", "[.1883 .0754 0; .0754 .3215 .0754; 0 .0754 .1883]"},
       }) {
    check_known(known, 0.5e-4);
  }
  check_known({"motion", "[1 1 1 1 1 1 1 1 1] / 9"}, 1e-15);
  check_known({"motion:length=4,angle=90", "[1; 2; 2; 2; 1] / 8"}, 1e-15);
  check_known({"motion:length=1,angle=30", "[1]"}, 0);
}

TEST_CASE("a Gaussian is a pair, however wide") {
  CHECK(kernels::gaussian(2).is_pair());
  CHECK(kernels::gaussian(2).size() == Size{17, 17});
  CHECK(kernels::gaussian(1.1).size() == Size{11, 11});
  CHECK(kernels::gaussian(0.5, Size{9, 9}).is_pair());
  check_known({"gaussian:sigma=1e-200,size=2", "[1 1; 1 1] / 4"}, 0);
  check_known({"gaussian:sigma=1e-200", "[0 0 0; 0 1 0; 0 0 0]"}, 0);
}

TEST_CASE("a disk's weights are areas, for any radius") {
  for (const double radius : {0.8, 1.5, 2.3, 7.5, 40.1}) {
    const Kernel disk = kernels::disk(radius);
    CHECK(disk.width() == 2 * static_cast<int>(std::ceil(radius - 0.5)) + 1);
    CHECK(disk.at(disk.width() / 2, disk.width() / 2) * std::numbers::pi * radius * radius ==
          doctest::Approx(1).epsilon(1e-12));
  }
  CHECK(kernels::disk(5).at(0, 0) == 0);
  check_known({"disk:radius=0.3", "[1]"}, 0);
}

TEST_CASE("scharr, dog, gabor and random follow their definitions") {
  check_known({"scharr", "[3 10 3; 0 0 0; -3 -10 -3]"}, 0);
  check_known({"sobel:transpose=1", "[1 0 -1; 2 0 -2; 1 0 -1]"}, 0);

  const Kernel dog = kernels::dog(1, 2);
  CHECK(dog.size() == Size{17, 17});
  CHECK(std::abs(dog.sum()) < 1e-15);
  CHECK(dog.at(8, 8) == doctest::Approx((1 - 0.25) / (2 * std::numbers::pi)).epsilon(1e-4));

  const Kernel gabor = parse_kernel("gabor:sigma=4,wavelength=8,angle=30");
  CHECK(gabor.at(16, 16) == 1);
  CHECK(gain(gabor, 0.125, 30) == doctest::Approx(std::numbers::pi * 16).epsilon(1e-3));
  CHECK(std::abs(gain(gabor, 0.125, -30)) < 1);
  CHECK(parse_kernel("gabor:phase=90,size=5x1").at(4, 0) == doctest::Approx(-std::exp(-0.125)));

  CHECK(parse_kernel("random:size=9,seed=1") == kernels::random({9, 9}, 1));
  CHECK_FALSE(kernels::random({9, 9}, 1) == kernels::random({9, 9}, 2));
  CHECK(kernels::random({4, 3}).sum() == doctest::Approx(1).epsilon(1e-15));
}

TEST_CASE("lowpass and bandpass have the documented response") {
  for (const auto& [cutoff, transition] : {std::pair{0.1, 0.05}, {0.1, 0.1}, {0.25, 0.125}, {0.45, 0.1}}) {
    const Kernel low = kernels::lowpass(cutoff, transition);
    CHECK(low.sum() == doctest::Approx(1).epsilon(1e-14));
    CHECK(ripple(low, 0, cutoff - transition / 2, 1) < 0.01);
    CHECK(ripple(low, cutoff, cutoff, 0.5) < 0.05);
    CHECK(ripple(low, cutoff + transition / 2, 0.5, 0) < 0.01);
  }
  const Kernel band = kernels::bandpass(0.1, 0.3);
  CHECK(std::abs(band.sum()) < 1e-14);
  CHECK(ripple(band, 0, 0.075, 0) < 0.02);
  CHECK(ripple(band, 0.125, 0.275, 1) < 0.02);
  CHECK(ripple(band, 0.325, 0.5, 0) < 0.02);
  CHECK(parse_kernel("lowpass:cutoff=8,ppd=32") == kernels::lowpass(0.25));
  CHECK(parse_kernel("bandpass:low=4,high=8,transition=2,ppd=32") == kernels::bandpass(0.125, 0.25, 0.0625));
}

TEST_CASE("every generator works with its defaults and at both ends of every slider") {
  for (const kernels::Generator& generator : kernels::generators()) {
    const Kernel usual = parse_kernel(generator.name);
    for (const kernels::Parameter& parameter : generator.parameters) {
      INFO(generator.name, " ", parameter.name);
      const auto with = [&](double value) {
        return parse_kernel(fmt::format("{}:{}={}", generator.name, parameter.name, value));
      };
      CHECK_NOTHROW(with(parameter.low));
      CHECK_NOTHROW(with(parameter.high));
      if (parameter.default_value) CHECK(with(*parameter.default_value) == usual);
    }
  }
}

TEST_CASE("a wrong generator or literal is refused with its cause") {
  const std::pair<const char*, const char*> wrong[] = {
      {"gauss", "unknown kernel 'gauss'"},
      {"", "unknown kernel"},
      {"gaussian:sgima=2", "use sigma, size"},
      {"gaussian:2", "NAME=VALUE"},
      {"gaussian:sigma=1,5", "decimals take a point"},
      {"gaussian:sigma=1,sigma=2", "twice"},
      {"gaussian:sigma=nan", "must be a number"},
      {"gaussian:sigma=0", "above 0"},
      {"gaussian:sigma=1e300", "too large"},
      {"box:size=100000", "too large"},
      {"box:size=2.5", "no size"},
      {"disk:radius=1e9", "too large"},
      {"motion:length=1e12", "too large"},
      {"laplacian:alpha=2", "0 to 1"},
      {"lowpass:cutoff=8", "cycles per pixel"},
      {"lowpass:cutoff=1e-9", "too large"},
      {"bandpass:low=0.3,high=0.2", "below high"},
      {"random:seed=-1", "whole number"},
      {"[1 2; 3]", "row 2 has 1"},
      {"[1 2", "not closed"},
      {"[]", "no weights"},
  };
  for (const auto& item : wrong) {
    CHECK_THROWS_WITH_AS(parse_kernel(item.first), doctest::Contains(item.second), InvalidArgument);
  }
}

}  // namespace glconv
