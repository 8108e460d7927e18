// Bayer colours, interlaced fields and subsampled chroma.
#include "glconv/pixel.hpp"
#include "glconv/variable_blur.hpp"
#include "io/fixture.hpp"
#include "io/made_files.hpp"

namespace glconv::test {

TEST_CASE_FIXTURE(Files, "Bayer colours are filtered apart, whatever the size and shape") {
  Image mosaic({9, 8}, {PixelType::i16});
  const auto colour_at = [](int x, int y) { return 100 * (1 + x % 2 + 2 * (y % 2)); };
  for (int y = 0; y < 8; ++y) {
    for (int x = 0; x < 9; ++x) mosaic.set(x, y, 0, colour_at(x, y));
  }
  save("in.fits", fits_image("", mosaic, {{"BAYERPAT", "'RGGB'"}, {"CRPIX1", "5."}}));
  for (const int growth : {0, -4, 4}) {
    filter("in.fits", "out.fits", mean3,
           {.shape = growth == 0  ? Shape::same
                     : growth < 0 ? Shape::valid
                                  : Shape::full});
    const Image result = page("out.fits");
    REQUIRE(result.size() == Size{9 + growth, 8 + growth});
    for (int y = 0; y < result.height(); ++y) {
      for (int x = 0; x < result.width(); ++x) CHECK(result.at(x, y) == colour_at(x, y));
    }
  }
  CHECK(has(bytes("out.fits"), "CRPIX1  =     7.0000"));

  Image mask({9, 8}, {PixelType::u8});
  mask.set(5, 2, 0, 1);
  run(Pipeline(Device("cpu")).then(steps::fill({7}, mask)), "in.fits", "out.fits");
  mosaic.set(5, 2, 0, 7);
  CHECK(values_of(page("out.fits")) == values_of(mosaic));
}

TEST_CASE_FIXTURE(Files, "the fields of interlaced frames are filtered apart") {
  const Kernel down{{0.5}, {0.5}};
  save("in.y4m", "YUV4MPEG2 W1 H4 It Cmono\nFRAME\naecg");
  filter("in.y4m", "out.y4m", down);
  CHECK(bytes("out.y4m").ends_with("bfcg"));
  save("in.y4m", "YUV4MPEG2 W1 H4 Im Cmono\nFRAME Itii\naecgFRAME I1pp\naecg");
  filter("in.y4m", "out.y4m", down);
  CHECK(bytes("out.y4m").ends_with("bfcgFRAME I1pp\ncdeg"));
}

TEST_CASE_FIXTURE(Files, "a gaze and a map lie at the same place on subsampled chroma as on luma") {
  Image map = flat({64, 64}, {PixelType::u8}, 6);
  copy_pixels(Image({16, 16}, {PixelType::u8}), map.view().region({40, 40, 16, 16}));
  for (const std::string sampling : {"420", "422", "420 It"}) {
    const int rows = sampling == "422" ? 64 : 32;
    const Image chroma = noise_image({32, rows}, {PixelType::u8});
    const std::string plane(io::bytes_of(chroma));
    save("in.y4m",
         fmt::format("YUV4MPEG2 W64 H64 C{0}\nFRAME\n{1}{2}{2}", sampling, std::string(4096, 'y'), plane));
    for (const Step& blur : {steps::gaze_blur(Gaze{48, 48, 8, 0.5}), steps::map_blur(map)}) {
      CAPTURE(sampling);
      run(Pipeline(Device("cpu")).then(blur), "in.y4m", "out.y4m");
      const std::string stream = bytes("out.y4m");
      const ImageView result(stream.data() + stream.size() - plane.size(), chroma.size(), chroma.format());
      const Rect sharp{22, rows * 3 / 4 - 1, 4, 2};
      CHECK(values_of(result.region(sharp)) == values_of(chroma.view().region(sharp)));
      const Values blurred = values_of(result.region({6, 6, 6, 6}));
      CHECK(std::ranges::max(blurred) - std::ranges::min(blurred) < 50);
    }
  }
}

}  // namespace glconv::test
