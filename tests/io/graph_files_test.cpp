// Graphs from file to file: bands, further inputs, and results of other channels.
#include <array>

#include "io/fixture.hpp"
#include "io/made_files.hpp"

namespace glconv::test {
namespace {

using doctest::Contains;

struct Graphs : Files {
  int bands = 0;

  FileReport beside(const std::string& text, const std::string& from, const std::string& other,
                    const std::string& to) {
    bands = 0;
    FileFilter::FurtherInputs further;
    if (!other.empty()) further["b"] = {folder / other};
    return FileFilter(formula((other.empty() ? "" : "b = input(); ") + text), options)(
        folder / from, further, folder / to, [&](double, std::int64_t) { ++bands; });
  }
  void save_stack(const std::string& name, const Values& values) const {
    std::vector<TiffPage> pages;
    for (const double value : values) pages.push_back({flat({3, 20}, {PixelType::u8}, value)});
    save(name, tiff_file(pages));
  }
};

}  // namespace

TEST_CASE_FIXTURE(Graphs, "any graph goes in bands, unless a step takes the whole image") {
  options.band_bytes = 1;
  const std::array images = {noise_image({9, 203}, {PixelType::u8, 3}),
                             noise_image({9, 203}, {PixelType::u16})};
  write_image(folder / "in.png", images[0]);
  write_image(folder / "b.tif", images[1]);
  for (const std::string text :
       {"in * y + b", "convolve(in - b, [1; 2; 3], border=wrap) + convolve(b, [1; 0; 0; 0; 2])",
        "resize(max(in, b), size=5x67, method=nearest)", "resize(in[1] + b, scale=3, method=nearest)",
        "sample(in, x, height - 1 - y) + b", "in * min(b)", "b - max(in)"}) {
    CAPTURE(text);
    beside(text, "in.png", "b.tif", "out.npy");
    const std::vector<Image> whole =
        formula("b = input(); " + text).run(std::array<Source, 2>{images[0], images[1]});
    CHECK(same_bytes(page("out.npy"), whole.front()));
    CHECK((bands == 1) == (has(text, "sample") || text.ends_with("min(b)") || text.ends_with("max(in)")));
  }
}

TEST_CASE_FIXTURE(Graphs, "bands leave no seam between branches of different shapes") {
  options.band_bytes = 1;
  const Image image = noise_image({9, 301}, {PixelType::u8});
  write_image(folder / "in.npy", image);
  const std::string text =
      "grown = convolve(in, [1; 2; 3; 4; 5], shape=full, border=symmetric)\n"
      "max(convolve(grown, [1; 0; 0; -2], shape=valid), convolve(in, [3; 1], shape=full, border=reflect101))";
  beside(text, "in.npy", "", "out.npy");
  CHECK(bands > 1);
  CHECK(same_bytes(page("out.npy"), formula(text)(image)));
}

TEST_CASE_FIXTURE(Graphs, "one picture goes with every page, and a stack goes in step") {
  options.band_bytes = 1;
  save_stack("in.tif", {10, 20, 30});
  save_stack("one.tif", {5});
  save_stack("two.tif", {1, 2});
  save_stack("three.tif", {1, 2, 3});
  beside("in + b", "in.tif", "one.tif", "out.tif");
  CHECK(values_of(page("out.tif", 2)) == Values(60, 35));
  beside("in + b", "in.tif", "three.tif", "out.tif");
  CHECK(values_of(page("out.tif", 2)) == Values(60, 33));
  const std::string before = bytes("out.tif");
  CHECK_THROWS_WITH(beside("in + b", "in.tif", "two.tif", "out.tif"), Contains("ends after 2 pages"));
  CHECK_THROWS_WITH(beside("in + b", "two.tif", "in.tif", "out.tif"), Contains("has more pages"));
  CHECK_THROWS_WITH(beside("in + b", "in.tif", "out.tif", "out.tif"), Contains("would replace"));
  CHECK(bytes("out.tif") == before);
}

TEST_CASE_FIXTURE(Graphs, "pages and frames have the noise of a volume's planes, and chroma has none") {
  options.band_bytes = 1;
  const std::string text = "in + floor(20 * noise(in, 1, uniform))";
  save_stack("in.tif", {0, 0, 0});
  beside(text, "in.tif", "", "out.tif");
  const Image volume = formula(text)(Image({3, 20, 3}, {PixelType::u8}));
  for (const int z : {0, 1, 2}) CHECK(values_of(page("out.tif", z)) == values_of(volume.view().plane(z)));

  const std::string header = "YUV4MPEG2 W3 H1 C444\n";
  const std::string chroma = "pqrstu";
  std::string expected = header;
  for (const int z : {0, 1}) {
    expected += "FRAME\n";
    for (const int x : {0, 1, 2}) expected += static_cast<char>('a' + volume.view().plane(z).at(x, 0));
    expected += chroma;
  }
  save("in.y4m", header + "FRAME\naaa" + chroma + "FRAME\naaa" + chroma);
  beside(text, "in.y4m", "", "out.y4m");
  CHECK(bytes("out.y4m") == expected);
}

TEST_CASE_FIXTURE(Graphs, "only the pictures of a further input count") {
  const Image two = flat({4, 4}, {PixelType::f32}, 2);
  const std::string unit = fits_image("SCI", two) + fits_image("DQ", flat({4, 4}, {PixelType::i16}, 7));
  save("in.fits", fits_primary() + unit + unit);
  save("b.fits", fits_primary() + unit);
  beside("in * b", "in.fits", "b.fits", "out.fits");
  CHECK(page("out.fits", 2).at(0, 0) == 4);
  CHECK(page("out.fits", 3).at(0, 0) == 7);
}

TEST_CASE_FIXTURE(Graphs, "arithmetic drops FITS's calibration of values, and a blur keeps it") {
  save("in.fits", fits_image("", flat({4, 4}, {PixelType::f32}, 2), {{"MAGZP", "25"}, {"BUNIT", "'Jy'"}}));
  CHECK(mentions(beside("log(in + 1)", "in.fits", "", "out.fits").notes, "BUNIT, MAGZP"));
  CHECK(bytes("out.fits").find("MAGZP") == std::string::npos);
  beside("gaussian(in, 1)", "in.fits", "", "out.fits");
  CHECK(bytes("out.fits").find("MAGZP") != std::string::npos);
}

TEST_CASE_FIXTURE(Graphs, "statistics and further inputs heed a no-data value, and note a calibration") {
  const Image row({{9, 2, 4}}, PixelType::u16);
  save("holes.tif", tiff_file({{row, {Entry::text(42113, "9")}}}));
  save("signed.tif", tiff_file({{row, {Entry::text(270, "ImageJ=1.54f\ncf=0\nc0=-32768.0\nc1=1.0\n")}}}));
  const FileReport sum = beside("in + b", "holes.tif", "signed.tif", "out.tif");
  CHECK(mentions(sum.notes, "further input, the values were taken as stored"));
  CHECK(values_of(page("out.tif")) == Values{9, 4, 8});
  CHECK(beside("in + b", "signed.tif", "holes.tif", "out.npy").missing == 1);
  CHECK(std::isnan(page("out.npy").at(0, 0)));
  const auto mean_of = [&](const std::string& name) {
    Measurement mean;
    FileFilter(formula("mean(in)"), options).measure(folder / name, {}, [&](const Measurement& one) {
      mean = one;
    });
    return mean;
  };
  CHECK(mean_of("holes.tif").values.at(0).at(0, 0) == 3);
  CHECK(mentions(mean_of("signed.tif").notes, "1 * value -32768"));
}

TEST_CASE_FIXTURE(Graphs, "YUV video takes a mask or another video, about neutral chroma") {
  const std::string header = "YUV4MPEG2 W4 H1 C420\n";
  const std::string frame = "FRAME\nabcd\x90\x90\x70\x70";
  save("in.y4m", header + frame + frame);
  write_image(folder / "mask.npy", Image({{1, 1, 0, 0}}, PixelType::u8));
  beside("in * b + 48 * (1 - b)", "in.y4m", "mask.npy", "out.y4m");
  CHECK(bytes("out.y4m") == header + "FRAME\nab00\x90\x80\x70\x80" + "FRAME\nab00\x90\x80\x70\x80");
  CHECK(mentions(beside("in - b + 48", "in.y4m", "in.y4m", "out.y4m").notes, "Y, U and V apart"));
  CHECK(bytes("out.y4m").ends_with("FRAME\n0000\x80\x80\x80\x80"));
  CHECK_THROWS_WITH(beside("in + b", "mask.npy", "in.y4m", "out.npy"), Contains("same chroma sampling"));
  CHECK_THROWS_WITH(beside("merge(in, in, in)", "in.y4m", "", "out.y4m"),
                    Contains("has to keep its channels"));
  CHECK_THROWS_WITH(beside("in / (max(in) - min(in))", "in.y4m", "", "out.y4m"), Contains("flat grey"));
}

TEST_CASE_FIXTURE(Graphs, "a further input is cut into the lattices of a mosaic") {
  const Image mosaic = noise_image({5, 4}, {PixelType::u8});
  save("in.fits", fits_image("", mosaic, {{"BAYERPAT", "'RGGB'"}}));
  write_image(folder / "b.npy", mosaic);
  beside("in - b + x", "in.fits", "b.npy", "out.fits");
  CHECK(values_of(page("out.fits").view().region({0, 3, 5, 1})) == Values{0, 1, 2, 3, 4});
  CHECK_THROWS_WITH(beside("resize(in, scale=2)", "in.fits", "", "out.fits"), Contains("cannot be resized"));
}

TEST_CASE_FIXTURE(Graphs, "a result with other channels loses what described the old ones") {
  Metadata metadata;
  metadata.add(Kind::icc_profile, "profile of RGB");
  write_image(folder / "in.tif", noise_image({4, 4}, {PixelType::u8, 3}), {}, metadata);
  CHECK(mentions(beside("in[0]", "in.tif", "", "out.tif").notes, "ICC profile"));
  CHECK(item("out.tif", Kind::icc_profile).empty());
  CHECK(page("out.tif").channels() == 1);
  beside("255 - in", "in.tif", "", "out.tif");
  CHECK(item("out.tif", Kind::icc_profile) == "profile of RGB");

  save("white.tif", tiff_file({{flat({4, 4}, {PixelType::u8}, 55), {word_tag(262, 0)}}}));
  beside("merge(in, in, in)", "white.tif", "", "out.tif");
  CHECK(values_of(page("out.tif")) == Values(48, 200));
}

TEST_CASE_FIXTURE(Graphs, "a calibration survives a resize, but not arithmetic") {
  save("in.tif", tiff_file({{flat({6, 4}, {PixelType::u16}, 9),
                             {description_tag("ImageJ=1.53\ncf=0\nc0=-5\nc1=2\n")}}}));
  beside("resize(gaussian(in, sigma=1), scale=0.5)", "in.tif", "", "out.tif");
  CHECK(metadata("out.tif").meaning.calibration.offset == -5);
  CHECK(mentions(beside("max(255 - in, 0)", "in.tif", "", "out.tif").notes, "calibration"));
  CHECK(metadata("out.tif").meaning.calibration.scale == 1);
}

}  // namespace glconv::test
