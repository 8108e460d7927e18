#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#include <stb_image_write.h>

#include <fmt/core.h>

#include "glconv/error.hpp"
#include "io/bytes.hpp"
#include "io/deflate.hpp"
#include "io/file.hpp"
#include "io/fixture.hpp"

namespace glconv::test {
namespace {

using namespace std::string_literals;
using doctest::Contains;

std::string npy(const std::string& descr, const std::string& shape, const std::string& data,
                bool fortran = false, char version = 1) {
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n", descr,
                                         fortran ? "True" : "False", shape);
  return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) +
         std::string(version == 1 ? 1 : 3, '\0') + header + data;
}

/// The file that one of stb_image_write's functions makes.
template <class Value, class Writer, class... More>
std::string written_by(Writer writer, ImageView image, More... more) {
  std::string bytes;
  const auto append = [](void* to, void* data, int count) {
    static_cast<std::string*>(to)->append(static_cast<char*>(data), count);
  };
  writer(append, &bytes, image.width(), image.height(), image.channels(), image.row<Value>(0), more...);
  return bytes;
}

std::string written(ImageView image, const std::string& name) {
  const ScratchFolder folder;
  write_image(folder / name, image);
  return read_file(folder / name);
}

std::string with_orientation(const std::string& jpeg, int orientation) {
  return jpeg.substr(0, 2) + "\xFF\xE1\0\42Exif\0\0MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0"s +
         static_cast<char>(orientation) + std::string(6, '\0') + jpeg.substr(2);
}

std::string gif(bool transparent, int frames) {
  std::string bytes = "GIF89a\1\0\1\0\x80\0\0\12\24\36\0\0\0"s;
  while (frames-- > 0)
    bytes += "!\xF9\4"s + static_cast<char>(transparent) + "\0\0\0\0,\0\0\0\0\1\0\1\0\0\2\2\x44\1\0"s;
  return bytes + ";";
}

std::string pic(char packing) {
  return "\x53\x80\xF6\x34" + std::string(84, '\0') + "PICT\0\1\0\1"s + std::string(9, '\0') + '\10' +
         packing + "\xE0\1\2\3";
}

std::string psd16() {
  return "8BPS\0\1\0\0\0\0\0\0\0\3\0\0\0\1\0\0\0\1\0\20\0\3"s + std::string(14, '\0') + "\1\2\0\3\1\0"s;
}

}  // namespace

TEST_CASE("PNG keeps 8 and 16 bits, every channel count and alpha") {
  for (const PixelType type : {PixelType::u8, PixelType::u16}) {
    for (int channels = 1; channels <= 4; ++channels) {
      const Image image = noise_image({7, 5}, {type, channels, channels % 2 == 0});
      const Image back = decoded(written(image, "a.PNG"));
      CHECK(back.format() == image.format());
      CHECK(values_of(back) == values_of(image));
    }
  }
  const Image deep({{0, 1, 256, 258, 65535}}, PixelType::u16);
  CHECK(values_of(decoded(written(deep, "a.png"))) == Values{0, 1, 256, 258, 65535});
}

TEST_CASE(".npy keeps every type, and views are written as they look") {
  for (const char* name : {"u8", "u16", "i16", "i32", "f16", "f32", "f64"}) {
    const Image image = noise_image({7, 5}, {parse_pixel_type(name), 5});
    const Image back = decoded(written(image, "a.npy"));
    CHECK(back.format() == image.format());
    CHECK(values_of(back) == values_of(image));
  }
  const Image parent = noise_image({7, 5}, {PixelType::u16, 3});
  for (const ImageView view : {parent.view().region({1, 1, 3, 2}), parent.view().channel_range(1, 1)}) {
    for (const char* name : {"a.npy", "a.png"})
      CHECK(values_of(decoded(written(view, name))) == values_of(view));
  }
}

