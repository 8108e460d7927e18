#include <doctest/doctest.h>

#include <cmath>

#include "glconv/glconv.hpp"
#include "ops/conv/expect.hpp"
#include "ops/conv/volume/cpu/fft/pile.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"
#include "support/hard_data.hpp"
#include "support/rounds.hpp"

namespace glconv::test {
namespace {

/// Planes of one kind, with a few of another and a few of zeros.
Image hard_volume(int kind, Size size, Format format, Random& random) {
  Image volume(size, format);
  for (int z = 0; z < size.depth; ++z) {
    const double luck = random.uniform();
    if (luck < 0.1) continue;
    const int own = luck < 0.15 ? random.integer(0, hard_image_kinds - 1) : kind;
    copy_pixels(hard_image(own, size.plane(), format, random), volume.view().plane(z));
  }
  return volume;
}

Kernel hard_volume_kernel(int kind, int radius, int depth, Random& random) {
  const Kernel plane =
      random.uniform() < 0.3 ? kernels::gaussian(radius / 4.0) : hard_kernel(kind, radius, random);
  const bool is_whole = plane.sum() == std::rint(plane.sum()) && plane.abs_sum() > 2;
  const bool varies = random.integer(0, 1) == 0;
  std::vector<double> weights;
  for (int z = 0; z < depth; ++z) {
    const double factor = is_whole ? random.integer(0, 2) : std::exp(-random.uniform(0, 9));
    for (const double weight : plane.weights())
      weights.push_back(varies && random.uniform() < 0.3 ? 2 * factor * weight : factor * weight);
  }
  return {{plane.width(), plane.height(), depth}, std::move(weights)};
}

/// False if the variant does not take the kernel.
bool check_variant(const char* variant, const Image& input, const Kernel& kernel, const ConvOptions& options,
                   PixelType type, const tuner::Expectation& expected) {
  Pipeline pipeline(Device("cpu"), {.variants = variant});
  pipeline.convolve(kernel, options).output_type(type);
  Image result = expected.poison();
  try {
    pipeline(input, result);
  } catch (const Unsupported& reason) {
    REQUIRE(std::string(reason.what()).find("outer product") != std::string::npos);
    return false;
  }
  CAPTURE(std::string(variant));
  CHECK(expected.check(result).fault == "");
  return true;
}

Image beads(Size size, PixelType type, int count, Random& random) {
  Image volume(size, {type});
  for (int i = 0; i < count; ++i) {
    volume.set(random.integer(0, size.width - 1), random.integer(0, size.height - 1),
               random.integer(0, size.depth - 1), 0, std::exp(random.uniform(0, 10)));
  }
  return volume;
}

}  // namespace

TEST_CASE("every CPU variant keeps the accuracy rule on hard volumes") {
  constexpr std::array types = {PixelType::f32, PixelType::f32, PixelType::f64, PixelType::u16,
                                PixelType::u8};
  Random random(rounds());
  int separable = 0;
  for (int round = 0; round < 42 * rounds(); ++round) {
    CAPTURE(round);
    const Kernel kernel = hard_volume_kernel(random.integer(0, hard_kernel_kinds - 1), random.integer(1, 5),
                                             random.integer(2, 7), random);
    const ConvOptions options{
        .border = {static_cast<BorderMode>(random.integer(0, 4)), random.integer(0, 1) * 7.0},
        .shape = static_cast<Shape>(random.integer(0, 2)),
        .correlate = random.integer(0, 1) == 1,
        .anchor_plane = random.integer(0, kernel.depth() - 1)};
    const Size size{kernel.width() + random.integer(0, 130), kernel.height() + random.integer(0, 50),
                    random.integer(options.shape == Shape::valid ? kernel.depth() : 1, 30)};
    const Format format{types[round % types.size()], round % 7 == 0 ? 3 : 1};
    Image input = hard_volume(round % hard_image_kinds, size, format, random);
    for (int i = 0; !is_integer(format.type) && round % 3 == 0 && i < 3; ++i) {
      input.set(random.integer(0, size.width - 1), random.integer(0, size.height - 1),
                random.integer(0, size.depth - 1), 0, std::array{NAN, INFINITY, -INFINITY}[i]);
    }
    const PixelType type = round % 4 == 0 ? format.type : std::max(format.type, PixelType::f32);
    const tuner::Expectation expected = conv::expect(input, kernel, options, type, 2e6);
    CHECK(check_variant("cpu/direct", input, kernel, options, type, expected));
    CHECK(check_variant("cpu/fft", input, kernel, options, type, expected));
    separable += check_variant("cpu/separable", input, kernel, options, type, expected) ? 1 : 0;
  }
  CHECK(separable > 3);
}

TEST_CASE("a 3-D kernel lies as it is written") {
  Image volume({3, 3, 3}, {});
  volume.set(1, 1, 1, 0, 1);
  std::vector<double> weights(27);
  for (int i = 0; i < 27; ++i) weights[i] = i;
  const Image result = convolve(volume, Kernel({3, 3, 3}, weights));
  check_values(result.view().plane(0), {{0, 1, 2}, {3, 4, 5}, {6, 7, 8}});
  check_values(result.view().plane(2), {{18, 19, 20}, {21, 22, 23}, {24, 25, 26}});
  CHECK(convolve(volume, Kernel({3, 3, 3}, weights), {.shape = Shape::full}).size() == Size{5, 5, 5});
  CHECK_THROWS_WITH(convolve(volume, Kernel({1, 1, 4}, {1, 1, 1, 1}), {.shape = Shape::valid}),
                    doctest::Contains("the 1x1x4 kernel does not fit inside the 3x3x3 volume"));
}

TEST_CASE("the 3-D FFT leaves zeros around beads, few or many") {
  Random random(2);
  const Kernel kernel = hard_volume_kernel(0, 4, 7, random);
  for (const PixelType type : {PixelType::f32, PixelType::f64}) {
    for (const int count : {5, 20000}) {
      Image input({200, 90, 24}, {type});
      const Size corner{count < 100 ? 200 : 60, 40, 12};
      copy_pixels(beads(corner, type, count, random), input.view().region(Rect::all_of(corner)));
      CHECK(check_variant("cpu/fft", input, kernel, {}, type, conv::expect(input, kernel, {}, type, 4e6)));
    }
  }
}

TEST_CASE("a pile's errors stay within its bound, also where all planes are alike") {
  constexpr Size tile{48, 32};
  Random random(3);
  for (int round = 0; round < 4 * hard_image_kinds; ++round) {
    CAPTURE(round);
    const int depth = round % 2 == 0 ? 3 : 40;
    const Kernel kernel = hard_volume_kernel(round % hard_kernel_kinds, 2, depth, random);
    const conv::volume::KernelSpectra<float> spectra(kernel, tile);
    conv::volume::Pile<float> pile;
    conv::Gauge<float> gauge;
    pile.start(spectra, 1);
    Image source({tile.width, tile.height, depth}, {});
    pile.tiles().clear();
    for (int z = 0; z < depth; ++z) {
      const MutableView plane = source.view().plane(z);
      copy_pixels(
          z > 0 && round % 4 < 2 ? source.view().plane(0) : hard_image(round / 4, tile, {}, random).view(),
          plane);
      for (int y = 0; y < tile.height; ++y) {
        for (float& value : std::span(plane.row<float>(y), tile.width))
          value = std::isnan(value) ? 0 : std::clamp(value, -1e9F, 1e9F);
        for (const int part : {0, 1}) std::copy_n(plane.row<float>(y), tile.width, pile.tiles().row(part, y));
      }
      REQUIRE(gauge.measure(pile.tiles()));
      pile.push(gauge.levels().front());
    }
    pile.sum(1);
    const double bound = pile.pull();
    const Image exact = reference::convolve(source, kernel, {.shape = Shape::valid, .correlate = true});
    const ImageView sums(pile.tiles().row(0, 0), exact.size(), {}, {2 * pile.tiles().pitch() * 4, 4, 4});
    CHECK(largest_difference(sums, exact) <= bound);
  }
}

}  // namespace glconv::test
