#include <doctest/doctest.h>

#include "graph/formulas.hpp"
#include "reference/conv.hpp"
#include "support/compare.hpp"

namespace glconv::test {
namespace {

const std::string blur = "gaussian:sigma=1";

Pipeline wiener(const std::string& more = "", const std::string& psf = blur) {
  return Pipeline::parse("wiener(in, \"" + psf + "\"" + more + ")", Device("cpu"));
}

int count_missing(ImageView image) {
  int count = 0;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) count += std::isnan(image.at(x, y)) ? 1 : 0;
  }
  return count;
}

}  // namespace

TEST_CASE("the Wiener filter is a convolution by its kernel, after missing pixels are filled in") {
  Image image = noise_image({40, 30}, {});
  const Kernel kernel = kernels::wiener(parse_kernel(blur), 0.02);
  const Border border{BorderMode::symmetric};
  Image whole = convert(image, PixelType::f64);
  image.set(9, 7, 0, NAN);
  const Image means =
      reference::convolve(image, parse_kernel(blur), {.border = border, .missing = Missing::interpolate});
  whole.set(9, 7, 0, means.at(9, 7));
  const Image expected = reference::convolve(whole, kernel, {.border = border});
  for (const char* device : {"cpu", "gl"})
    check_close(Pipeline::parse(wiener(", noise=0.02").text(), Device(device))(image), expected, 1e-5);

  Pipeline sized = wiener(", noise=parameter(\"noise\", 0.5)", "gaussian:sigma=2um");
  check_close(sized.pixel_size({{2, "um"}, {2, "um"}}).set("noise", 0.02)(image), expected, 1e-5);
}

TEST_CASE("the Wiener filter keeps a flat image's level, and a wide hole does not grow") {
  Image image({60, 50}, {});
  for (int y = 0; y < 50; ++y) {
    for (int x = 0; x < 60; ++x) image.set(x, y, 0, x < 15 ? NAN : 100);
  }
  check_close(wiener(", missing=keep")(image), image, 1e-5);
  check_close(wiener().missing(Missing::keep)(image), image, 1e-5);
  CHECK(count_missing(wiener()(image)) < 15 * 50);
  CHECK(count_missing(wiener(", missing=spread").missing(Missing::keep)(image)) > 15 * 50);
}

TEST_CASE("a PSF of several planes needs a volume") {
  Pipeline pipeline = wiener("", "gaussian:sigma=0.6,sigma_z=0.6");
  CHECK_THROWS_WITH_AS(pipeline(noise_image({9, 9}, {})), doctest::Contains("the image has one plane"),
                       InvalidArgument);
  CHECK(pipeline.output_size({9, 9, 4}) == Size{9, 9, 4});
}

}  // namespace glconv::test