TEST_CASE(".npy in any byte order, memory order, version and integer dtype") {
  CHECK(values_of(decoded(npy(">u2", "(2,)", "\1\2\0\3"s))) == Values{258, 3});
  CHECK(values_of(decoded(npy("<u2", "(2,)", "\1\2\0\3"s, false, 2))) == Values{513, 768});
  CHECK(values_of(decoded(npy(">f4", "(1, 1)", "\x3F\xC0\0\0"s, false, 3))) == Values{1.5});
  CHECK(decoded(npy("|u1", "(3,)", "abc")).size() == Size{3, 1});
  CHECK(values_of(decoded(npy("|u1", "(2, 3)", "\1\2\3\4\5\6", true))) == Values{1, 3, 5, 2, 4, 6});
  CHECK(values_of(decoded(npy("|u1", "(2, 2, 2)", "\1\2\3\4\5\6\7\10", true))) ==
        Values{1, 5, 3, 7, 2, 6, 4, 8});
  CHECK(decoded(npy("|u1", "(1, 1, 4)", "abcd")).format() == Format{PixelType::u8, 4, false});
  CHECK(values_of(decoded(npy("|b1", "(2,)", "\0\1"s))) == Values{0, 1});
  CHECK(values_of(decoded(npy("|i1", "(1,)", "\x80"))) == Values{-128});
  CHECK(values_of(decoded(npy("<u4", "(1,)", "\xFF\xFF\xFF\xFF"))) == Values{4294967295});
  const Image wide = decoded(npy(">i8", "(1,)", std::string(7, '\xFF') + "\xFE"));
  CHECK(wide.type() == PixelType::f64);
  CHECK(wide.at(0, 0) == -2);
}

TEST_CASE("PNM of every kind keeps its stored values") {
  CHECK(values_of(decoded("P5 2 1 65535\n\1\2\0\3"s)) == Values{258, 3});
  CHECK(values_of(decoded("P5\n# camera\n1 1\n4095\n\17\xFF")) == Values{4095});
  CHECK(values_of(decoded("P6 1 1 255\n\n\40\3")) == Values{10, 32, 3});
  CHECK(values_of(decoded("P2 3 1 15\n0 1 15")) == Values{0, 17, 255});
  CHECK(values_of(decoded("P3 1 1 1000 1 2 999\n")) == Values{1, 2, 999});
  CHECK(values_of(decoded("P1 3 1\n101")) == Values{0, 255, 0});
  CHECK(values_of(decoded("P4 2 2\n\x80\x40")) == Values{0, 255, 255, 0});
}

TEST_CASE_FIXTURE(Files, "every image of a PNM stream is a page, and its maximum stays while it holds") {
  save("in.pgm", "P5 2 1 100\n\1\3P2 1 1 255 7\nP5 1 1 255\n\n");
  filter("in.pgm", "in.pgm", Kernel{{0.5, 0.5}});
  CHECK(bytes("in.pgm") == "P5\n2 1\n100\n\2\3P5\n1 1\n255\n\7P5\n1 1\n255\n\n");
  filter("in.pgm", "out.pgm", Kernel{{50}});
  CHECK(bytes("out.pgm").starts_with("P5\n2 1\n255\n\144\226"));
}

TEST_CASE_FIXTURE(Files, "an array whose values stay unchanged keeps its dtype and its axes") {
  for (const auto& array :
       {std::pair("<u4", "(2,)"), {"|b1", "(8, 1, 1)"}, {"|i1", "(2, 4)"}, {"<i8", "(1, 1)"}}) {
    const std::string data = "\1\0\1\1\0\0\0\0"s;
    save("in.npy", npy(array.first, array.second, data));
    filter("in.npy", "out.npy");
    CHECK((has(bytes("out.npy"), array.first) && has(bytes("out.npy"), array.second) &&
           bytes("out.npy").ends_with("\n" + data)));
  }
}

