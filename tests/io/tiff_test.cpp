// How TIFF files store their images, and the tags of maps.
#include "io/fixture.hpp"
#include "io/made_files.hpp"
#include "io/stack.hpp"

namespace glconv::test {
namespace {

using doctest::Contains;

std::string first_strip(const std::string& file) {
  const io::tiff::Directory directory = tiff_directory(file);
  return file.substr(directory.number(273), directory.number(279));
}

}  // namespace

TEST_CASE_FIXTURE(Files, "stacks that list only their first page are read whole, or refused") {
  const Image all = noise_image({4, 9}, {PixelType::u16});
  const Entry stk = {33629, Type::fraction, Entry::numbers(0, Type::u32, {2, 1, 0, 0, 0, 0}).values};
  for (const Entry& account : {stk, description_tag("ImageJ=1.54\nimages=3\n"),
                               description_tag(R"({"shape": [3, 3, 4], "truncated": true})")}) {
    save("in.tif", tiff_file({{all, {word_tag(257, 3), word_tag(279, 24), account}}}));
    CHECK(filter("in.tif", "out.tif").pages == 3);
    CHECK(values_of(page("out.tif", 2)) == values_of(all.view().region({0, 6, 4, 3})));
    CHECK(planes("out.tif")[2].meaning.axes.at(0).index == 2);
    CHECK(!has(bytes("out.tif"), "truncated"));
    io::Stack stack(folder / "in.tif", {});
    for (const int z : {2, 0, 1, 1}) {
      CHECK(values_of(stack.read(z, [](const io::Page&) {}).pixels) ==
            values_of(all.view().region({0, 3 * z, 4, 3})));
    }
  }
  save("in.tif", tiff_file({{all, {word_tag(257, 3), word_tag(259, 5), stk}}}));
  CHECK_THROWS_WITH(filter("in.tif", "out.tif"), Contains("one of its 3 planes"));
}

TEST_CASE_FIXTURE(Files, "values that stay unchanged are stored as they were") {
  const Image stored = noise_image({8, 3}, {PixelType::u8});
  const Entry palette = Entry::numbers(320, Type::u16, std::vector<std::uint64_t>(768, 1000));
  const std::vector<std::vector<Entry>> kinds = {{word_tag(339, 2)},
                                                 {word_tag(256, 2), word_tag(258, 32)},
                                                 {word_tag(256, 64), word_tag(258, 1)},
                                                 {word_tag(256, 16), word_tag(258, 4), word_tag(262, 0)},
                                                 {word_tag(262, 0)},
                                                 {word_tag(262, 3), palette}};
  for (const std::vector<Entry>& tags : kinds) {
    save("in.tif", tiff_file({{stored, tags}}));
    CHECK(filter("in.tif", "out.tif").notes.empty());
    CHECK(first_strip(bytes("out.tif")) == io::bytes_of(stored));
    for (const Entry& tag : tags) CHECK(tiff_directory(bytes("out.tif")).number(tag.tag) == tag.number());
  }
  CHECK(filter("in.tif", "out.tif", mean3).format.channels == 3);
}

TEST_CASE_FIXTURE(Files, "planes stay planes, and both descriptions follow the result") {
  const Image planar = noise_image({4, 10}, {PixelType::u8});
  save("in.tif",
       tiff_file({{planar,
                   {word_tag(257, 5), word_tag(277, 2), word_tag(284, 2), word_tag(338, 0),
                    Entry::numbers(273, Type::u16, {8, 28}), Entry::numbers(279, Type::u16, {20, 20}),
                    description_tag("sample 7"), description_tag(R"({"shape": [2, 5, 4], "gain": NaN})")}}}));
  options.band_bytes = 1;
  for (const Compression compression : {Compression::none, Compression::deflate}) {
    options.write.compression = compression;
    filter("in.tif", "out.tif", Kernel{{0, 1, 0}}, valid);
    CHECK(tiff_directory(bytes("out.tif")).number(284) == 2);
    CHECK(values_of(page("out.tif").view().channel_range(1, 1)) ==
          values_of(planar.view().region({1, 5, 2, 5})));
    CHECK(has(bytes("out.tif"), "sample 7"));
    CHECK(has(bytes("out.tif"), R"({"shape":[2,5,2],"gain":NaN})"));
  }
}

TEST_CASE_FIXTURE(Files, "an array's recorded shape follows a turn") {
  save("in.tif", tiff_file({{flat({4, 3}, {PixelType::u8}, 1),
                             {word_tag(274, 6), description_tag(R"({"shape": [3, 4]})")}}}));
  filter("in.tif", "out.tif");
  CHECK(item("out.tif", Kind::description) == R"({"shape":[4,3]})");
}

TEST_CASE_FIXTURE(Files, "alpha among many channels weights the colours, and stays alpha") {
  const std::uint8_t pixels[] = {200, 100, 50, 255, 10, 0, 0, 0, 0, 30};
  save("in.tif", tiff_file({{Image(ImageView(pixels, {2, 1}, {PixelType::u8, 5})),
                             {Entry::numbers(338, Type::u16, {2, 0})}}}));
  filter("in.tif", "out.tif", Kernel{{0.5, 0.5}}, valid);
  CHECK(values_of(page("out.tif")) == Values{200, 100, 50, 128, 20});
  CHECK(planes("out.tif")[0].meaning.layers.at(1).role == Role::alpha);
}

TEST_CASE_FIXTURE(Files, "a slide's unmarked pyramid is left out, and a mask passes unchanged") {
  const Entry aperio = description_tag("Aperio Image Library\n8x8 (256x256) JPEG|MPP = 0.5|Filename = scan");
  save("in.tif", tiff_file({{flat({8, 8}, {PixelType::u8}, 9), {aperio}},
                            {flat({4, 4}, {PixelType::u8}, 9), {aperio}}}));
  CHECK(planes("in.tif")[1].meaning.role == Role::preview);
  CHECK(mentions(filter("in.tif", "out.tif", mean3, valid).notes, "pyramids"));
  CHECK(planes("out.tif").size() == 1);
  CHECK(item("out.tif", Kind::description) == "Aperio Image Library\n6x6|MPP = 0.5");

  const Image mask = noise_image({1, 8}, {PixelType::u8});
  save("in.tif",
       tiff_file({{flat({8, 8}, {PixelType::u8}, 9)},
                  {mask, {word_tag(254, 4), word_tag(256, 8), word_tag(258, 1), word_tag(262, 4)}}}));
  CHECK(filter("in.tif", "in.tif", mean3).pages == 1);
  CHECK(planes("in.tif")[1].meaning.role == Role::mask);
  CHECK(bytes("in.tif").substr(tiff_directory(bytes("in.tif"), 1).number(273), 8) == io::bytes_of(mask));
  CHECK(mentions(filter("in.tif", "out.png").notes, "its mask"));
}

TEST_CASE_FIXTURE(Files, "the blocks that a sparse file omits are its no-data value") {
  save("in.tif", tiff_file({{flat({2, 2}, {PixelType::u8}, 9),
                             {word_tag(278, 1), Entry::numbers(273, Type::u16, {8, 0}),
                              Entry::numbers(279, Type::u16, {2, 0}), Entry::text(42113, "7")}}}));
  CHECK(values_of(page("in.tif")) == Values{9, 9, 7, 7});
}

TEST_CASE_FIXTURE(Files, "every kind of position on a map follows a crop") {
  const auto moved = [&](int tag, const Values& values, std::vector<Entry> others = {}) {
    others.push_back(Entry::doubles(tag, values));
    save("in.tif", tiff_file({{flat({9, 9}, {PixelType::u8}, 1), others}}));
    filter("in.tif", "out.tif", Kernel({5, 3}, Values(15, 1.0 / 15)), valid);
    return tiff_directory(bytes("out.tif")).find(tag)->doubles();
  };
  CHECK(moved(33922, {0, 0, 0, 100, 50, 0}, {Entry::doubles(33550, {2, 3, 0})}) ==
        Values{0, 0, 0, 104, 47, 0});
  CHECK(planes("out.tif")[0].meaning.calibration.pixel_height == 3);
  CHECK(moved(33922, {0, 0, 0, 1, 2, 0, 5, 6, 0, 3, 4, 0}) == Values{-2, -1, 0, 1, 2, 0, 3, 5, 0, 3, 4, 0});
  CHECK(moved(34264, {2, 1, 0, 100, 1, -2, 0, 50, 0, 0, 0, 0, 0, 0, 0, 1}) ==
        Values{2, 1, 0, 105, 1, -2, 0, 50, 0, 0, 0, 0, 0, 0, 0, 1});
  CHECK(moved(50844, {0, 0, 8, 8, 40}) == Values{0, 0, 7, 6, 40});
  // GDAL ignores the orientation, so the pixels stay where its coordinates say.
  moved(33922, {0, 0, 0, 100, 50, 0}, {word_tag(274, 6)});
  CHECK(page("out.tif").size() == Size{5, 7});
  CHECK(tiff_directory(bytes("out.tif")).number(274) == 6);
}

TEST_CASE_FIXTURE(Files, "GDAL's offset follows the kernel's sum, and its statistics go") {
  save(
      "in.tif",
      tiff_file(
          {{flat({4, 4}, {PixelType::u16}, 1000),
            {Entry::text(
                42112,
                R"(<GDALMetadata><Item name="OFFSET" sample="0" role="offset">273.25</Item>)"
                R"(<Item name="STATISTICS_MEAN">3</Item><Item name="by">A &amp; B</Item></GDALMetadata>)")}}}));
  const auto offset_after = [&](const Kernel& kernel) {
    CHECK(mentions(filter("in.tif", "out.tif", kernel).notes, "statistics"));
    CHECK(!has(bytes("out.tif"), "STATISTICS"));
    CHECK(has(bytes("out.tif"), "A &amp; B"));
    return planes("out.tif")[0].meaning.calibration.offset;
  };
  CHECK(offset_after(mean3) == 273.25);
  CHECK(offset_after(derivative) == 0);
  CHECK(offset_after(Kernel{{1, 1}}) == 546.5);
}

TEST_CASE_FIXTURE(Files, "an instrument's tag goes where the size or the file's name in it would be wrong") {
  save("in.tif", tiff_file({{flat({4, 4}, {PixelType::u8}, 1),
                             {Entry::text(269, "in.tif"), Entry::text(51123, R"({"Width": 4})")}}}));
  CHECK(filter("in.tif", "out.tif", mean3).notes.empty());
  CHECK(tiff_directory(bytes("out.tif")).find(269)->text() == "out.tif");
  CHECK(has(bytes("out.tif"), "Width"));
  CHECK(mentions(filter("in.tif", "out.tif", mean3, valid).notes, "51123"));
  CHECK(!has(bytes("out.tif"), "Width"));
}

TEST_CASE_FIXTURE(Files, "a file is not replaced by one of its pages") {
  save("in.tif", tiff_file({{flat({4, 4}, {PixelType::u8}, 1)},
                            {flat({4, 4}, {PixelType::u8}, 2), {Entry::text(285, "two")}}}));
  std::filesystem::create_symlink("in.tif", folder / "link.tif");
  options.read.name = "TWO";
  check_kept("in.tif", "its other pages");
  CHECK_THROWS_WITH(filter("in.tif", "link.tif"), Contains("its other pages"));
  Metadata taken;
  const Image second = read_image(folder / "in.tif", {1}, &taken);
  CHECK_THROWS_WITH(write_image(folder / "in.tif", second, {}, taken), Contains("its other pages"));
  filter("in.tif", "out.tif");
  CHECK(same_bytes(read_image(folder / "out.tif"), second));
}

}  // namespace glconv::test
