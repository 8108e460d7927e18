// 3-D steps from file to file.
#include <array>

#include <fmt/format.h>

#include "glconv/kernels.hpp"
#include "io/fits/header.hpp"
#include "io/fixture.hpp"
#include "io/made_files.hpp"

namespace glconv::test {
namespace {

using doctest::Contains;

/// Whole weights, so that sums are exact however the volume is cut.
const Kernel lopsided({2, 1, 4}, {1, 0, 2, 3, 0, 1, 5, 1});

std::string npy_file(const std::string& shape, const std::string& data, const char* fortran = "False") {
  const std::string header =
      fmt::format("{{'descr': '|u1', 'fortran_order': {}, 'shape': ({})}}\n", fortran, shape);
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + data;
}

bool same_planes(ImageView a, ImageView b) {
  bool same = a.size() == b.size();
  for (int z = 0; same && z < a.depth(); ++z) same = values_of(a.plane(z)) == values_of(b.plane(z));
  return same;
}

struct Stacks : Files {
  static constexpr int depth = 13;
  /// By channel and time.
  static Image volume_at(int channel, int time) {
    return noise_image({7, 5, depth}, {PixelType::u8}, 1 + channel + 2 * time);
  }

  /// Two channels and two times, with the axes in this order from the fastest.
  void save_hyperstack(const std::string& name, std::string_view order,
                       const std::string& description) const {
    std::vector<TiffPage> pages;
    for (int number = 0; number < 4 * depth; ++number) {
      std::map<char, int> at;
      for (int rest = number; const char axis : order) {
        at[axis] = rest % (axis == 'Z' ? depth : 2);
        rest /= axis == 'Z' ? depth : 2;
      }
      pages.push_back({Image(volume_at(at['C'], at['T']).view().plane(at['Z']))});
    }
    pages[0].tags = {description_tag(description)};
    save(name, tiff_file(pages));
  }
  static std::string ome(std::string_view order, std::string_view more = "",
                         std::string_view data = "<TiffData/>") {
    return fmt::format(
        R"(<OME><Image><Pixels DimensionOrder="XY{}" Type="uint8" SizeX="7" SizeY="5" SizeZ="13" SizeC="2" SizeT="2" {}>{}</Pixels></Image></OME>)",
        order, more, data);
  }

