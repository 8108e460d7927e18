// What JPEG and PNG files carry beside their picture.
#include "io/deflate.hpp"
#include "io/exif.hpp"
#include "io/fixture.hpp"
#include "io/made_files.hpp"

namespace glconv::test {
namespace {

using namespace std::string_literals;
using doctest::Contains;

/// Stands for a picture in base64.
std::string encoded() {
  std::string text;
  for (int line = 0; line < 8; ++line) text += "/9j/4AAQSkZJRgABAQAAAQABAAD+2wBDAAgGBgcGBQgHBwcJ\n";
  return text;
}

struct Photographs : Files {
  std::string picture(const std::string& name, Size size = {16, 8}) const {
    write_image(folder / name, noise_image(size, {PixelType::u8}));
    return bytes(name);
  }
  void save_jpeg(const std::string& segments, const std::string& trailer = "") const {
    save("in.jpg", picture("in.jpg").insert(2, segments) + trailer);
  }
  void save_png(const std::string& chunks) const { save("in.png", picture("in.png").insert(33, chunks)); }
  static std::string exif_segment(const std::string& block) {
    return jpeg_segment(0xE1, "Exif\0\0"s + block);
  }
  static std::string xmp_segment(const std::string& packet) {
    return jpeg_segment(0xE1, "http://ns.adobe.com/xap/1.0/\0"s + packet);
  }
};

}  // namespace

TEST_CASE_FIXTURE(Photographs,
                  "a turned photograph is filtered as displayed, and its metadata turns with it") {
  const io::ExifTags tags{{word_tag(274, 6), Entry::fraction(282, 72), Entry::fraction(283, 300)},
                          {word_tag(40962, 16), word_tag(37396, 3)},
                          {}};
  save_jpeg(
      exif_segment(tags.block()) +
      xmp_segment(xmp_packet(
          R"(xmlns:t="http://ns.adobe.com/tiff/1.0/" t:Orientation="6")",
          R"(<t:ImageWidth>16</t:ImageWidth><Regions xmlns="http://www.metadataworkinggroup.com/schemas/regions/"/>)")));
  const Kernel along_rows{{0.25, 0.5, 0.25}};
  const Image expected = Pipeline(Device("cpu")).convolve(along_rows)(page("in.jpg"));
  REQUIRE(expected.size() == Size{8, 16});
  for (const char* name : {"out.jpg", "out.png"}) {
    CHECK(mentions(filter("in.jpg", name, along_rows).notes, "regions"));
    CHECK(page(name).size() == expected.size());
    CHECK(item(name, Kind::xmp) == xmp_packet(R"(xmlns:t="http://ns.adobe.com/tiff/1.0/" t:Orientation="1")",
                                              "<t:ImageWidth>8</t:ImageWidth>"));
    CHECK(item(name, Kind::exif) ==
          io::ExifTags{{word_tag(274, 1), Entry::fraction(282, 300), Entry::fraction(283, 72)},
                       {word_tag(40962, 8)},
                       {}}
              .block());
  }
  CHECK(same_bytes(page("out.png"), expected));
}

TEST_CASE_FIXTURE(Photographs, "no thumbnail, maker's note or stray byte of EXIF data outlives a blur") {
  const io::ExifTags tags{{Entry::text(271, "Maker")},
                          {{37500, Type::undefined, "face in the note"}},
                          {},
                          {Entry::text(1, "R03")}};
  for (const std::uint64_t thumbnail_at : {8, 0}) {
    std::string linked = "face in thumbface in a gap";
    const std::vector<Entry> main = tags.encode({}, 8, linked);
    std::string block = io::tiff::encode_header({{}, 8 + linked.size()}) + linked;
    block += io::tiff::encode_directory(main, {}, block.size(), true);
    block += io::tiff::encode_directory({word_tag(513, thumbnail_at), word_tag(514, 13)}, {}, block.size());
    save_jpeg(exif_segment(block));
    for (const char* name : {"out.jpg", "out.png", "out.tif"}) {
      const FileReport report = filter("in.jpg", name, mean3);
      CHECK((mentions(report.notes, "thumbnail") && mentions(report.notes, "maker's note")));
      CHECK((has(bytes(name), "Maker") && has(bytes(name), "R03") && !has(bytes(name), "face")));
    }
  }
  options.write.keep_opaque = true;
  filter("in.jpg", "out.jpg");
  CHECK(item("out.jpg", Kind::exif).find("face in the note") ==
        item("in.jpg", Kind::exif).find("face in the note"));
  CHECK(mentions(filter("in.jpg", "out.tif").notes, "offsets would break"));
}

TEST_CASE_FIXTURE(Photographs, "no picture in XMP, IPTC or a comment outlives a blur, but text does") {
  const std::string title =
      R"(<dc:title xmlns:dc="http://purl.org/dc/elements/1.1/">Tom &amp; Zoë</dc:title>)";
  for (const std::string& hidden :
       {R"(<old:Thumbnails xmlns:old="http://ns.adobe.com/xap/1.0/">/9j/</old:Thumbnails>)"s,
        R"(<g:Data xmlns:g="http://ns.google.com/photos/1.0/image/">/9j/</g:Data>)"s,
        R"(<any:Thing xmlns:any="urn:any"><any:Part>)" + encoded() + "</any:Part></any:Thing>"}) {
    save_jpeg(
        xmp_segment(xmp_packet(R"(rdf:about="")", hidden + title)) + jpeg_segment(0xFE, encoded()) +
        jpeg_segment(0xED, "Photoshop 3.0\0008BIM\4\4\0\0\0\0\0\x14\x1C\2\x78\0\6street\x1C\2\xCA\0\4/9j/"s));
    CHECK(mentions(filter("in.jpg", "out.jpg", mean3).notes, "the original"));
    CHECK(item("out.jpg", Kind::xmp) == xmp_packet(R"(rdf:about="")", title));
    CHECK(item("out.jpg", Kind::iptc) == "\x1C\2\x78\0\6street"s);
    CHECK(!has(bytes("out.jpg"), "/9j/"));
  }
}

TEST_CASE_FIXTURE(Photographs, "PNG keeps text and known chunks, and no blob") {
  const std::string text = png_chunk("tEXt", "Title\0A street"s);
  const std::string blobs =
      png_chunk("prVw", "preview") + png_chunk("zTXt", "Layers\0\0"s + io::deflate(encoded()));
  save_png(text + blobs + png_chunk("oFFs", "\0\0\0\5\0\0\0\5\0"s) +
           png_chunk("iTXt", "XML:com.adobe.xmp\0\1\0en\0\0"s +
                                 io::deflate(xmp_packet("a=\"" + encoded() + "\" b=\"2\"", " "))));
  CHECK(mentions(filter("in.png", "out.png", mean3, valid).notes, "prVw"));
  CHECK((has(bytes("out.png"), text) && !has(bytes("out.png"), "prVw") && !has(bytes("out.png"), "zTXt")));
  CHECK(item("out.png", Kind::png_chunk, "oFFs") == "\0\0\0\6\0\0\0\6\0"s);
  CHECK(item("out.png", Kind::xmp) == xmp_packet("b=\"2\"", " "));
  options.write.keep_opaque = true;
  filter("in.png", "out.png");
  CHECK(has(bytes("out.png"), blobs));
}

TEST_CASE_FIXTURE(Photographs, "EXIF data in PNG text turns the picture, and Latin-1 is not called UTF-8") {
  save_png(png_chunk(
      "tEXt",
      "Raw profile type exif\0\nexif\n26\n49492a0008000000010012010300\n010000000600000000000000\n"s));
  CHECK(page("in.png").size() == Size{8, 16});
  save_jpeg(jpeg_segment(0xFE, "caf\xE9"));
  filter("in.jpg", "out.png");
  CHECK(has(bytes("out.png"), png_chunk("tEXt", "Description\0caf\xE9"s)));
}

TEST_CASE_FIXTURE(Photographs,
                  "what follows a picture is neither claimed by the result nor lost from the input") {
  save_jpeg(xmp_segment(xmp_packet(R"(xmlns:c="http://ns.google.com/photos/1.0/camera/" c:MotionPhoto="1")")),
            "\0\0\0\x18"s + "ftypmp42");
  CHECK(mentions(filter("in.jpg", "out.jpg").notes, "video"));
  CHECK((!has(bytes("out.jpg"), "MotionPhoto") && !has(bytes("out.jpg"), "ftyp")));
  check_kept("in.jpg", "video");
  save_jpeg("", picture("gain.jpg", {4, 4}));
  check_kept("in.jpg", "further pictures");
  save("in.png", picture("in.png") + "more");
  check_kept("in.png", "follows its picture");
  save_jpeg("", std::string(100, '\0'));
  CHECK(filter("in.jpg", "in.jpg").notes.empty());
}

TEST_CASE_FIXTURE(Photographs, "further frames and views are pages, and an indexed preview is not") {
  save_jpeg("", picture("frame.jpg"));
  CHECK(planes("in.jpg").size() == 2);
  CHECK_THROWS_WITH(filter("in.jpg", "out.jpg"), Contains("2 pages"));
  for (const char use : {1, 2}) {
    std::string entries(32, '\0');
    entries[18] = use;
    save_jpeg(jpeg_segment(0xE2, "MPF\0"s + io::tiff::encode_header({{}, 8}) +
                                     io::tiff::encode_directory({{0xB002, Type::undefined, entries}}, {}, 8)),
              picture("second.jpg", {4, 4}));
    CHECK(filter("in.jpg", "out.tif").pages == use);
  }
  save_png(png_chunk("acTL", "\0\0\0\1\0\0\0\0"s));
  save("in.png",
       bytes("in.png").insert(bytes("in.png").size() - 12, png_chunk("fcTL", std::string(26, '\0'))));
  CHECK_THROWS_WITH(page("in.png"), Contains("animation of 2 frames"));
}

}  // namespace glconv::test
