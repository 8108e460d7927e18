#include <doctest/doctest.h>

#include <cmath>
#include <random>
#include <thread>

#include "core/random.hpp"
#include "glconv/glconv.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"

namespace glconv::test {
namespace {

std::span<double> values_of(Image& image) {
  return {image.view().row<double>(0), static_cast<std::size_t>(image.size().volume())};
}

Image filled(Size size, double level) {
  Image image(size, {PixelType::f64});
  std::ranges::fill(values_of(image), level);
  return image;
}

/// Lopsided and of even width, so that a flipped or shifted one shows.
Kernel lopsided_psf(int depth) {
  std::vector<double> weights;
  for (int i = 0; i < 8 * 7 * depth; ++i) {
    const int column = i % 8;
    const int row = i / 8 % 7;
    const int plane = i / 56;
    const double x = column - 4.3;
    const double y = row - 2.8 + 0.3 * x;
    const double z = plane - 0.45 * (depth - 1);
    weights.push_back(std::exp(-(x * x + y * y + 2 * z * z) / 4));
  }
  return Kernel({8, 7, depth}, weights).normalized();
}

/// Beads, some of them outside, with photon noise.
Image photograph(Size size, const Kernel& psf, double background) {
  Random random(4);
  Image scene =
      filled({size.width + psf.width() - 1, size.height + psf.height() - 1, size.depth + psf.depth() - 1}, 0);
  for (double& value : values_of(scene)) value = random.uniform() < 0.004 ? random.uniform(1e3, 3e4) : 0;
  Image image = reference::convolve(scene, psf, {.shape = Shape::valid, .offset = background});
  std::mt19937 photons(5);  // NOLINT(cert-msc32-c,cert-msc51-cpp): tests are seeded.
  for (double& value : values_of(image))
    value = value > 0 ? std::poisson_distribution<int>(value)(photons) : 0;
  return image;
}

/// The textbook iteration in float64, on an estimate that holds all that the image can see.
Image plain_reference(Image image, const Kernel& psf, int iterations) {
  const auto back = [&](const Image& ratio) {
    return reference::convolve(ratio, psf,
                               {.border = Border::zero(), .shape = Shape::full, .correlate = true});
  };
  Image seen = back(filled(image.size(), 1));
  Image estimate = filled(seen.size(), 1);
  for (int i = 0; i < iterations; ++i) {
    Image ratio = reference::convolve(estimate, psf, {.shape = Shape::valid});
    std::ranges::transform(values_of(image), values_of(ratio), values_of(ratio).begin(), std::divides());
    Image correction = back(ratio);
    for (std::size_t at = 0; at < values_of(estimate).size(); ++at)
      values_of(estimate)[at] *= values_of(correction)[at] / values_of(seen)[at];
  }
  const Size size = image.size();
  return Image(estimate.view().region({(psf.width() - 1) / 2, (psf.height() - 1) / 2, size.width, size.height,
                                       (psf.depth() - 1) / 2, size.depth}));
}

Image deconvolved(ImageView image, const Kernel& psf, const RichardsonLucyOptions& options,
                  const Device& device = Device("cpu")) {
  return Pipeline(device).then(steps::richardson_lucy(psf, options)).output_type(PixelType::f64)(image);
}

/// Poisson's, of the pixels that see only the result, and but for a constant.
double log_likelihood(const Image& result, const Image& image, const Kernel& psf, double background) {
  Image model = reference::convolve(result, psf, {.shape = Shape::valid, .offset = background});
  Image counts(image.view().region({(psf.width() - 1) / 2, (psf.height() - 1) / 2, model.width(),
                                    model.height(), (psf.depth() - 1) / 2, model.depth()}));
  double sum = 0;
  for (std::size_t i = 0; i < values_of(model).size(); ++i)
    sum += values_of(counts)[i] * std::log(values_of(model)[i]) - values_of(model)[i];
  return sum;
}

}  // namespace

TEST_CASE("plain Richardson-Lucy is the textbook iteration, on every device") {
  for (const Size size : {Size{61, 47}, Size{33, 27, 12}}) {
    const Kernel psf = lopsided_psf(size.depth == 1 ? 1 : 4);
    const Image image = photograph(size, psf, 20);
    Image expected = plain_reference(image, psf, 6);
    for (const Device& device : {Device("cpu"), gl_device(), capped_gl_device("version=3.3")}) {
      CAPTURE(to_string(size));
      Image result = deconvolved(image, psf, {.iterations = 6, .accelerated = false}, device);
      REQUIRE(result.size() == size);
      // Places that the image hardly sees take shorter steps, which shows a little at the edges.
      double worst = 0;
      for (std::size_t i = 0; i < values_of(result).size(); ++i)
        worst = std::max(worst, std::abs(values_of(result)[i] / values_of(expected)[i] - 1));
      CHECK(worst < 0.05);
      if (size.depth > 1) continue;
      const Rect inner{22, 18, 17, 11};
      CHECK(largest_difference(result.view().region(inner), expected.view().region(inner)) < 0.02);
    }
  }
}

TEST_CASE("25 accelerated iterations fit beads better than 100 plain ones") {
  const Kernel psf = lopsided_psf(5);
  for (const double known : {0.0, 10.0}) {
    const Image image = photograph({48, 40, 20}, psf, 10);
    const Image plain =
        deconvolved(image, psf, {.iterations = 100, .accelerated = false, .background = known});
    const Image quick = deconvolved(image, psf, {.iterations = 25, .background = known});
    CHECK(log_likelihood(quick, image, psf, known) > log_likelihood(plain, image, psf, known));
  }
}

TEST_CASE("a flat image stays flat up to its edges and through its holes") {
  for (const double level : {1e-60, 700.0, 1e80}) {
    Image image = filled({50, 40}, level);
    for (int i = 0; i < 400; i += 7) image.set(i % 50, i / 10, 0, i % 2 == 0 ? NAN : INFINITY);
    Image result = deconvolved(image, lopsided_psf(1), {});
    CHECK(largest_difference(result, filled(image.size(), level)) < 1e-3 * level);
    const Image kept = deconvolved(image, lopsided_psf(1), {.missing = Missing::keep});
    CHECK(std::isnan(kept.at(7, 0)));
    CHECK(kept.at(8, 0) == result.at(8, 0));
  }
}

TEST_CASE("dark data gives no negative and no NaN, and keeps its light") {
  const Kernel psf = lopsided_psf(3);
  Image image = filled({40, 40, 10}, 0);
  CHECK(same_bytes(deconvolved(image, psf, {}), image));
  image.set(20, 20, 5, 0, 1000);
  image.set(3, 3, 3, 0, -50);
  Image result = deconvolved(image, psf, {.iterations = 60});
  CHECK(std::ranges::all_of(values_of(result), [](double value) { return value >= 0; }));
  CHECK(std::accumulate(values_of(result).begin(), values_of(result).end(), 0.0) ==
        doctest::Approx(1000).epsilon(1e-4));
  CHECK(result.at(35, 35) == 0);
}

TEST_CASE("neither a hot pixel nor a bright channel changes the sky") {
  const Kernel psf = lopsided_psf(1);
  const Image sky = photograph({90, 30}, psf, 20);
  const Rect far{60, 0, 30, 30};
  for (const Device& device : {Device("cpu"), gl_device()}) {
    const Image expected = deconvolved(sky, psf, {.iterations = 4}, device);
    for (const double heat : {1e9, 1e14, 1e30}) {
      CAPTURE(heat);
      Image hot(sky.view());
      hot.set(2, 15, 0, heat);
      CHECK(largest_difference(deconvolved(hot, psf, {.iterations = 4}, device).view().region(far),
                               expected.view().region(far)) < 0.1);
    }
    const Image pair = Pipeline::parse("merge(1e15 * in, in)", device)(sky);
    CHECK(largest_difference(deconvolved(pair, psf, {.iterations = 4}, device).view().channel_range(1, 1),
                             expected) < 0.1);
  }
}

TEST_CASE("deconvolution reports to its caller's thread, who can stop it and go on") {
  const Image stack = noise_image({40, 30, 3}, {PixelType::u8});
  for (const Device& device : {Device("cpu"), gl_device()}) {
    Pipeline pipeline(device);
    pipeline.then(steps::richardson_lucy(lopsided_psf(1), {.iterations = 4})).verify();
    std::vector<double> shares;
    double last = 0.5;
    pipeline.on_progress([&, caller = std::this_thread::get_id()](double done) {
      CHECK(std::this_thread::get_id() == caller);
      if (done > last) throw std::out_of_range("stopped");
      shares.push_back(done);
    });
    CHECK_THROWS_AS(pipeline(stack), std::out_of_range);
    shares.clear();
    last = 2;
    const Image result = pipeline(stack);
    CHECK(result.type() == PixelType::f32);
    REQUIRE(shares.size() == 12);
    CHECK(std::ranges::is_sorted(shares));
    CHECK(shares.back() == doctest::Approx(1));
    CHECK(largest_difference(result.view().plane(2), pipeline(stack.view().plane(2))) == 0);
  }
}

TEST_CASE("deconvolution leaves alpha alone") {
  const Image image = noise_image({20, 20}, {PixelType::u8, 4, true});
  const Image result = deconvolved(image, lopsided_psf(1), {.iterations = 2});
  CHECK(largest_difference(result.view().channel_range(3, 1), image.view().channel_range(3, 1)) == 0);
}

TEST_CASE("what cannot be a PSF is refused with the reason") {
  const Image image = filled({9, 9}, 1);
  CHECK_THROWS_WITH(deconvolved(image, {{0, 0}}, {}), doctest::Contains("empty"));
  CHECK_THROWS_WITH(deconvolved(image, {{1, -3}}, {}), doctest::Contains("sums to -2"));
  CHECK_THROWS_WITH(deconvolved(image, lopsided_psf(3), {}), doctest::Contains("the PSF is 3-D"));
}

}  // namespace glconv::test
