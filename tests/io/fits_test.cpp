#include <cmath>

#include "glconv/variable_blur.hpp"
#include "io/fits/header.hpp"
#include "io/fixture.hpp"
#include "io/made_files.hpp"

namespace glconv::test {
namespace {

using doctest::Contains;
using io::fits::Header;

struct Sky : Files {
  const Image flags = noise_image({7, 6}, {PixelType::i32});
  const std::string quality = fits_image("DQ", flags, {{"BZERO", "2147483648"}});

  Header header(const std::string& name, int index = 0) const {
    Metadata kept;
    read_image(folder / name, {index}, &kept);
    return Header(kept.find(Kind::fits_header, "cards"));
  }
  void save_exposure() const {
    save("in.fits", fits_primary({{"NEXTEND", "4"}, {"FILENAME", "'in.fits'"}}) +
                        fits_image("SCI", flat({7, 6}, {PixelType::f32}, 5)) + fits_table("STARS") +
                        fits_image("ERR", flat({7, 6}, {PixelType::f32}, 3)) + quality);
  }
};

/// By its definition: each input's error, times its whole weight in each output.
Values deviation_after(Pipeline pipeline, const Image& errors) {
  Values sums(pipeline.output_size(errors.size()).area());
  for (int y = 0; y < errors.height(); ++y) {
    for (int x = 0; x < errors.width(); ++x) {
      Image one(errors.size(), {PixelType::f64});
      one.set(x, y, 0, errors.at(x, y));
      const Values response = values_of(pipeline(one));
      for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = std::hypot(sums[i], response[i]);
    }
  }
  return sums;
}

}  // namespace

TEST_CASE_FIXTURE(Sky, "flags pass unchanged, errors are propagated, and the header says so") {
  save_exposure();
  options.write.type = PixelType::u8;
  filter("in.fits", "out.fits", mean3);
  CHECK(page("out.fits", 0).type() == PixelType::u8);
  CHECK(page("out.fits", 1).at(3, 3) == doctest::Approx(1));
  CHECK(bytes("out.fits").ends_with(quality));
  CHECK(has(bytes("out.fits"), "HISTORY glconv: filtered by a 3x3 kernel of sum 1"));
  CHECK(Header(bytes("out.fits")).text("FILENAME") == "out.fits");

  filter("in.fits", "out.fits", mean3, valid);
  CHECK(values_of(page("out.fits", 2)) == values_of(page("in.fits", 2).view().region({1, 1, 5, 4})));
  CHECK(has(bytes("out.fits"), "BZERO   =           2147483648"));
  filter("in.fits", "out.fits", mean3, {.shape = Shape::full});
  CHECK(values_of(page("out.fits", 2).view().region({1, 1, 7, 6})) == values_of(page("in.fits", 2)));
  CHECK(page("out.fits", 2).at(8, 7) == page("in.fits", 2).at(6, 5));
}

TEST_CASE_FIXTURE(Sky, "uncertainty is exact through several steps, up to every kind of border") {
  Image errors = noise_image({7, 6}, {PixelType::f64});
  Image weights = errors;
  for (int y = 0; y < 6; ++y) {
    for (int x = 0; x < 7; ++x) weights.set(x, y, 0, std::pow(errors.at(x, y), -2));
  }
  save("in.fits", fits_image("", errors) + fits_image("FLUX_ERR", errors) +
                      fits_image("UNCERT", weights, {{"UTYPE", "'InverseVariance'"}}));
  const Kernel pair = Kernel::separable({1, 2}, {1, -2, 4});
  for (const char* border : {"replicate", "zero", "symmetric", "reflect101", "wrap"}) {
    for (const Shape shape : {Shape::same, Shape::full, Shape::valid}) {
      for (const Kernel& second : {pair, Kernel{{1, 2}, {0, -3}, {4, 1}}}) {
        INFO(border, " ", to_string(shape), " ", second.is_pair());
        Pipeline pipeline(Device("cpu"));
        pipeline.convolve(mean3, {.border = parse_border(border), .shape = shape});
        pipeline.convolve(second, {.border = parse_border(border), .shape = shape, .scale = -2});
        run(pipeline, "in.fits", "out.fits");
        const Values expected = deviation_after(pipeline, errors);
        CHECK(std::ranges::equal(values_of(page("out.fits", 1)), expected,
                                 [](double a, double b) { return std::abs(a / b - 1) < 1e-12; }));
        CHECK(std::ranges::equal(values_of(page("out.fits", 2)), expected,
                                 [](double a, double b) { return std::abs(a * b * b - 1) < 1e-12; }));
      }
    }
  }
}

TEST_CASE_FIXTURE(Sky, "uncertainty that cannot be propagated is left out, but never from the input") {
  save_exposure();
  const Pipeline blur = Pipeline(Device("cpu")).then(steps::gaze_blur(Gaze{}));
  CHECK(mentions(run(blur, "in.fits", "out.fits").notes, "left out: ERR"));
  CHECK(planes("out.fits").size() == 2);
  CHECK(has(bytes("out.fits"), fits_table("STARS")));
  CHECK(Header(bytes("out.fits")).number("NEXTEND") == 3);
  CHECK_THROWS_WITH(run(blur, "in.fits", "in.fits"), Contains("would lose ERR"));
}

TEST_CASE_FIXTURE(Sky, "an image is chosen by name, and a lone mask is a picture") {
  const Image one = flat({3, 3}, {PixelType::u8}, 1);
  save("in.fits", fits_primary() + fits_image("SCI", one) +
                      fits_image("SCI", flat({3, 3}, {PixelType::u8}, 2), {{"EXTVER", "2"}}));
  CHECK(read_image(folder / "in.fits", {.name = "sci,2"}).at(0, 0) == 2);
  CHECK_THROWS_WITH(read_image(folder / "in.fits", {.name = "SCI"}),
                    Contains("'SCI,1' at page 0, 'SCI,2' at page 1"));
  CHECK_THROWS_WITH(read_image(folder / "in.fits", {.name = "ERR"}), Contains("only SCI"));
  save("in.fits", fits_primary() + fits_image("MASK", one));
  filter("in.fits", "out.fits", Kernel{{3}});
  CHECK(page("out.fits").at(0, 0) == 3);
}

TEST_CASE_FIXTURE(Sky, "a distortion table stays with its image, unfiltered, and follows a crop") {
  const Image table = noise_image({4, 4}, {PixelType::f32});
  save("in.fits", fits_image("", flat({7, 6}, {PixelType::f32}, 1), {{"CPDIS1", "'Lookup'"}}) +
                      fits_table("STARS") + fits_image("WCSDVARR", table, {{"CRVAL1", "5."}}));
  for (const std::optional<int> chosen : {std::optional<int>(), std::optional(0)}) {
    options.read.page = chosen;
    filter("in.fits", "out.fits", mean3, valid);
    CHECK(same_bytes(page("out.fits", 1), table));
    CHECK(header("out.fits", 1).number("CRVAL1") == 4);
    CHECK(has(bytes("out.fits"), "STARS") == !chosen);
  }
}

TEST_CASE_FIXTURE(Sky, "coordinates and sections follow a crop, and statistics go") {
  save("in.fits", fits_image("", flat({7, 6}, {PixelType::f32}, 1),
                             {{"CRPIX1A", "3."},
                              {"CTYPE2", "'DEC--TAN'"},
                              {"LTV1", "0."},
                              {"CNPIX1", "100"},
                              {"IMAGEW", "7"},
                              {"DATASEC", "'[3:7,1:6]'"},
                              {"BIASSEC", "'[1:1,1:6]'"},
                              {"CCDSEC", "'[1:5,1:6]'"},
                              {"GOODMEAN", "1."}}));
  CHECK(mentions(filter("in.fits", "out.fits", mean3, valid).notes, "BIASSEC, CCDSEC, GOODMEAN"));
  const Header cards = header("out.fits");
  CHECK(cards.number("CRPIX1A") == 2);
  CHECK(cards.number("CRPIX2") == -1);
  CHECK(cards.number("LTV1") == -1);
  CHECK(cards.number("CNPIX1") == 101);
  CHECK(cards.number("IMAGEW") == 5);
  CHECK(cards.text("DATASEC") == "[2:5,1:4]");
  CHECK(!cards.has("BIASSEC"));
}

TEST_CASE_FIXTURE(Sky, "a compressed image with impossible tiles is refused") {
  // One tile, whose stream claims 257x257 pixels.
  const std::string data =
      std::string("\0\0\0\31\0\0\0\0\xDD\x99\0\0\1\1\0\0\1\1", 18) + std::string(15, '\0');
  for (const char* tile_rows : {"0", "4"}) {
    save("in.fits", fits_primary() + fits_unit({{"XTENSION", "'BINTABLE'"},
                                                {"BITPIX", "8"},
                                                {"NAXIS", "2"},
                                                {"NAXIS1", "8"},
                                                {"NAXIS2", "1"},
                                                {"PCOUNT", "25"},
                                                {"GCOUNT", "1"},
                                                {"TFIELDS", "1"},
                                                {"TTYPE1", "'COMPRESSED_DATA'"},
                                                {"TFORM1", "'1PB(25)'"},
                                                {"ZIMAGE", "T"},
                                                {"ZCMPTYPE", "'HCOMPRESS_1'"},
                                                {"ZBITPIX", "16"},
                                                {"ZNAXIS", "2"},
                                                {"ZNAXIS1", "4"},
                                                {"ZNAXIS2", "4"},
                                                {"ZTILE2", tile_rows}},
                                               data));
    CHECK_THROWS_WITH(page("in.fits"), Contains("compressed image is damaged"));
  }
}

TEST_CASE_FIXTURE(Sky, "a spectrum keeps its one axis, and a cube's plane its place") {
  save("in.fits", fits_unit({{"SIMPLE", "T"}, {"BITPIX", "8"}, {"NAXIS", "1"}, {"NAXIS1", "4"}}, "abcd"));
  filter("in.fits", "out.fits");
  CHECK(Header(bytes("out.fits")).number("NAXIS") == 1);
  save("in.fits", fits_unit({{"SIMPLE", "T"},
                             {"BITPIX", "8"},
                             {"NAXIS", "3"},
                             {"NAXIS1", "1"},
                             {"NAXIS2", "1"},
                             {"NAXIS3", "4"},
                             {"CRPIX3", "1."},
                             {"CDELT3", "0.5"}},
                            "abcd"));
  CHECK(planes("in.fits")[3].meaning.axes.at(0).spacing == 0.5);
  options.read.page = 3;
  filter("in.fits", "out.fits");
  CHECK(header("out.fits").number("CRPIX3") == -2);
}

TEST_CASE_FIXTURE(Sky, "uncertainty has no seams in an image of several strips") {
  const Image variance = noise_image({701, 803}, {PixelType::f64});
  save("in.fits", fits_image("", variance) + fits_image("VAR", variance));
  const ConvOptions how{.border = parse_border("wrap"), .shape = Shape::full};
  filter("in.fits", "out.fits", Kernel::separable({1, 2}, {3, -1, 2}), how);
  CHECK(
      std::ranges::equal(values_of(page("out.fits", 1)),
                         values_of(reference::convolve(variance, Kernel::separable({1, 4}, {9, 1, 4}), how)),
                         [](double a, double b) { return std::abs(a - b) < 1e-9; }));
}

TEST_CASE_FIXTURE(Sky, "in a file of weights alone, every detector's are filtered alike") {
  const Image one = flat({3, 3}, {PixelType::f32}, 1);
  save("in.fits", fits_primary() + fits_image("WEIGHT", one) + fits_image("WEIGHT", one, {{"EXTVER", "2"}}));
  filter("in.fits", "out.fits", Kernel{{3}});
  CHECK(page("out.fits", 0).at(0, 0) == 3);
  CHECK(page("out.fits", 1).at(0, 0) == 3);
}

TEST_CASE_FIXTURE(Sky, "the point-spread function that Astropy stores beside an image passes unchanged") {
  const Image spread = noise_image({2, 2}, {PixelType::f32});
  save("in.fits", fits_image("", flat({7, 6}, {PixelType::f32}, 1)) + fits_image("PSFIMAGE", spread));
  filter("in.fits", "out.fits", mean3, valid);
  CHECK(same_bytes(page("out.fits", 1), spread));
}

}  // namespace glconv::test
