#include <cmath>

#include "io/exif.hpp"
#include "io/fixture.hpp"
#include "io/made_files.hpp"
#include "io/writer.hpp"

namespace glconv::test {
namespace {

using namespace std::string_literals;
using doctest::Contains;
using Unit = Metadata::Resolution::Unit;

std::vector<Image> save_stack(const std::filesystem::path& path, const Metadata& first) {
  std::vector<Image> pages;
  io::Writer writer(path, {});
  for (int i = 0; i < 3; ++i) {
    pages.push_back(noise_image({40, 30}, {PixelType::u16}, i + 1));
    writer.add_page({{40, 30}, {PixelType::u16}, i == 0 ? first : Metadata(), 3});
    writer.write_rows(pages.back());
  }
  writer.finish();
  return pages;
}

}  // namespace

TEST_CASE_FIXTURE(Files, "TIFF, FITS, OpenEXR, PFM and PNM keep every value of the types that they hold") {
  for (const std::string name : {"a.tif", "a.fits", "a.exr", "a.pfm", "a.pnm"}) {
    for (const char* type : {"u8", "u16", "i16", "i32", "f16", "f32", "f64"}) {
      if (storable_type(name, parse_pixel_type(type)) != parse_pixel_type(type)) continue;
      INFO(name, " ", type);
      Image image = noise_image({7, 5}, {parse_pixel_type(type), name == "a.fits" ? 1 : 3});
      image.set(0, 0, 0, lowest_value(image.type()));
      image.set(1, 0, 0, INFINITY);
      image.set(2, 0, 0, NAN);
      CHECK(write_image(folder / name, image).empty());
      CHECK(same_bytes(page(name), image));
    }
  }
  for (const Format format :
       {Format{PixelType::u8, 2, true}, {PixelType::u16, 4, true, true}, {PixelType::f32, 7}}) {
    const Image image = noise_image({7, 5}, format);
    write_image(folder / "a.tif", image, {.compression = Compression::none});
    CHECK(same_bytes(page("a.tif"), image));
  }
  CHECK(values_of(decoded("Pf\n1 2\n1.0\n\x3F\xC0\0\0\x40\0\0\0"s)) == Values{2, 1.5});
}

TEST_CASE_FIXTURE(Files, "a stack keeps its pages, pixel size and description, or is refused") {
  Metadata given;
  given.add(Kind::description, "ImageJ=1.54\nimages=3\nunit=micron\n", "", true);
  given.resolution = {1000000.0 / 325001, 2.5, Unit::none};
  const std::vector<Image> pages = save_stack(folder / "in.tif", given);
  const FileReport report = filter("in.tif", "out.tif");
  CHECK(report.pages == 3);
  CHECK(report.notes.empty());
  for (int i = 0; i < 3; ++i) CHECK(same_bytes(page("out.tif", i), pages[i]));
  CHECK(metadata("out.tif").resolution == given.resolution);
  CHECK(metadata("out.tif").find(Kind::description) == given.find(Kind::description));

  CHECK_THROWS_WITH(filter("in.tif", "out.png"), Contains("3 pages"));
  CHECK_THROWS_WITH(read_image(folder / "in.tif"), Contains("3 pages"));
  CHECK_THROWS_WITH(page("in.tif", 3), Contains("no page 3"));
  options.read.page = 2;
  CHECK(mentions(filter("in.tif", "one.tif").notes, "stack as a whole"));
  CHECK(same_bytes(read_image(folder / "one.tif"), pages[2]));
  options.read.page = {};
  for (const char* name : {"out.fits", "out.exr"}) {
    CHECK(mentions(filter("in.tif", name).notes, "pixel size, description"));
    CHECK(values_of(page(name, 2)) == values_of(pages[2]));
  }
}

TEST_CASE_FIXTURE(Files, "a photograph's profile and EXIF data pass between JPEG, TIFF and PNG") {
  const io::ExifTags tags{
      {Entry::text(271, "Maker")}, {Entry::numbers(34855, Type::u16, {200})}, {Entry::fraction(6, 12.5)}};
  Metadata given;
  given.add(Kind::exif, tags.block());
  given.add(Kind::icc_profile, std::string(70000, 'p'));
  given.add(Kind::xmp, "<x/>");
  given.resolution = {40, 80, Unit::centimetre};
  write_image(folder / "a.jpg", noise_image({8, 8}, {PixelType::u8, 3}), {}, given);
  for (const auto& names : {std::pair("a.jpg", "b.tif"), {"b.tif", "c.png"}, {"c.png", "d.jpg"}}) {
    CHECK(filter(names.first, names.second).notes.empty());
    const Metadata kept = metadata(names.second);
    for (const Kind kind : {Kind::exif, Kind::icc_profile, Kind::xmp})
      CHECK(kept.find(kind) == given.find(kind));
    CHECK(kept.resolution == given.resolution);
  }
  CHECK(mentions(filter("a.jpg", "e.ppm").notes, "ICC profile"));
}

TEST_CASE_FIXTURE(Files, "FITS keeps its header and its other units, and applies BZERO, BSCALE and BLANK") {
  const std::string primary =
      fits_unit({{"SIMPLE", "T"}, {"BITPIX", "8"}, {"NAXIS", "0"}, {"TELESCOP", "'Hale'"}}, "");
  // CFITSIO would take this name for a section of a file on a server.
  const std::string name = "ftp:image[1].fits";
  put(folder / name, primary + fits_unit({{"XTENSION", "'IMAGE'"},
                                          {"BITPIX", "16"},
                                          {"NAXIS", "2"},
                                          {"NAXIS1", "3"},
                                          {"NAXIS2", "1"},
                                          {"PCOUNT", "0"},
                                          {"GCOUNT", "1"},
                                          {"BSCALE", "0.5"},
                                          {"BZERO", "100"},
                                          {"BLANK", "-1"},
                                          {"CRPIX1", "2.0"},
                                          {"EXPTIME", "30"}},
                                         "\0\3\xFF\xFF\x80\0"s));
  CHECK(filter(name, "out.fits", Kernel{{0, 1, 0}}, {.shape = Shape::full}).notes ==
        std::vector<std::string>{"1 of 5 outputs is missing (20%), and stored as NaN"});
  const Image result = page("out.fits");
  CHECK(result.type() == PixelType::f32);
  CHECK(result.at(1, 0) == 101.5);
  CHECK(std::isnan(result.at(2, 0)));
  CHECK(result.at(3, 0) == -16284);
  const std::string bytes = read_file(folder / "out.fits");
  CHECK(bytes.starts_with(primary));
  CHECK(bytes.find("EXPTIME =                   30") != std::string::npos);
  CHECK(bytes.find("CRPIX1  =     3.00000000000000") != std::string::npos);
  CHECK(bytes.find("BSCALE") == std::string::npos);

  write_image(folder / "psf.fits", Image({{1, 2}, {3, 4}}, PixelType::f64));
  CHECK(load_kernel((folder / "psf.fits").string()) == Kernel{{1, 2}, {3, 4}});
}

TEST_CASE_FIXTURE(Files, "depth, alpha and ink are converted as users expect, and it is said") {
  write_image(folder / "deep.png", Image({{32896, 32896}}, PixelType::u16));
  CHECK(mentions(filter("deep.png", "out.jpg").notes, "scaled to 0-255"));
  CHECK(values_of(page("out.jpg")) == Values{128, 128});

  const std::uint8_t pixel[] = {255, 0, 102, 51};
  CHECK(mentions(write_image(folder / "a.ppm", {pixel, {1, 1}, {PixelType::u8, 4, true}}), "laid on white"));
  CHECK(values_of(page("a.ppm")) == Values{255, 204, 224});

  Metadata ink;
  ink.colors = Metadata::Colors::cmyk;
  write_image(folder / "ink.tif", {pixel, {1, 1}, {PixelType::u8, 4}}, {}, ink);
  CHECK(filter("ink.tif", "ink.jpg").format.channels == 4);
  CHECK(mentions(filter("ink.tif", "ink.png").notes, "CMYK"));
  CHECK(values_of(page("ink.png")) == Values{0, 204, 122});
}

TEST_CASE_FIXTURE(Files, "premultiplied colour is not weighted twice, and is divided for PNG") {
  const float pixels[] = {0, 0, 0, 0, 1, 0.5, 0, 1};
  write_image(folder / "in.exr", {pixels, {2, 1}, {PixelType::f32, 4, true, true}});
  filter("in.exr", "out.exr", Kernel{{0.5, 0.5}}, {.shape = Shape::valid});
  CHECK(values_of(page("out.exr")) == Values{0.5, 0.25, 0, 0.5});
  filter("out.exr", "out.png", identity, {.scale = 200});
  CHECK(values_of(page("out.png")) == Values{200, 100, 0, 128});
}

}  // namespace glconv::test
