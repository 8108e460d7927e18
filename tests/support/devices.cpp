#include "support/devices.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <cstdlib>

#include "ops/conv/expect.hpp"

namespace glconv::test {

const Device& gl_device() {
  static const Device* const device = new Device("gl");
  return *device;
}

Limits::Limits(const std::string& limits, Scope scope) {
  if (const char* outer = std::getenv("GLCONV_GL_LIMITS")) before_ = outer;
  setenv("GLCONV_GL_LIMITS", (scope == added ? before_ + "," + limits : limits).c_str(), 1);
}

Limits::~Limits() { setenv("GLCONV_GL_LIMITS", before_.c_str(), 1); }

Device capped_gl_device(const std::string& limits) {
  const Limits scope(limits);
  return Device("gl");
}

void on_every_family(const std::function<void(const Device&, const PlanOptions&)>& check) {
  check(Device("cpu"), {});
  int families = 0;
  for (const std::string family : {"0", "1", "2", "3", "compute/direct", "compute/strip", "compute/rows",
                                   "compute/tile", "compute/separable-*"}) {
    CAPTURE(family);
    try {
      check(gl_device(), {.variants = family});
      ++families;
    } catch (const Unsupported& error) {
      CHECK_MESSAGE(std::string(error.what()).find("cannot be used") != std::string::npos, error.what());
    }
  }
  CHECK(families > 0);
}

void check_against_reference(ImageView result, ImageView input, const Kernel& kernel,
                             const ConvOptions& options) {
  const tuner::Expectation expected = conv::expect(input, kernel, options, result.type(), 2e7);
  REQUIRE(result.size() == expected.size());
  CHECK(expected.check(result).fault == "");
}

void check_values(ImageView result, std::initializer_list<std::initializer_list<double>> rows, int channel) {
  const Image expected(rows, PixelType::f64);
  REQUIRE(result.size() == expected.size());
  for (int y = 0; y < result.height(); ++y) {
    for (int x = 0; x < result.width(); ++x) {
      const double got = result.at(x, y, channel);
      const double wanted = expected.at(x, y);
      CHECK_MESSAGE((got == wanted || (std::isnan(got) && std::isnan(wanted))), got, " for ", wanted, " at ",
                    x, ",", y);
    }
  }
}

}  // namespace glconv::test
