// Kernels of several planes and lengths with units, in pipelines.
#include <doctest/doctest.h>

#include "graph/formulas.hpp"
#include "support/compare.hpp"

namespace glconv::test {
namespace {

const PixelSize microscope{{0.25, "um"}, {0.25, "um"}, {1, "um"}};

Pipeline on_cpu(const std::string& text) { return Pipeline::parse(text, Device("cpu")); }

/// One row in each plane.
Image volume_of(const std::vector<double>& values, int depth) {
  Image volume({static_cast<int>(values.size()) / depth, 1, depth}, {PixelType::f64});
  std::ranges::copy(values, volume.view().row<double>(0));
  return volume;
}

std::vector<double> values_of(Image& volume) {
  const double* first = volume.view().row<double>(0);
  return {first, first + volume.size().volume()};
}

}  // namespace

TEST_CASE("the stored formula of volumes and units keeps its meaning, and reads back from its own text") {
  const Pipeline stored = on_cpu(text_of_file(GLCONV_STORED_FORMULAS "/volumes.txt"));
  CHECK(on_cpu(stored.text()).text() == stored.text());
  const double side = std::exp(-0.5) / (1 + 2 * std::exp(-0.5));
  const std::vector<std::vector<double>> expected = {
      {14, 20, 130, 240},
      {5 + 5, 8 + 8, 9 + 7, 14 + 10},
      {2 + 1 + 2 * side, 7 / 3.0 + 2 + 2 * side, 8 / 3.0 + 3 - 2 * side, 3 + 4 - 2 * side},
      {6, 6, 14, 14}};
  for (Pipeline pipeline : {stored, on_cpu(stored.text())}) {
    std::vector<Image> results = run_on(pipeline.pixel_size(microscope), {volume_of({1, 2, 3, 4}, 2)});
    for (std::size_t i = 0; i < expected.size(); ++i) {
      for (std::size_t j = 0; j < 4; ++j)
        CHECK(values_of(results.at(i))[j] == doctest::Approx(expected[i][j]));
    }
  }
}

TEST_CASE("a pipeline takes its pixel size late, and anew for each image") {
  Pipeline pipeline = on_cpu("gaussian(in, sigma=0.5um, scale=parameter(\"gain\", 1))");
  const Image image = noise_image({30, 20}, {});
  const std::string text = pipeline.text();
  CHECK_FALSE(pipeline.spans_planes());
  CHECK(on_cpu("gaussian(in, sigma=2, sigma_z=1um)").spans_planes());
  CHECK(on_cpu("convolve(in, \"ball:radius=1um\")").spans_planes());
  const auto unknown = doctest::Contains("sigma=0.5um needs the image's pixel size along x");
  CHECK_THROWS_WITH_AS(pipeline(image), unknown, InvalidArgument);
  CHECK_THROWS_WITH_AS(pipeline.reach(), unknown, InvalidArgument);
  CHECK_THROWS_WITH_AS(pipeline.output_size({9, 9}), unknown, InvalidArgument);

  pipeline.set("gain", 2).pixel_size(microscope);
  check_close(pipeline(image), on_cpu("gaussian(in, 2, scale=2)")(image), 1e-6);
  CHECK(pipeline.set("gain", 1).reach()->left == 8);
  CHECK(Pipeline(pipeline).reach()->left == 8);
  CHECK(pipeline.on_lattice({.picture = {30, 20}, .size = {15, 10}, .cell = {2, 2}}).reach()->left == 4);
  CHECK(pipeline.text() == text);
  pipeline.pixel_size({{0.5, "um"}, {0.25, "um"}});
  check_close(pipeline(image), Pipeline(Device("cpu")).convolve(kernels::gaussian({1, 2}))(image), 1e-6);
  CHECK_THROWS_WITH(pipeline.pixel_size({{1, "arcsec"}, {1, "arcsec"}})(image),
                    doctest::Contains("is a distance"));
  CHECK_THROWS_WITH(pipeline.pixel_size({})(image), unknown);
}

TEST_CASE("what takes no planes or no units says so") {
  for (const auto& wrong : std::vector<std::pair<const char*, const char*>>{
           {"color_matrix(in, [[[1]], [[2]]])", "needs a matrix, not 1x1x2"},
           {"lookup(in, [[[1 2]], [[2 3]]])", "not 2x1x2"},
           {"in + [[[1]], [[2]]]", "one row"},
           {"box(in, anchor=[[[1]], [[1]]])", "a number or a matrix"},
           {"convolve(in, outer([[[1]], [[2]]], [1]))", "two vectors"},
           {"gaussian(in, sigma=0.5, fwhm=2)", "not both"},
           {"gaussian(in, sigma=-1um)", "has to be"},
           {"gaussian(in, scale=1um)", "has to be a number"},
           {"gaussian(in, sigma=1um, size=0)", "no size"},
           {"gaussian(in, sigma=1parsec)", "no number"},
           {"lookup(in, table(\"gaussian:sigma=1um\"))", "cannot have units"}}) {
    CAPTURE(wrong.first);
    CHECK_THROWS_WITH_AS(on_cpu(wrong.first), doctest::Contains(wrong.second), InvalidArgument);
  }
  // The parameters that came later do not move the others.
  CHECK(on_cpu("gaussian(in, 2, 9, wrap)").text() ==
        on_cpu("gaussian(in, sigma=2, size=9, border=wrap)").text());
}

}  // namespace glconv::test
