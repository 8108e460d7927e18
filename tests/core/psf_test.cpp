// Kernels of several planes, lengths with units, and point-spread functions.
#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <ostream>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "core/random.hpp"
#include "glconv/error.hpp"
#include "glconv/kernels.hpp"

namespace glconv {
namespace {

using doctest::Approx;
using std::numbers::pi;

const PixelSize microscope{{0.1, "um"}, {0.1, "um"}, {0.5, "um"}};
const PixelSize tall_pixels{{0.1, "um"}, {0.2, "um"}, {0.5, "um"}};

double distance(const Kernel& a, const Kernel& b) {
  REQUIRE(to_string(a.size()) == to_string(b.size()));
  const std::vector<double> others = b.weights();
  double largest = 0;
  std::size_t i = 0;
  for (const double weight : a.weights()) largest = std::max(largest, std::abs(weight - others[i++]));
  return largest;
}

/// The sum of weight * term(x, y, z), from the centre and with y downwards.
template <class Term>
auto weighted_sum(const Kernel& kernel, Term term) {
  decltype(term(0.0, 0.0, 0.0)) sum = 0;
  for (int z = 0; z < kernel.depth(); ++z) {
    for (int y = 0; y < kernel.height(); ++y) {
      for (int x = 0; x < kernel.width(); ++x)
        sum += kernel.at(x, y, z) * term(x - (kernel.width() - 1) / 2.0, y - (kernel.height() - 1) / 2.0,
                                         z - (kernel.depth() - 1) / 2.0);
    }
  }
  return sum;
}

double moment(const Kernel& kernel, int of_x, int of_y, int of_z) {
  return weighted_sum(kernel, [&](double x, double y, double z) {
    return std::pow(x, of_x) * std::pow(y, of_y) * std::pow(z, of_z);
  });
}

/// With the origin at size / 2.
std::complex<double> gain(const Kernel& kernel, double fx, double fy, double fz) {
  const auto shift = [](int side) { return side % 2 == 0 ? 0.5 : 0; };
  return weighted_sum(kernel, [&](double x, double y, double z) {
    return std::polar(1.0, -2 * pi *
                               (fx * (x - shift(kernel.width())) + fy * (y - shift(kernel.height())) +
                                fz * (z - shift(kernel.depth()))));
  });
}

void check_refused(const std::string& text, const char* cause, const PixelSize& size = {}) {
  CAPTURE(text);
  CHECK_THROWS_WITH_AS(parse_kernel(text, size), doctest::Contains(cause), InvalidArgument);
}

}  // namespace

TEST_CASE("generators make kernels of several planes") {
  const Kernel blur = parse_kernel("gaussian:sigma=2,sigma_z=1");
  CHECK(blur.is_pair());
  CHECK(blur.size() == Size{17, 17, 9});
  CHECK(blur.sum() == Approx(1));
  CHECK(moment(blur, 2, 0, 0) == Approx(4).epsilon(1e-3));
  CHECK(moment(blur, 0, 0, 2) == Approx(1).epsilon(1e-3));
  CHECK(parse_kernel("gaussian:sigma=2,sigma_z=0") == kernels::gaussian(2));
  CHECK(parse_kernel("gaussian:sigma=2,sigma_z=1,size=5").size() == Size{5, 5, 9});
  CHECK(parse_kernel("gaussian:sigma=2,sigma_z=1,size=5x7x3").size() == Size{5, 7, 3});
  CHECK(distance(parse_kernel("box:size=5x5x3"), Kernel({5, 5, 3}, std::vector(75, 1 / 75.0))) < 1e-17);

  // The second derivative of x^2 is 2.
  const Kernel laplacian = parse_kernel("log:sigma=1.5,sigma_z=1,size=21x21x15");
  CHECK(std::abs(laplacian.sum()) < 1e-15);
  CHECK(moment(laplacian, 0, 2, 0) == Approx(2).epsilon(1e-4));
  CHECK(moment(laplacian, 0, 0, 2) == Approx(2).epsilon(1e-4));
  CHECK(moment(parse_kernel("dog:sigma=1,sigma_z=2,ratio=2"), 0, 0, 2) == Approx(4 - 16).epsilon(2e-3));
  const Kernel sharp = parse_kernel("unsharp-mask:sigma=1,sigma_z=2,amount=3");
  CHECK(sharp.sum() == Approx(1));
  CHECK(moment(sharp, 0, 0, 2) == Approx(-3 * 4).epsilon(2e-3));

  check_refused("gaussian:sigma=2,size=5x5x3", "needs sigma_z");
  check_refused("gaussian:sigma_z=-1", "sigma_z must be above 0");
  check_refused("box:size=1000x1000x1000", "too large");
  for (const std::string name : {"gabor", "elliptical-gaussian", "csf", "moffat", "airy"})
    check_refused(name + ":size=5x5x3", "one plane");
}

TEST_CASE("a ball weights each voxel by the share of it that it covers") {
  const Kernel ball = parse_kernel("ball:radius=4.3,radius_z=2.2");
  CHECK(ball.size() == Size{9, 9, 5});
  CHECK(1 / ball.at(4, 4, 2) == Approx(4 * pi / 3 * 4.3 * 4.3 * 2.2).epsilon(1e-4));
  CHECK(ball == ball.flipped());
  const Kernel round = kernels::ball(2);
  CHECK(round.at(4, 3, 2) == Approx(round.at(2, 3, 4)).epsilon(1e-3).scale(0));
  CHECK(kernels::ball(0.3) == Kernel{{1}});
}

TEST_CASE("several planes go to text and back, and are transposed one by one") {
  const Kernel volume({3, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 0.1});
  CHECK(format_kernel(volume) == "[[[1, 2, 3],\n  [4, 5, 6]],\n\n [[7, 8, 9],\n  [10, 11, 0.1]]]\n");
  CHECK(parse_kernel_text(format_kernel(volume)) == volume);
  CHECK(parse_kernel("np.array([[[1]], [[3]]]) / 4") == Kernel({1, 1, 2}, {0.25, 0.75}));
  CHECK(kernels::transposed(volume) == Kernel({2, 3, 2}, {1, 4, 2, 5, 3, 6, 7, 10, 8, 11, 9, 0.1}));
  CHECK(kernels::transposed(Kernel::separable({1}, {2, 3}, {4, 5})) ==
        Kernel::separable({2, 3}, {1}, {4, 5}));
  check_refused("[[[1], [2]], [[3]]]", "plane 2");
  check_refused("[[[1]], [2]]", "3-D array");
  check_refused("[[1], [[2]]]", "3-D array");
  check_refused("[[[1]], [[2]]].T", "transpose");
}

TEST_CASE("lengths are understood as files spell them") {
  const Kernel four = kernels::gaussian(4);
  for (const char* unit :
       {"um", "\u00b5m", "\u03bcm", "\\u00B5m", "\xb5m", "micron", "Microns", "micrometer"})
    CHECK(parse_kernel("gaussian:sigma=400nm", {{0.1, unit}, {0.1, unit}}) == four);
  for (const char* length : {"0.4um", "0.4 \u00b5m", "4e-4mm", "4e-7m", "4px", "4000angstrom"})
    CHECK(parse_kernel(fmt::format("gaussian:sigma={}", length), microscope) == four);
  // As float32 holds it.
  CHECK(parse_kernel("gaussian:sigma=0.4um", {{0.099999994, "um"}, {0.1, "um"}}) == four);
  CHECK(parse_kernel("gaussian:sigma=0.12km", {{30, "metre"}, {30, "m"}}) == four);
  for (const char* angle : {"1arcsec", "1000mas", "1/60arcmin", "1/3600deg"})
    CHECK(parse_kernel(fmt::format("gaussian:sigma={}", angle), {{1 / 14400.0, "DEG"}, {0.25, "arcsec"}}) ==
          four);
  CHECK(parse_kernel("gaussian:sigma=0.4um,sigma_z=1um", microscope) == kernels::gaussian({4, 4, 2}));
  CHECK(parse_kernel("box:size=0.5umx4pxx1.4um", microscope).size() == Size{5, 4, 3});
  CHECK(to_string(parse_length("0.4 microns")) == "0.4um");
  CHECK(needs_pixel_size("box:size=3x3x1um"));
  CHECK_FALSE(needs_pixel_size("gaussian:sigma=2px,size=5x5"));

  check_refused("gaussian:sigma=0.4um", "sigma=0.4um needs the image's pixel size along x");
  check_refused("gaussian:sigma=0.4um", "along x, which is not known", {{1, "pixel"}, {1, "pixel"}});
  check_refused("gaussian:sigma=1um", "unknown unit 'Mm'", {{1, "Mm"}, {1, "Mm"}});
  check_refused("gaussian:fwhm_z=1um", "fwhm_z=1um needs the image's pixel size along z",
                {{1, "um"}, {1, "um"}});
  check_refused("gaussian:sigma=1arcsec", "is an angle", microscope);
  check_refused("gaussian:sigma=0.4um", "true pixel size", {{1 / 72.0, "inch"}, {1 / 72.0, "inch"}});
  check_refused("gaussian:sigma=2furlongs", "a length such as");
  check_refused("dog:ratio=2um", "must be a number", microscope);
}

TEST_CASE("on pixels that are not square, a kernel has its shape in space") {
  CHECK(parse_kernel("gaussian:sigma=0.4um", tall_pixels) == kernels::gaussian({4, 2}));
  CHECK(parse_kernel("ball:radius=1um", tall_pixels) == kernels::ball({10, 5, 2}));
  const Kernel disk = parse_kernel("disk:radius=1.03um", tall_pixels);
  CHECK(1 / disk.at(10, 5) == Approx(pi * 10.3 * 5.15).epsilon(1e-9));
  const Kernel slanted = parse_kernel("elliptical-gaussian:sigma=0.8um,across=0.4um,angle=45", tall_pixels);
  CHECK(moment(slanted, 2, 0, 0) == Approx(40).epsilon(2e-3));
  CHECK(moment(slanted, 0, 2, 0) == Approx(10).epsilon(2e-3));
  CHECK(moment(slanted, 1, 1, 0) == Approx(-12).epsilon(2e-3));
  const Kernel laplacian = parse_kernel("log:sigma=0.3um,sigma_z=0.5um,size=41x21x15", tall_pixels);
  CHECK(moment(laplacian, 0, 2, 0) * 4 == Approx(moment(laplacian, 2, 0, 0)).epsilon(1e-4));
  CHECK(moment(laplacian, 0, 0, 2) * 25 == Approx(moment(laplacian, 2, 0, 0)).epsilon(1e-4));
  CHECK(distance(parse_kernel("motion:length=1.8um,angle=90", tall_pixels), kernels::motion(9, 90)) < 1e-12);
  // Every other row of the kernel for square pixels.
  const std::string size = ",size=";
  for (const std::string text :
       {"gabor:sigma=0.4um,wavelength=1um,angle=30", "moffat:fwhm=0.8um", "airy:radius=0.9um"}) {
    const Kernel square = parse_kernel(text + size + "9x9", microscope);
    const Kernel tall = parse_kernel(text + size + "9x5", tall_pixels);
    CHECK(tall.at(1, 1) / tall.at(4, 2) == Approx(square.at(1, 2) / square.at(4, 4)).scale(0));
  }
}

TEST_CASE("fwhm is the width at half the peak, and stands instead of a width") {
  for (const std::string name : {"gaussian", "moffat", "airy", "elliptical-gaussian"}) {
    const Kernel kernel = parse_kernel(name + ":fwhm=6");
    const int x = kernel.width() / 2;
    const int y = kernel.height() / 2;
    CHECK(kernel.at(x + 3, y) / kernel.at(x, y) == Approx(0.5).epsilon(1e-12));
  }
  const Kernel blur = parse_kernel("gaussian:sigma=1,fwhm_z=2um", microscope);
  CHECK(blur.pile_factor()[blur.depth() / 2 + 2] / blur.pile_factor()[blur.depth() / 2] == Approx(0.5));
  CHECK(parse_kernel("disk:fwhm=6") == kernels::disk(3));
  for (const kernels::Generator& generator : kernels::generators()) {
    for (const kernels::Parameter& one : generator.parameters) {
      if (!one.instead_of.empty())
        check_refused(fmt::format("{}:{}=2,{}=2", generator.name, one.name, one.instead_of), "not both");
    }
  }
}

TEST_CASE("Moffat and Airy follow their formulas, and a narrow core is integrated over its pixels") {
  const Kernel moffat = parse_kernel("moffat:gamma=2,beta=3");
  CHECK(moffat.size() == Size{9, 9});
  CHECK(moffat.sum() == Approx(1));
  CHECK(moffat.at(6, 6) / moffat.at(4, 4) == Approx(1 / 27.0).scale(0));
  const Kernel airy = parse_kernel("airy:radius=3");
  CHECK(airy.size() == Size{25, 25});
  CHECK(airy.at(15, 12) < 1e-25);

  for (const std::string name : {"moffat", "airy"}) {
    constexpr int fine = 81;
    const Kernel coarse = parse_kernel(name + ":fwhm=0.7,size=5");
    const Kernel samples = parse_kernel(fmt::format("{}:fwhm={},size={}", name, 0.7 * fine, 5 * fine));
    std::vector<double> sums(25);
    for (int y = 0; y < 5 * fine; ++y) {
      for (int x = 0; x < 5 * fine; ++x) sums[y / fine * 5 + x / fine] += samples.at(x, y);
    }
    CHECK(distance(coarse, Kernel({5, 5}, sums)) < 5e-5);
    CHECK(distance(coarse, parse_kernel(name + ":fwhm=0.7,size=5,integrate=0")) > 0.1);
  }
}

TEST_CASE("a resampled PSF keeps its flux, centre and width, and is never negative") {
  Random random(15);
  for (int round = 0; round < 40; ++round) {
    const auto side = [&] { return 1 + static_cast<int>(random.uniform() * 9); };
    const auto scale = [&] { return Length{std::exp(3 * random.uniform() - 1.5)}; };
    const Size size{side(), side(), round % 2 == 0 ? 1 : side()};
    std::vector<double> weights(size.volume());
    for (double& weight : weights) weight = std::max(0.0, std::pow(random.uniform(), 6) - 0.01);
    const Kernel psf(size, weights);
    const PixelSize own{scale(), scale(), scale()};
    const Kernel result = kernels::resampled(psf, own);
    CHECK(result.sum() == Approx(psf.sum()).epsilon(1e-12));
    CHECK(std::ranges::min(result.weights()) >= 0);
    CHECK(result.size().volume() % 2 == 1);
    CHECK(distance(kernels::resampled(psf.flipped(), own), result.flipped()) < 1e-12);
  }

  // Both are means over their pixels, which add 1/12 to a variance.
  const Kernel blur = kernels::gaussian({2, 2, 2}, Size{25, 25, 25});
  const Kernel result = kernels::resampled(blur, {{70, "nm"}, {0.25, "um"}, {0.55, "um"}}, microscope);
  const auto variance = [](double scale) { return (4 - 1 / 12.0) * scale * scale + 1 / 12.0; };
  CHECK(moment(result, 2, 0, 0) == Approx(variance(0.7)).epsilon(3e-3).scale(0));
  CHECK(moment(result, 0, 2, 0) == Approx(variance(2.5)).epsilon(3e-3).scale(0));
  CHECK(moment(result, 0, 0, 2) == Approx(variance(1.1)).epsilon(3e-3).scale(0));

  CHECK(parse_kernel(kernels::measured(blur, {{70, "nm"}, {0.25, "um"}, {0.55, "um"}}), microscope) ==
        result);
  CHECK(parse_kernel("[1 2]:pixel=100nm", microscope) == Kernel{{1, 2}});
  CHECK(parse_kernel("[1 1 1 1 1 1]:pixel=0.5px,pixel_y=1") == Kernel{{2, 2, 2}});
  check_refused("[1 2 1]:pixel=1um", "pixel=1um needs the image's pixel size");
  check_refused("[1 2 1]:pixel=1mm", "is one size wrong", microscope);
  check_refused("[[[1]], [[2]]]:pixel=1um", "needs pixel_z", microscope);
}

TEST_CASE("the Wiener kernel has its gain at every frequency, and sums to 1") {
  Random random(4);
  for (const char* text : {"gaussian:sigma=2", "disk:radius=3", "motion:length=7,angle=20", "[1 3; 0 2]",
                           "[1; 2; 4]", "[2]", "gaussian:sigma=1,sigma_z=0.6", "[[[1 3]], [[0.5 0]]]"}) {
    for (const double noise : {0.1, 0.01}) {
      CAPTURE(text);
      const Kernel psf = parse_kernel(text);
      const Kernel filter = kernels::wiener(psf, noise);
      CHECK(filter.sum() == Approx(1).epsilon(1e-12));
      double largest = 0;
      double error = 0;
      for (int i = 0; i < 150; ++i) {
        const double reach = i % 2 == 0 ? 1 : 0.4;
        const auto frequency = [&] { return (random.uniform() - 0.5) * reach; };
        const double x = frequency();
        const double y = frequency();
        const double z = frequency();
        const std::complex<double> blur = gain(psf, x, y, z) / psf.sum();
        const std::complex<double> wanted = (1 + noise) * std::conj(blur) / (std::norm(blur) + noise);
        largest = std::max(largest, std::abs(wanted));
        error = std::max(error, std::abs(gain(filter, x, y, z) - wanted));
      }
      CHECK(error <= 0.001 * largest);
    }
  }
  CHECK_THROWS_WITH(kernels::wiener(Kernel{{1, 1}}, 0), doctest::Contains("noise must be above 0"));
  CHECK_THROWS_WITH(kernels::wiener(Kernel{{0, 0}}), doctest::Contains("empty"));
  CHECK_THROWS_WITH(kernels::wiener(Kernel{{1, -2}}), doctest::Contains("positive sum"));
  CHECK_THROWS_WITH(kernels::wiener(Kernel{{1, 1}}, 1e-12, 0.001), doctest::Contains("reaches too far"));
}

TEST_CASE("where its tails are too long, the Wiener kernel is the best of its size") {
  constexpr double noise = 1e-10;
  const Kernel psf{{1, 2, 2, 1}, {2, 1, 1, 2}};
  const Kernel filter = kernels::wiener(psf, noise);
  CHECK(filter.size() == Size{65, 33});
  CHECK(filter.sum() == Approx(1));
  // What is left of a blurred point, and of the noise. It is least for no other weight at any place.
  const auto error_with = [&](int changed, double change) {
    std::vector<double> weights = filter.weights();
    weights[changed] += change;
    std::vector<double> point(std::size_t{68} * 34);
    point[17 * 68 + 34] = -1;
    double error = 0;
    for (int i = 0; i < std::ssize(weights); ++i) {
      error += noise * weights[i] * weights[i];
      for (int j = 0; j < 8; ++j)
        point[(i / 65 + j / 4) * 68 + i % 65 + j % 4] += weights[i] * psf.at(j % 4, j / 4) / 12;
    }
    for (const double left : point) error += left * left;
    return error;
  };
  const double least = error_with(0, 0);
  CHECK(least < 0.1);
  for (int place = 3; place < 65 * 33; place += 41) {
    for (const double change : {-0.05, 0.05}) CHECK(error_with(place, change) > least);
  }
}

}  // namespace glconv