TEST_CASE_FIXTURE(Files, "an integer that f64 would round is not passed off as unchanged") {
  save("in.npy", npy(">i8", "(1,)", "\1\0\0\0\0\0\0\1"s));
  CHECK_THROWS_WITH(filter("in.npy", "out.npy"), Contains("2^53"));
  options.write.type = PixelType::f64;
  filter("in.npy", "out.npy");
  CHECK(page("out.npy").at(0, 0) == 0x1p56);
}

TEST_CASE("TGA and PSD have alpha only where they say so, and TGA may run from the right") {
  const auto tga = [](char descriptor) {
    return "\0\0\2\0\0\0\0\0\0\0\0\0\2\0\1\0\40"s + descriptor + "\3\2\1\0\6\5\4\7"s;
  };
  CHECK(values_of(decoded(tga(0x28))) == Values{1, 2, 3, 0, 4, 5, 6, 7});
  CHECK(values_of(decoded(tga(0x30))) == Values{4, 5, 6, 1, 2, 3});
  const std::string one_layer =
      "8BPS\0\1\0\0\0\0\0\0\0\4\0\0\0\1\0\0\0\1\0\10\0\3\0\0\0\0\0\0\0\0\0\0\0\6\0\0\0\2\0\1"s;
  CHECK(values_of(decoded(one_layer + "\0\0\1\2\3\100"s)) == Values{1, 2, 3});
  CHECK(values_of(decoded(one_layer + "\0\1\0\2\0\2\0\2\0\2\0\1\0\2\0\3\0\100"s)) == Values{1, 2, 3});
}

TEST_CASE("stb_image's formats keep their depth, and have alpha only where the file does") {
  for (const int channels : {3, 4}) {
    const Image image = noise_image({9, 7}, {PixelType::u8, channels, channels == 4});
    for (const auto writer : {stbi_write_bmp_to_func, stbi_write_tga_to_func}) {
      const Image back = decoded(written_by<void>(writer, image));
      CHECK(back.format() == image.format());
      CHECK(values_of(back) == values_of(image));
    }
  }
  const float light[] = {1000, 500, 252};
  CHECK(values_of(decoded(written_by<float>(stbi_write_hdr_to_func, {light, {1, 1}, {PixelType::f32, 3}}))) ==
        Values{1000, 500, 252});
  CHECK(values_of(decoded(gif(false, 1))) == Values{10, 20, 30});
  CHECK(decoded(gif(true, 1)).format().alpha);
  CHECK(values_of(decoded(pic(0))) == Values{1, 2, 3});
  CHECK(values_of(decoded(psd16())) == Values{258, 3, 256});
}

TEST_CASE("every EXIF orientation is applied") {
  const std::string jpeg =
      written_by<void>(stbi_write_jpg_to_func, noise_image({16, 8}, {PixelType::u8, 3}), 90);
  const Image stored = decoded(jpeg);
  // Where the stored pixel (1, 2) is displayed.
  const int places[8][2] = {{1, 2}, {14, 2}, {14, 5}, {1, 5}, {2, 1}, {5, 1}, {5, 14}, {2, 14}};
  for (int orientation = 1; orientation <= 8; ++orientation) {
    CAPTURE(orientation);
    const Image shown = decoded(with_orientation(jpeg, orientation));
    REQUIRE(shown.size() == (orientation <= 4 ? Size{16, 8} : Size{8, 16}));
    const int* place = places[orientation - 1];
    CHECK(values_of(shown.view().region({place[0], place[1], 1, 1})) ==
          values_of(stored.view().region({1, 2, 1, 1})));
  }
}

