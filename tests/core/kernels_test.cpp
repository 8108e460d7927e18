#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <ostream>

#include <fmt/core.h>

#include "core/random.hpp"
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

std::complex<double> response(const Kernel& kernel, double fx, double fy) {
  const int right = kernel.width() / 2;
  const int top = kernel.height() / 2;
  std::complex<double> sum = 0;
  for (int y = -top; y <= top; ++y) {
    for (int x = -right; x <= right; ++x)
      sum += kernel.at(right + x, top - y) * std::polar(1.0, -2 * std::numbers::pi * (fx * x + fy * y));
  }
  return sum;
}

/// The gain of a symmetric kernel for a wave whose direction is in degrees.
double gain(const Kernel& kernel, double frequency, double direction) {
  const double fx = frequency * std::cos(direction / 180 * std::numbers::pi);
  const double fy = frequency * std::sin(direction / 180 * std::numbers::pi);
  return response(kernel, fx, fy).real();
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

TEST_CASE("a Gabor pair ignores a flat field, and keeps the amplitude of its own grating") {
  const kernels::GaborPair plain = kernels::gabor_pair({3, 7, 25, 40, 0.6});
  CHECK(distance(plain.imaginary, kernels::gabor({3, 7, 25, -50, 0.6})) < 1e-14);
  CHECK(parse_kernel("gabor:sigma=3,wavelength=7,angle=25,phase=40,aspect=0.6,imaginary=1") ==
        plain.imaginary);
  CHECK(parse_kernel("gabor:zero_mean=true,unit_gain=false") == parse_kernel("gabor:zero_mean=1"));
  // Morlet's correction for an endless envelope is exp(-2 (pi sigma / wavelength)^2).
  CHECK(parse_kernel("gabor:sigma=2,wavelength=8,zero_mean=1,size=41").at(20, 20) ==
        doctest::Approx(1 - 0.2912129332).epsilon(1e-9));

  for (const kernels::Gabor& wave : {kernels::Gabor{2, 4, 0, 0, 1, true, true},
                                     {4, 8, 30, 70, 0.5, true, true},
                                     {3, 5, 100, 0, 2, false, true}}) {
    const kernels::GaborPair pair = kernels::gabor_pair(wave);
    if (wave.zero_mean) CHECK(std::hypot(pair.real.sum(), pair.imaginary.sum()) < 1e-15);
    const std::complex<double> frequency =
        std::polar(1 / wave.wavelength, wave.angle / 180 * std::numbers::pi);
    const std::complex<double> real = response(pair.real, frequency.real(), frequency.imag());
    const std::complex<double> imaginary = response(pair.imaginary, frequency.real(), frequency.imag());
    for (const double shift : {0.0, 0.8, 1.6, 2.4}) {
      const std::complex<double> grating = std::polar(1.0, shift);
      CHECK(std::abs(std::hypot((real * grating).real(), (imaginary * grating).real()) - 1) < 1e-3);
    }
  }
}

TEST_CASE("an elliptical Gaussian has the covariance of its sigmas and angle") {
  const Kernel kernel = parse_kernel("elliptical-gaussian:sigma=4,across=2,angle=30,size=61");
  const auto moment = [&](int of_x, int of_y) {
    double sum = 0;
    for (int y = -30; y <= 30; ++y) {
      for (int x = -30; x <= 30; ++x)
        sum += kernel.at(30 + x, 30 - y) * std::pow(x, of_x) * std::pow(y, of_y);
    }
    return sum;
  };
  CHECK(moment(0, 0) == doctest::Approx(1).epsilon(1e-14));
  CHECK(moment(2, 0) == doctest::Approx(13).epsilon(1e-9));
  CHECK(moment(0, 2) == doctest::Approx(7).epsilon(1e-9));
  CHECK(moment(1, 1) == doctest::Approx(3 * std::sqrt(3)).epsilon(1e-9));
  CHECK(kernels::elliptical_gaussian(4, 2, 30).size() == Size{31, 23});
  CHECK(kernels::elliptical_gaussian(1e-3, 2e-3, 30, Size{4, 4}).sum() == doctest::Approx(1));

  const Kernel upright = kernels::elliptical_gaussian(4, 2, -90);
  CHECK(upright.is_pair());
  CHECK(distance(upright, kernels::elliptical_gaussian(4, 2, 90.000001, Size{17, 33})) < 1e-8);
  CHECK(kernels::elliptical_gaussian(2, 2, 17) == kernels::gaussian(2));
}

TEST_CASE("a kernel from a gain follows it to within the tolerance") {
  const auto largest_error = [](const Kernel& kernel, const auto& wanted) {
    Random random(1);
    double largest = 0;
    for (int i = 0; i < 60; ++i) {
      // Low frequencies, where gains are steep, get the most looks.
      const double reach = 0.5 * std::pow(random.uniform(), 3);
      const double x = reach * random.uniform(-1, 1);
      const double y = reach * random.uniform(-1, 1);
      largest = std::max(largest, std::abs(response(kernel, x, y) - wanted(x, y)));
    }
    return largest;
  };
  // The transform of a Gaussian is known.
  const auto slanted = [](double x, double y) {
    return std::exp(-2 * std::numbers::pi * std::numbers::pi *
                    (13 * x * x + 7 * y * y + 6 * std::sqrt(3) * x * y));
  };
  CHECK(distance(kernels::from_gain(slanted, {.size = Size{61, 50}}),
                 kernels::elliptical_gaussian(4, 2, 30, Size{61, 51})) < 1e-9);
  CHECK(largest_error(kernels::from_gain(slanted, {1e-4}), slanted) < 1e-4);

  const Kernel ramp = kernels::from_gain({{0.05, 2}, {0.25, 1}});
  CHECK(ramp.sum() == doctest::Approx(2).epsilon(1e-12));
  CHECK(largest_error(ramp, [](double x, double y) {
          return std::clamp(2.25 - 5 * std::hypot(x, y), 1.0, 2.0);
        }) < 0.02);
  const Kernel band = kernels::from_gain({{0.09, 0}, {0.11, 1}, {0.13, 0}}, {0.2});
  CHECK(gain(band, 0.11, 20) > 0.8);

  const Kernel eye = parse_kernel("csf:ppd=24");
  CHECK(eye.sum() == doctest::Approx(0.04992).epsilon(1e-9));
  for (const auto& [cycles_per_degree, sensitivity] :
       {std::pair{0.1, 0.078982}, {1.0, 0.315960}, {8.0, 0.980780}, {11.0, 0.917905}})
    CHECK(std::abs(gain(eye, cycles_per_degree / 24, 30) - sensitivity) < 0.01);
}

TEST_CASE("a gain that no kernel can follow is refused") {
  CHECK_THROWS_AS(kernels::from_gain([](double frequency) { return 1 / frequency; }), InvalidArgument);
  CHECK_THROWS_AS(kernels::from_gain({{0.2, 1}, {0.1, 0}}), InvalidArgument);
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
      {"gabor:zero_mean=2", "0 or 1"},
      {"gabor:zero_mean=True", "false or true, not 'True'"},
      {"gabor:zero_mean=1,unit_gain=1,size=1", "wide enough"},
      {"elliptical-gaussian:across=0", "above 0"},
      {"csf:size=2000", "1 to 1025"},
      {"csf:tolerance=0", "above 0"},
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