  /// As the file's own description places its planes.
  Image volume_in(const std::string& name, int channel, int time) const {
    for (const Plane& plane : planes(name)) {
      const auto is_there = [&](const Axis& axis) {
        return axis.kind == Axis::Kind::z ||
               axis.index == (axis.kind == Axis::Kind::channel ? channel : time);
      };
      if (std::ranges::all_of(plane.meaning.axes, is_there)) return read_volume(folder / name, {plane.page});
    }
    return {};
  }
  void check_hyperstack(const std::string& name, Pipeline pipeline) const {
    for (const int i : {0, 1, 2, 3})
      CHECK(same_planes(volume_in(name, i % 2, i / 2), pipeline(volume_at(i % 2, i / 2))));
  }
  static Pipeline convolving(const ConvOptions& how = {}) {
    return Pipeline(Device("cpu")).convolve(lopsided, how);
  }
};

}  // namespace

TEST_CASE_FIXTURE(Stacks, "a 3-D kernel runs along Z in every order of axes, shape and slab") {
  const std::array<ConvOptions, 4> ways = {
      {{.border = {BorderMode::symmetric}}, {.border = {BorderMode::wrap}}, {.shape = Shape::full}, valid}};
  for (const std::string order : {"ZCT", "CZT", "CTZ", "TZC"}) {
    save_hyperstack("in.tif", order, ome(order));
    for (const ConvOptions& how : ways) {
      for (const std::size_t bytes : {std::size_t{1}, std::size_t{4000}, std::size_t{1} << 30}) {
        CAPTURE(order);
        CAPTURE(bytes);
        options.volume_bytes = bytes;
        run(convolving(how), "in.tif", "out.tif");
        check_hyperstack("out.tif", convolving(how));
      }
    }
  }
}

TEST_CASE_FIXTURE(Stacks, "each volume has noise of its own, in any slabs") {
  save_hyperstack("in.tif", "CZT", ome("CZT"));
  Pipeline pipeline =
      Pipeline(Device("cpu")).then(Step::parse("floor(256 * noise(in, 1, uniform))")).convolve(lopsided);
  for (const std::size_t bytes : {std::size_t{1}, std::size_t{1} << 30}) {
    options.volume_bytes = bytes;
    run(pipeline, "in.tif", "out.tif");
    for (const int i : {0, 1, 2, 3})
      CHECK(
          same_planes(volume_in("out.tif", i % 2, i / 2), pipeline.first_plane(i * depth)(volume_at(0, 0))));
  }
}

TEST_CASE_FIXTURE(Stacks, "OME's planes may be stored in any order") {
  std::string data;
  std::vector<TiffPage> pages;
  for (int i = 0; i < 4 * depth; ++i) {
    const int number = i * 15 % (4 * depth);
    data += fmt::format(R"(<TiffData IFD="{}" FirstZ="{}" FirstC="{}" FirstT="{}"/>)", i, number / 4,
                        number % 2, number / 2 % 2);
    pages.push_back({Image(volume_at(number % 2, number / 2 % 2).view().plane(number / 4))});
  }
  pages[0].tags = {description_tag(ome("ZCT", "", data))};
  save("in.tif", tiff_file(pages));
  options.volume_bytes = 1;
  for (const ConvOptions& how : {ConvOptions(), valid}) {
    run(convolving(how), "in.tif", "out.tif");
    check_hyperstack("out.tif", convolving(how));
  }
  pages.pop_back();
  save("in.tif", tiff_file(pages));
  CHECK_THROWS_WITH(run(convolving(), "in.tif", "out.tif"), Contains("13 planes is needed whole, but 12"));
}

TEST_CASE_FIXTURE(Stacks, "ImageJ's description follows the number of planes, also in place") {
  save_hyperstack("in.tif", "CZT",
                  "ImageJ=1.54f\nimages=52\nchannels=2\nslices=13\nframes=2\nunit=um\nspacing=2\n");
  CHECK(run(convolving(valid), "in.tif", "in.tif").pages == 40);
  check_hyperstack("in.tif", convolving(valid));
  for (const char* line : {"images=40\n", "slices=10\n", "spacing=2\n", "zorigin=-1.5\n"})
    CHECK(has(item("in.tif", Kind::description), line));
}

TEST_CASE_FIXTURE(Stacks, "axes in an order that ImageJ lacks keep their old names") {
  save_hyperstack("in.tif", "ZCT", "ImageJ=1.54f\nimages=52\nchannels=13\nslices=2\nframes=2\n");
  options.read.axes = "tczyx";
  run(convolving(valid), "in.tif", "out.tif");
  CHECK(has(item("out.tif", Kind::description), "channels=10\nslices=2\nframes=2\n"));
  CHECK(same_planes(read_volume(folder / "out.tif", {.page = 10, .axes = "tczyx"}),
                    convolving(valid)(volume_at(1, 0))));
}

TEST_CASE_FIXTURE(Stacks, "ImageJ's planes are one unit apart unless it says otherwise") {
  const auto spacing = [&](const std::string& head) {
    save_hyperstack("in.tif", "CZT", head + "\nimages=52\nchannels=2\nslices=13\nframes=2\n");
    return planes("in.tif")[0].meaning.axes.at(1).spacing;
  };
  CHECK(spacing("ImageJ=1.54f\nunit=micron") == 1);
  CHECK(spacing("ImageJ=1.54f") == 0);
  CHECK(spacing("ImageJ=1.11a\nunit=micron") == 0);
}

TEST_CASE_FIXTURE(Stacks, "pages that are not planes of Y and X are not taken for a volume") {
  const Image page = flat({4, 3}, {PixelType::u8}, 1);
  save("in.tif", tiff_file({{page, {description_tag(R"({"shape": [2, 3, 4], "axes": "YXZ"})")}}, {page}}));
  CHECK_THROWS_WITH_AS(run(convolving(), "in.tif", "out.tif"), Contains("axes are YXZ"), UnclearAxes);
  CHECK_THROWS_WITH(load_kernel((folder / "in.tif").string()), Contains("axes are YXZ"));
  CHECK(mentions(filter("in.tif", "out.tif", mean3).notes, "not planes of Y and X"));
  options.read.axes = "zyx";
  CHECK(run(convolving(), "in.tif", "out.tif").pages == 2);
}

TEST_CASE_FIXTURE(Stacks, "the file gives lengths their pixel size, unless the pipeline has one") {
  save_hyperstack(
      "in.tif", "CZT",
      ome("CZT", R"(PhysicalSizeX="0.2" PhysicalSizeY="0.2" PhysicalSizeZ="500" PhysicalSizeZUnit="nm")"));
  Pipeline in_units = formula(R"(convolve(in, "gaussian:sigma=0.4um,sigma_z=0.5um"))");
  run(in_units, "in.tif", "out.tif");
  check_hyperstack("out.tif", formula("gaussian(in, sigma=2, sigma_z=1)"));
  run(Pipeline(in_units).pixel_size({.z = {0.25, "um"}}), "in.tif", "out.tif");
  check_hyperstack("out.tif", formula("gaussian(in, sigma=2, sigma_z=2)"));
  save_hyperstack("in.tif", "CZT", ome("CZT"));
  CHECK_THROWS_WITH(run(in_units, "in.tif", "out.tif"), Contains("pixel size"));
}

TEST_CASE_FIXTURE(Files, "each axis of a pixel has its own unit") {
  const Image page = flat({4, 3}, {PixelType::u8}, 1);
  const auto height_in = [&](const std::string& file) {
    save("in", file);
    return list_planes(folder / "in").front().meaning.calibration.pixel_height;
  };
  const auto described = [&](const std::string& text) {
    return tiff_file(
        {{page,
          {description_tag(text), Entry::fraction(282, 4), Entry::fraction(283, 2), word_tag(296, 1)}}});
  };
  CHECK(height_in(described("ImageJ=1.53\nunit=nm\nyunit=micron\n")) == 500);
  CHECK(height_in(described("ImageJ=1.53\nunit=micron\nyunit=sec\n")) == 0);
  CHECK(height_in(described(R"(<OME><Image><Pixels SizeX="4" SizeY="3" Type="uint8" PhysicalSizeX="100" )"
                            R"(PhysicalSizeXUnit="nm" PhysicalSizeY="0.25"/></Image></OME>)")) == 250);
  const auto with_rows_in = [&](const std::string& unit) {
    return fits_image("", page, {{"CDELT1", "1"}, {"CDELT2", "2"}, {"CUNIT1", "'arcsec'"}, {"CUNIT2", unit}});
  };
  CHECK(height_in(with_rows_in("'arcmin'")) == 120);
  CHECK(height_in(with_rows_in("'Angstrom'")) == 0);
  CHECK(height_in(with_rows_in("'km/s'")) == 0);
  CHECK(height_in(fits_image("", page, {{"PIXELSCL", "0.0078"}})) == 0.0078);
}

TEST_CASE_FIXTURE(Files, "a cube's spacing is its CDELT times its PC") {
  const auto spacing_with = [&](const Cards& steps) {
    Cards cards = {{"SIMPLE", "T"}, {"BITPIX", "8"}, {"NAXIS", "3"},
                   {"NAXIS1", "1"}, {"NAXIS2", "1"}, {"NAXIS3", "2"}};
    cards.insert(cards.end(), steps.begin(), steps.end());
    save("in.fits", fits_unit(cards, "\1\2"));
    return list_planes(folder / "in.fits").front().meaning.axes.at(0).spacing;
  };
  CHECK(spacing_with({{"CDELT3", "2"}, {"PC3_3", "1.25"}}) == 2.5);
  CHECK(spacing_with({{"PC3_3", "1.25"}}) == 1.25);
  CHECK(spacing_with({{"CDELT3", "2"}, {"CD3_3", "1.25"}}) == 1.25);
  CHECK(spacing_with({}) == 0);
}

TEST_CASE_FIXTURE(Stacks, "a file with no Z is refused, unless its axes are named") {
  save_hyperstack("in.tif", "CZT", R"({"shape": [2, 13, 2, 5, 7], "axes": "TQCYX"})");
  CHECK_THROWS_WITH_AS(run(convolving(), "in.tif", "out.tif"),
                       Contains("no Z axis: its planes lie along time of 2"), UnclearAxes);
  write_image(folder / "flat.png", flat({4, 4}, {PixelType::u8, 3}, 1));
  CHECK_THROWS_WITH(run(convolving(), "flat.png", "out.tif"), Contains("it is 2-D, 4x4 of u8 x3"));
  options.read.axes = "zyx";
  CHECK_THROWS_WITH(run(convolving(), "in.tif", "out.tif"), Contains("1 axes are named"));
  CHECK_THROWS_WITH(run(convolving(), "flat.png", "out.tif"), Contains("it has one page, of u8 x3"));
  options.read.axes = "zxy";
  CHECK_THROWS_AS(run(convolving(), "in.tif", "out.tif"), InvalidArgument);
  options.read.axes = "tzcyx";
  run(convolving(valid), "in.tif", "out.tif");
  CHECK(has(item("out.tif", Kind::description), R"([2,10,2,5,6],"axes":"TZCYX")"));
  check_hyperstack("out.tif", convolving(valid));
}

TEST_CASE_FIXTURE(Stacks, "a volume is written and read as one image, and never loses planes") {
  const Image volume = noise_image({7, 5, 6}, {PixelType::u16});
  for (const std::string name : {"v.tif", "v.fits", "v.npy"}) {
    CAPTURE(name);
    CHECK(write_image(folder / name, volume).empty());
    Metadata kept;
    CHECK(same_planes(read_volume(folder / name, {}, &kept), volume));
    const ImageView fewer = volume.view().region({0, 0, 7, 5, 1, 4});
    write_image(folder / ("less" + name), fewer, {}, kept);
    CHECK(same_planes(read_volume(folder / ("less" + name)), fewer));
    run(convolving({.shape = Shape::full}), name, name);
    CHECK(same_planes(read_volume(folder / name), convolving({.shape = Shape::full})(volume)));
  }
  CHECK_THROWS_WITH(write_image(folder / "v.png", volume), Contains("there are 6 pages"));
  CHECK_THROWS_WITH(read_image(folder / "v.tif"), Contains("9 pages"));

  save_hyperstack("in.tif", "CZT", ome("CZT"));
  CHECK_THROWS_WITH(read_volume(folder / "in.tif"), Contains("4 volumes"));
  Metadata kept;
  const Image one = read_volume(folder / "in.tif", {1}, &kept);
  CHECK_THROWS_WITH(write_image(folder / "in.tif", one, {}, kept), Contains("its other pages"));
  write_image(folder / "one.tif", one, {}, kept);
  CHECK(same_planes(read_volume(folder / "one.tif"), volume_at(1, 0)));
}

TEST_CASE_FIXTURE(Stacks, "an array that may be a volume is refused under a 2-D kernel") {
  const Image volume = volume_at(0, 0);
  write_image(folder / "in.npy", volume);
  CHECK_THROWS_WITH_AS(filter("in.npy", "out.npy", derivative), Contains("13x5x7, may be a volume"),
                       UnclearAxes);
  run(formula("in + 0"), "in.npy", "out.npy");
  CHECK(same_planes(read_volume(folder / "out.npy"), volume));
  Pipeline across = Pipeline(Device("cpu")).convolve(derivative);
  options.read.axes = "zyx";
  run(across, "in.npy", "out.npy");
  CHECK(same_planes(read_volume(folder / "out.npy"), across(volume)));
  options.read.axes = "yxc";
  run(across, "in.npy", "out.npy");
  CHECK(same_bytes(page("out.npy"), across(page("in.npy"))));
}

TEST_CASE_FIXTURE(Stacks, "what a format cannot hold of a stack is said once") {
  Metadata metadata;
  metadata.resolution = {10, 10, Metadata::Resolution::Unit::inch};
  write_image(folder / "in.tif", volume_at(0, 0), {}, metadata);
  const std::vector<std::string> notes = filter("in.tif", "out.npy").notes;
  REQUIRE(notes.size() == 1);
  CHECK(has(notes[0], "cannot hold the input's pixel size, description"));
}

TEST_CASE_FIXTURE(Stacks, "arrays of more axes and in Fortran's order are stacks") {
  save("in.npy", npy_file("2, 2, 1, 2", "abcdefgh", "True"));
  CHECK_THROWS_AS(page("in.npy"), UnclearAxes);
  CHECK(values_of(read_image(folder / "in.npy", {.page = 1, .axes = "tzyx"})) == Values{'c', 'g'});
  options.read.axes = "tzyx";
  filter("in.npy", "out.npy");
  CHECK(has(bytes("out.npy"), "(2, 2, 1, 2)"));
  CHECK(bytes("out.npy").ends_with("aecgbfdh"));
  save("two.tif", tiff_file({{flat({2, 2}, {PixelType::u8}, 1)}, {flat({3, 2}, {PixelType::u8}, 1)}}));
  options.read.axes.clear();
  CHECK_THROWS_WITH(filter("two.tif", "out.npy"), Contains("not the planes of one"));
}

TEST_CASE_FIXTURE(Stacks, "a cube's reference plane and its flags follow a crop along Z") {
  const auto cube = [](const std::string& name, const std::string& data) {
    return fits_unit({{"XTENSION", "'IMAGE'"},
                      {"BITPIX", "8"},
                      {"NAXIS", "3"},
                      {"NAXIS1", "1"},
                      {"NAXIS2", "1"},
                      {"NAXIS3", "5"},
                      {"PCOUNT", "0"},
                      {"GCOUNT", "1"},
                      {"EXTNAME", name},
                      {"CRPIX3", "1"}},
                     data);
  };
  save("in.fits", fits_primary() + cube("'SCI'", "\1\2\3\4\5") + cube("'ERR'", "\1\1\1\1\1") +
                      cube("'DQ'", "abcde") + fits_table("STARS"));
  const FileReport report = filter("in.fits", "out.fits", Kernel({1, 1, 3}, {1, 1, 1}), valid);
  CHECK(mentions(report.notes, "left out: ERR"));
  Values values;
  for (const Plane& plane : planes("out.fits")) values.push_back(page("out.fits", *plane.page).at(0, 0));
  CHECK(values == Values{6, 9, 12, 'b', 'c', 'd'});
  CHECK(io::fits::Header(item("out.fits", Kind::fits_header, "cards")).number("CRPIX3") == 0);
  CHECK(bytes("out.fits").ends_with(fits_table("STARS")));
}

TEST_CASE_FIXTURE(Stacks, "further inputs and statistics go with volumes") {
  const Image volume = volume_at(0, 0);
  std::vector<TiffPage> pages;
  pages.reserve(depth);
  for (int z = 0; z < depth; ++z) pages.push_back({Image(volume.view().plane(z))});
  save("in.tif", tiff_file(pages));
  const Image dark = noise_image({7, 5}, {PixelType::u8}, 9);
  write_image(folder / "dark.png", dark);
  write_image(folder / "other.npy", volume_at(1, 0));
  options.volume_bytes = 1;
  Pipeline pipeline = formula("dark = input(); other = input(); in - dark + other").convolve(lopsided);
  const FileFilter::FurtherInputs further = {{"dark", {folder / "dark.png"}},
                                             {"other", {folder / "other.npy"}}};
  FileFilter(pipeline, options)(folder / "in.tif", further, folder / "out.tif");
  const Image other = volume_at(1, 0);
  const Image whole = pipeline.run(std::array<Source, 3>{volume, dark, other}).front();
  CHECK(same_planes(read_volume(folder / "out.tif"), whole));

  int planes_seen = 0;
  FileFilter(pipeline.then(Step::parse("max(in)")), options)
      .measure(folder / "in.tif", further, [&](const Measurement& one) {
        CHECK(one.page == planes_seen++);
        CHECK(one.values[0].at(0, 0) == std::ranges::max(values_of(whole.view().plane(one.page))));
      });
  CHECK(planes_seen == depth);
}

}  // namespace glconv::test
