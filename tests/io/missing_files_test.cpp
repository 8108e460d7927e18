// Pixels that a file marks as missing, from file to file.
#include <cmath>

#include "io/fits/header.hpp"
#include "io/fixture.hpp"
#include "io/made_files.hpp"

namespace glconv::test {
namespace {

using doctest::Approx;
using doctest::Contains;

struct Holes : Files {
  /// 100, but for one pixel.
  static Image with_hole(PixelType type, double hole, Size size = {7, 6}) {
    Image image = flat(size, {type}, 100);
    image.set(3, size.height - 3, 0, hole);
    return image;
  }
  void save_map(const std::string& name, const Image& heights, const std::string& no_data) const {
    save(name, tiff_file({{heights, {Entry::text(42113, no_data)}}}));
  }
  std::string no_data_of(const std::string& name) const {
    const io::tiff::Directory directory = tiff_directory(bytes(name));
    return directory.find(42113) != nullptr ? std::string(directory.find(42113)->text()) : "none";
  }
  std::int64_t count(const std::string& name, double value, int index = 0) const {
    return std::ranges::count_if(values_of(page(name, index)), [&](double one) {
      return std::isnan(value) ? std::isnan(one) : std::abs(one - value) < 1e-3;
    });
  }
  static Pipeline blur(Missing mode) { return Pipeline(Device("cpu")).convolve(mean3).missing(mode); }
};

}  // namespace

TEST_CASE_FIXTURE(Holes, "a no-data value stays where it is, spreads or is filled in, in any band") {
  options.band_bytes = 1;
  for (const PixelType type : {PixelType::i16, PixelType::i32, PixelType::f32}) {
    save_map("in.tif", with_hole(type, -9999, {7, 90}), "-9999");
    for (const auto& [mode, missing] :
         {std::pair(Missing::automatic, 1), {Missing::spread, 9}, {Missing::interpolate, 0}}) {
      const FileReport report = run(blur(mode), "in.tif", "out.tif");
      CHECK(report.missing == missing);
      CHECK(report.run.clipped == 0);
      CHECK(mentions(report.notes, "missing") == (missing > 0));
      CHECK(page("out.tif").type() == type);
      CHECK(no_data_of("out.tif") == "-9999");
      CHECK(count("out.tif", -9999) == missing);
      CHECK(count("out.tif", 100) == 630 - missing);
    }
  }
}

TEST_CASE_FIXTURE(Holes, "NaN is kept in FITS, and spreads where a file says nothing of it") {
  write_image(folder / "in.fits", with_hole(PixelType::f32, NAN));
  write_image(folder / "in.npy", with_hole(PixelType::f32, NAN));
  FileFilter both(blur(Missing::automatic), options);
  CHECK(both(folder / "in.fits", folder / "out.tif").missing == 1);
  CHECK(no_data_of("out.tif") == "nan");
  CHECK(both(folder / "out.tif", folder / "again.tif").missing == 1);
  CHECK(mentions(both(folder / "in.npy", folder / "out.npy").notes, "9 of 42 outputs are missing"));
}

TEST_CASE_FIXTURE(Holes, "no valid output takes the no-data value") {
  save_map("in.tif", with_hole(PixelType::u8, 0), "0");
  filter("in.tif", "out.tif", Kernel{{1, -2, 1}});
  CHECK(std::ranges::count(values_of(page("out.tif")), 0.0) == 3);
  CHECK(count("out.tif", 0) == 42);
  options.write.type = PixelType::u8;
  run(formula("in - 200"), "in.tif", "out.tif");
  CHECK(values_of(page("out.tif")) == values_of(formula("in > 0")(page("in.tif"))));
  options.write.type.reset();
  save_map("in.tif", Image({{4, 6, 4, 6}}, PixelType::i16), "5");
  CHECK(filter("in.tif", "out.tif", Kernel{{0.5, 0.5}}, valid).missing == 0);
  CHECK(values_of(page("out.tif")) == Values{6, 6, 6});
  save_map("in.tif", with_hole(PixelType::f32, lowest_value(PixelType::f32)), "-3.40282e+38");
  CHECK(filter("in.tif", "out.tif", mean3).missing == 1);
  CHECK(count("out.tif", 100) == 41);
}

TEST_CASE_FIXTURE(Holes, "each format marks missing outputs in its own way") {
  save("in.fits", fits_image("", with_hole(PixelType::i16, -1), {{"BLANK", "-1"}, {"BZERO", "32768"}}));
  CHECK(filter("in.fits", "out.fits", mean3).format.type == PixelType::u16);
  CHECK(io::fits::Header(bytes("out.fits")).number("BLANK") == -1);
  CHECK(count("out.fits", NAN) == 1);
  CHECK(count("out.fits", 32868) == 41);
  filter("in.fits", "out.tif", mean3);
  CHECK(no_data_of("out.tif") == "32767");
  CHECK(mentions(filter("in.fits", "out.png", mean3).notes, "nothing in the PNG file"));

  save_map("in.tif", with_hole(PixelType::f32, -9999), "-9999");
  for (const char* name : {"out.fits", "out.npy", "out.exr"}) {
    filter("in.tif", name, mean3);
    CHECK(count(name, NAN) == 1);
  }
  options.write.type = PixelType::u8;
  filter("in.tif", "out.tif", mean3);
  CHECK(no_data_of("out.tif") == "255");
  filter("in.tif", "out.fits", mean3);
  CHECK(count("out.fits", NAN) == 1);
  run(blur(Missing::interpolate), "in.tif", "out.fits");
  CHECK(page("out.fits").type() == PixelType::u8);
}

TEST_CASE_FIXTURE(Holes, "a no-data value that is chosen late is one that no output has taken") {
  Image image = with_hole(PixelType::f32, NAN, {7, 90});
  image.set(0, 0, 0, 255);
  write_image(folder / "in.fits", image);
  options = {.write = {.type = PixelType::u8}, .band_bytes = 1};
  filter("in.fits", "out.tif");
  CHECK(no_data_of("out.tif") == "0");
  image.set(1, 0, 0, 0);
  write_image(folder / "in.fits", image);
  CHECK_THROWS_WITH(filter("in.fits", "out.tif"), Contains("both ends of u8"));
}

TEST_CASE_FIXTURE(Holes, "GDAL's masks tell missing pixels, and then the missing outputs") {
  const Image picture = with_hole(PixelType::u8, 0);
  save("inside.tif", tiff_file({{picture}, {picture, {word_tag(254, 4)}}}));
  save("beside.tif", tiff_file({{picture}}));
  save("beside.tif.msk", tiff_file({{picture}}));
  for (const std::string name : {"inside.tif", "beside.tif"}) {
    for (const auto& [mode, missing] :
         {std::pair(Missing::automatic, 1), {Missing::spread, 9}, {Missing::interpolate, 0}}) {
      CHECK(run(blur(mode), name, "out" + name).missing == missing);
      CHECK(count("out" + name, 100) == 42 - missing);
      CHECK(filter("out" + name, "again.tif").missing == missing);
      CHECK(no_data_of("out" + name) == "none");
    }
    CHECK(run(formula("resize(in, scale=2, method=nearest)"), name, "out.tif").missing == 4);
    CHECK(filter("out.tif", "again.tif").missing == 4);
  }
  CHECK(planes("outinside.tif")[1].meaning.role == Role::mask);
  save("plain.tif", tiff_file({{picture}}));
  save("plain.tif.aux.xml",
       "<PAMDataset><PAMRasterBand><NoDataValue>0</NoDataValue></PAMRasterBand></PAMDataset>");
  CHECK(filter("plain.tif", "out.png", mean3).missing == 1);
  CHECK(filter("out.png", "again.png").missing == 1);
}

TEST_CASE_FIXTURE(Holes, "arithmetic, further inputs and statistics leave missing pixels out") {
  save_map("holes.tif", with_hole(PixelType::i16, -9999), "-9999");
  save("whole.tif", tiff_file({{flat({7, 6}, {PixelType::i16}, 5)}}));
  run(formula("2 * in"), "holes.tif", "out.tif");
  CHECK(count("out.tif", -9999) == 1);
  CHECK(count("out.tif", 200) == 41);
  FileFilter(formula("b = input(); max(in, b)"), options)(
      folder / "whole.tif", {{"b", {folder / "holes.tif"}}}, folder / "out.tif");
  CHECK(no_data_of("out.tif") == "-32768");
  CHECK(count("out.tif", -32768) == 1);
  Values statistics;
  FileFilter(formula("min(in), mean(in), sum(in)"), options)
      .measure(folder / "holes.tif", {}, [&](const Measurement& one) {
        for (const Image& value : one.values) statistics.push_back(value.at(0, 0));
      });
  CHECK(statistics == Values{100, 100, 4100});
  CHECK_THROWS_WITH(run(formula("decode_srgb(abs(in))"), "holes.tif", "out.tif"), Contains("given white"));
}

TEST_CASE_FIXTURE(Holes, "a volume's missing pixels are kept too") {
  std::vector<TiffPage> pages(5, {flat({7, 6}, {PixelType::u16}, 100), {Entry::text(42113, "0")}});
  pages[3].pixels = with_hole(PixelType::u16, 0);
  save("in.tif", tiff_file(pages));
  options.volume_bytes = 1;
  CHECK(run(formula("gaussian(in, sigma=1, sigma_z=0.2)"), "in.tif", "out.tif").missing == 1);
  for (int z = 0; z < 5; ++z) CHECK(same_bytes(page("out.tif", z), pages[z].pixels));
}

TEST_CASE_FIXTURE(Holes, "errors are propagated with the weights that the known pixels got") {
  save("in.fits", fits_primary() + fits_image("ERR", with_hole(PixelType::f32, 1e9)) +
                      fits_image("SCI", with_hole(PixelType::f32, NAN)));
  filter("in.fits", "out.fits", mean3);
  CHECK(page("out.fits").at(1, 1) == Approx(100 / 3.0));
  CHECK(page("out.fits").at(2, 2) == Approx(100 / std::sqrt(8)));
  CHECK(count("out.fits", NAN) == 1);
  run(blur(Missing::interpolate), "in.fits", "out.fits");
  CHECK(page("out.fits").at(3, 3) == Approx(100 / std::sqrt(8)));
  run(blur(Missing::spread), "in.fits", "out.fits");
  CHECK(count("out.fits", NAN) == 9);
}

}  // namespace glconv::test