TEST_CASE("a truncated file is an error in every format") {
  const Image image = noise_image({12, 9}, {PixelType::u8, 3});
  const Image floats = noise_image({12, 9}, {PixelType::f32, 3});
  for (const std::string& whole :
       {written(image, "a.png"), written(image, "a.npy"), written(image, "a.tif"), written(image, "a.jpg"),
        written(floats, "a.exr"), written(floats, "a.pfm"),
        written(floats, "a.fits").substr(0, 2880 + 12 * 9 * 12), "P5 12 9 255\n" + std::string(108, 'x'),
        written_by<void>(stbi_write_bmp_to_func, image), written_by<void>(stbi_write_tga_to_func, image),
        written_by<void>(stbi_write_jpg_to_func, image, 90),
        written_by<float>(stbi_write_hdr_to_func, floats), psd16()}) {
    INFO(whole.substr(0, 4));
    CHECK_NOTHROW(decoded(whole, 0));
    for (std::size_t missing = 1; missing <= whole.size(); missing += 7) {
      CHECK_THROWS_AS(decoded(whole.substr(0, whole.size() - missing), 0), Error);
    }
  }
}

TEST_CASE("a PNG whose chunks are sound but whose pixels fall short or are damaged is an error") {
  const auto png = [](const std::string& pixels) {
    const std::string sound = written(Image({{1, 2}, {3, 4}}, PixelType::u8), "a.png");
    const std::string chunk = "IDAT" + pixels;
    return sound.substr(0, 33) + io::to_bytes(pixels.size(), 4, std::endian::big) + chunk +
           io::to_bytes(io::crc32(chunk), 4, std::endian::big) + sound.substr(sound.size() - 12);
  };
  std::string pixels = io::deflate("\0\5\6\0\7\10"s);
  CHECK(values_of(decoded(png(pixels))) == Values{5, 6, 7, 8});
  CHECK_THROWS_WITH(decoded(png(io::deflate("\0\5\6"s))), Contains("incomplete"));
  pixels.back() ^= 1;
  CHECK_THROWS_WITH(decoded(png(pixels)), Contains("damaged"));
}

TEST_CASE("files that cannot be read are refused with their cause") {
  std::string flipped = written(noise_image({12, 9}, {PixelType::u8, 3}), "a.png");
  flipped[100] ^= 1;
  const std::pair<std::string, const char*> wrong[] = {
      {"", "empty"},
      {"hello, world", "not an image"},
      {"II*\0\10\0\0\0"s, "truncated"},
      {"RIFF....WEBP", "WebP files are not supported"},
      {flipped, "bad PNG data"},
      {psd16().replace(39, 1, "\1"), "compressed 16-bit PSD"},
      {psd16().replace(25, 1, "\4"), "only in RGB"},
      {pic(7), "damaged"},
      {gif(false, 2), "2 frames"},
      {gif(false, 5).replace(22, 1, "\14").replace(45, 1, "\14"), "5 frames"},
      {written_by<void>(stbi_write_bmp_to_func, noise_image({2, 2}, {PixelType::u8, 3})).replace(30, 1, "\1"),
       "run-length"},
      {"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n+Y 1 +X 1\nabcd", "rows from the top"},
      {"\xFF\x0A and so on", "JPEG XL"},
      {npy("|u1", "(1,)", "x") + npy("|u1", "(1,)", "y"), "several arrays"},
      {"Pf 1 1 -1\nabcdPf 1 1 -1\nabcd", "several images"},
      {"P5 2000000 2000000 255\nx", "claims 2000000x2000000"},
      {"GIF89a\xFF\x3F\xFF\x3F\0\0\0;"s, "claims 16383x16383"},
      {npy("<f8", "(4000000000, 4000000000)", "x"), "claims"},
      {npy("<f8", "(1, 1, 9000000000000000000)", "x"), "truncated"},
      {npy("<f8", "(0, 3)", ""), "empty"},
      {npy("<c8", "(1,)", "12345678"), "complex"},
      {npy("|O", "(1,)", "12345678"), "dtype"},
      {npy("|u1", "(1, 1, 1, 1)", "x"), "4 dimensions"},
  };
  for (const auto& item : wrong) CHECK_THROWS_WITH_AS(decoded(item.first), Contains(item.second), Error);
}

}  // namespace glconv::test
