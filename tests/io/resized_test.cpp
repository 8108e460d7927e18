// Pixel sizes and positions after a resize.
#include "io/fits/header.hpp"
#include "io/fixture.hpp"
#include "io/made_files.hpp"

namespace glconv::test {
namespace {

struct Resized : Files {
  const Image picture = flat({8, 8}, {PixelType::u8}, 1);
  const Pipeline shrink = formula("resize(in, size=4x2)");
};

}  // namespace

TEST_CASE_FIXTURE(Resized, "a GeoTIFF and its world file cover the same ground") {
  const Entry scale = Entry::doubles(33550, {10, 10, 0});
  const Entry corner = Entry::doubles(33922, {0, 0, 0, 1000, 500, 0});
  const auto tag = [&](int number) { return tiff_directory(bytes("out.tif")).find(number)->doubles(); };
  save("in.tif", tiff_file({{picture, {scale, corner}}}));
  save("in.tfw", "10\n0\n0\n-10\n1005\n495\n");
  run(shrink, "in.tif", "out.tif");
  CHECK(tag(33550) == Values{20, 40, 0});
  CHECK(tag(33922) == Values{0, 0, 0, 1000, 500, 0});
  CHECK(bytes("out.tfw") == "20\n0\n0\n-40\n1010\n480\n");

  // The first pixel's centre stays.
  run(formula("pyramid_down(in)"), "in.tif", "out.tif");
  CHECK(bytes("out.tfw") == "20\n0\n0\n-20\n1005\n495\n");
  run(formula("resize(box(in, size=3, shape=valid), scale=0.5)"), "in.tif", "out.tif");
  CHECK(tag(33922) == Values{0, 0, 0, 1010, 490, 0});

  const Entry counts_from_centres = Entry::numbers(34735, Type::u16, {1, 1, 0, 1, 1025, 0, 1, 2});
  save("in.tif", tiff_file({{picture, {scale, corner, counts_from_centres}}}));
  run(shrink, "in.tif", "out.tif");
  CHECK(tag(33922) == Values{0, 0, 0, 1005, 485, 0});
}

TEST_CASE_FIXTURE(Resized, "positions that cannot follow a warp are left out, and the input is kept") {
  save("in.tif", tiff_file({{picture, {Entry::doubles(33922, {0, 0, 0, 1000, 500, 0})}}}));
  save("in.tfw", "10\n0\n0\n-10\n1005\n495\n");
  const Pipeline flip = formula("sample(in, width - 1 - x, y)");
  CHECK(mentions(run(flip, "in.tif", "out.tif").notes, "in.tfw"));
  CHECK(tiff_directory(bytes("out.tif")).find(33922) == nullptr);
  CHECK(!std::filesystem::exists(folder / "out.tfw"));
  CHECK_THROWS_WITH(run(flip, "in.tif", "in.tif"), doctest::Contains("would lose"));
}

TEST_CASE_FIXTURE(Resized, "FITS coordinates are scaled, flags follow, and errors are left out") {
  Image flags({8, 8}, {PixelType::i16});
  flags.set(6, 5, 0, 4);
  const Cards cards = {{"CRPIX1", "4.5"}, {"CRPIX2", "0.5"}, {"CDELT1", "1."},
                       {"CDELT2", "1."},  {"PC1_2", "0.5"},  {"CRPIX1A", "0.5"},
                       {"CD1_2A", "3."},  {"A_1_1", "1."},   {"XPIXSZ", "9."}};
  save("in.fits", fits_primary() + fits_image("SCI", picture, cards) + fits_image("ERR", picture) +
                      fits_image("DQ", flags));
  const FileReport report = run(shrink, "in.fits", "out.fits");
  const io::fits::Header header(item("out.fits", Kind::fits_header, "cards"));
  for (const auto& [key, value] : std::map<std::string, double>{{"CRPIX1", 2.5},
                                                                {"CRPIX2", 0.5},
                                                                {"CDELT1", 2},
                                                                {"CDELT2", 4},
                                                                {"PC1_2", 1},
                                                                {"CD1_2A", 12},
                                                                {"A_1_1", 4}}) {
    const std::string& name = key;
    CHECK_MESSAGE(header.number(key) == value, name);
  }
  CHECK(!header.has("XPIXSZ"));
  CHECK(mentions(report.notes, "XPIXSZ"));
  CHECK(mentions(report.notes, "left out: ERR"));
  CHECK(values_of(page("out.fits", 1)) == Values{0, 0, 0, 0, 0, 0, 0, 4});
}

TEST_CASE_FIXTURE(Resized, "pixel sizes follow in PNG, JPEG, TIFF and OME") {
  Metadata dense;
  dense.resolution = {400, 400, Metadata::Resolution::Unit::centimetre};
  for (const std::string format : {"png", "jpg", "tif"}) {
    write_image(folder / ("in." + format), picture, {}, dense);
    run(shrink, "in." + format, "out." + format);
    CHECK(metadata("out." + format).resolution == Metadata::Resolution{200, 100, dense.resolution->unit});
  }
  save("in.tif",
       tiff_file({{picture,
                   {description_tag(
                       R"(<OME><Image><Pixels DimensionOrder="XYCZT" SizeX="8" SizeY="8" Type="uint8" )"
                       R"(PhysicalSizeX="2" PhysicalSizeY="2"><TiffData/></Pixels></Image></OME>)")}}}));
  run(shrink, "in.tif", "out.tif");
  CHECK(has(item("out.tif", Kind::description),
            R"(SizeX="4" SizeY="2" Type="uint8" PhysicalSizeX="4" PhysicalSizeY="8")"));
}

TEST_CASE_FIXTURE(Resized, "ImageJ's pixels grow, even from exactly one unit, and its origin follows") {
  save("in.tif", tiff_file({{picture, {description_tag("ImageJ=1.53\nunit=micron\nxorigin=6\n")}}}));
  run(shrink, "in.tif", "out.tif");
  CHECK(metadata("out.tif").meaning.calibration.pixel_width == 2);
  CHECK(metadata("out.tif").meaning.calibration.pixel_height == 4);
  CHECK(has(item("out.tif", Kind::description), "xorigin=3\n"));
}

TEST_CASE_FIXTURE(Resized, "subsampled video is resized, and says what shape its pixels have") {
  save("in.y4m", "YUV4MPEG2 W8 H8 A1:1 C420\nFRAME\n" + std::string(64, 'y') + std::string(16, 'u') +
                     std::string(16, 'v'));
  run(shrink, "in.y4m", "out.y4m");
  CHECK(bytes("out.y4m") == "YUV4MPEG2 W4 H2 A1:2 C420\nFRAME\nyyyyyyyyuuvv");
}

TEST_CASE_FIXTURE(Resized, "depth follows its picture, band by band") {
  Image image({2, 64}, {PixelType::f32, 2});
  for (int y = 0; y < 64; ++y) {
    for (const int x : {0, 1}) image.set(x, y, 1, y);
  }
  Metadata named;
  named.add(Kind::exr_attribute, std::string("2Y\0002Z\0", 6), "channels");
  write_image(folder / "in.exr", image, {}, named);
  options.band_bytes = 1;
  run(formula("resize(in, size=1x32) + 1"), "in.exr", "out.exr");
  const Image result = page("out.exr");
  REQUIRE(result.size() == Size{1, 32});
  for (int y = 0; y < 32; ++y) CHECK(values_of(result.view().region({0, y, 1, 1})) == Values{1, 2.0 * y});
  CHECK_THROWS_WITH(run(formula("merge(in, in)"), "in.exr", "out.exr"),
                    doctest::Contains("a layer has to keep"));
}

}  // namespace glconv::test
