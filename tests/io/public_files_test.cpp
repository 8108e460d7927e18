// Other people's files, in the folder that GLCONV_TEST_DATA names.
#include <doctest/doctest.h>

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#include <stb_image.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "glconv/file_filter.hpp"
#include "io/files.hpp"
#include "support/data_folder.hpp"

namespace glconv::test {
namespace {

namespace fs = std::filesystem;

Image read_with_stb(const fs::path& path) {
  Size size;
  int channels = 0;
  const bool deep = stbi_is_16_bit(path.c_str()) != 0;
  void* pixels = deep
                     ? static_cast<void*>(stbi_load_16(path.c_str(), &size.width, &size.height, &channels, 0))
                     : stbi_load(path.c_str(), &size.width, &size.height, &channels, 0);
  Image image(ImageView(pixels, size, {deep ? PixelType::u16 : PixelType::u8, channels, channels % 2 == 0}));
  stbi_image_free(pixels);
  return image;
}

}  // namespace

TEST_CASE("PngSuite reads as a second decoder reads it, and that decoder reads what we write") {
  const fs::path data = data_folder();
  if (data.empty()) return;
  const ScratchFolder folder;
  for (const auto& entry : fs::directory_iterator(data / "pngsuite")) {
    const fs::path& path = entry.path();
    if (path.extension() != ".png") continue;
    INFO(path.string());
    const Image image = read_image(path);
    const Image second = read_with_stb(path);
    CHECK(to_string(image.format()) == to_string(second.format()));
    CHECK(values_of(image) == values_of(second));
    write_image(folder / "copy.png", image);
    CHECK(values_of(read_with_stb(folder / "copy.png")) == values_of(image));
  }
}

TEST_CASE("photographs stored in four orientations show the same scene") {
  const fs::path data = data_folder();
  if (data.empty()) return;
  const Image upright = read_image(data / "exif/Landscape_1.jpg");
  for (const char* name : {"Landscape_3.jpg", "Landscape_6.jpg", "Landscape_8.jpg"}) {
    const Image image = read_image(data / "exif" / name);
    REQUIRE(image.size() == upright.size());
    // Each was compressed by itself and shows its own number in the middle.
    double difference = 0;
    for (int y = 0; y < image.height(); ++y) difference += std::abs(image.at(20, y) - upright.at(20, y));
    CHECK(difference / image.height() < 5);
  }
}

TEST_CASE("every page of every public file comes through [1] unchanged") {
  const fs::path data = data_folder();
  if (data.empty()) return;
  const ScratchFolder folder;
  FileFilter copy(Pipeline(Device("cpu")).convolve(Kernel{{1.0}}), {});
  for (const auto& entry : fs::recursive_directory_iterator(data)) {
    const fs::path& path = entry.path();
    if (!path.has_extension() || path.extension() == ".md" || path.parent_path().filename() == "pickles")
      continue;
    INFO(path.string());
    const FileReport report = copy(path, folder / "copy.tif");
    for (int page = 0; page < report.pages; ++page) {
      Metadata before;
      Metadata after;
      CHECK(same_bytes(read_image(path, {page}, &before), read_image(folder / "copy.tif", {page}, &after)));
      CHECK(before.find(Metadata::Kind::icc_profile) == after.find(Metadata::Kind::icc_profile));
      CHECK(before.resolution == after.resolution);
    }
  }
}

TEST_CASE("one picture reads the same from every kind of TIFF") {
  const fs::path data = data_folder();
  if (data.empty()) return;
  const Image plain = read_image(data / "tiff/shapes_uncompressed.tif");
  for (const std::string kind : {"deflate", "lzw", "lzw_planar", "lzw_tiled", "lzw_tiled_planar", "zstd"}) {
    CHECK_MESSAGE(same_bytes(read_image(data / ("tiff/shapes_" + kind + ".tif")), plain), kind);
  }
  for (const auto& [kind, highest] : {std::pair("lzw_12bps", 4095),
                                      {"lzw_14bps", 16383},
                                      {"lzw_planar_10bps", 1023},
                                      {"lzw_predictor3", 1}}) {
    const Values deep = values_of(read_image(data / (std::string("tiff/shapes_") + kind + ".tif")));
    const double factor = 255.0 / highest;
    CHECK(std::ranges::equal(deep, values_of(plain),
                             [&](double a, double b) { return std::abs(a * factor - b) < 0.5; }));
  }
}

}  // namespace glconv::test
