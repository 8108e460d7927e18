// The descriptions of ImageJ and OME.
#include <fmt/core.h>

#include "io/fixture.hpp"
#include "io/made_files.hpp"
#include "io/xml.hpp"

namespace glconv::test {
namespace {

std::string ome_image(const std::string& name, const std::string& attributes, const std::string& elements) {
  return fmt::format(
      R"(<Image Name="{}"><Pixels DimensionOrder="XYCZT" SizeX="6" SizeY="5" {}>{}</Pixels></Image>)", name,
      attributes, elements);
}

/// One of two files, each with one channel.
std::string ome_of_set(int own) {
  const std::string planes =
      R"(<Channel Name="red"/><Channel Name="green"/><TiffData><UUID FileName="0.tif">u0</UUID></TiffData>)"
      R"(<TiffData FirstC="1"><UUID FileName="1.tif">u1</UUID></TiffData>)";
  return tiff_file({{flat({6, 5}, {PixelType::u8}, own),
                     {description_tag(fmt::format(R"(<OME UUID="u{}">{}</OME>)", own,
                                                  ome_image("a", R"(Type="uint8" SizeC="2")", planes)))}}});
}

std::vector<TiffPage> stack_of(int pages, const std::string& description, PixelType type = PixelType::u16) {
  std::vector<TiffPage> stack;
  stack.reserve(pages);
  for (int i = 0; i < pages; ++i) stack.push_back({flat({6, 5}, {type}, i)});
  stack[0].tags = {description_tag(description)};
  return stack;
}

}  // namespace

TEST_CASE_FIXTURE(Files, "each OME image follows its own pages' size and type, and the file's name") {
  std::vector<TiffPage> stack = stack_of(
      2, "<OME>" +
             ome_image(
                 "a", R"(Type="uint16" PhysicalSizeX="2")",
                 R"(<TiffData IFD="0"><UUID FileName="in.tif">u</UUID></TiffData><Plane PositionX="1"/>)") +
             ome_image("b", R"(Type="double")", R"(<TiffData IFD="1"/>)") + "</OME>");
  stack[1].pixels = flat({6, 5}, {PixelType::f64}, 1);
  save("in.tif", tiff_file(stack));
  CHECK(mentions(filter("in.tif", "a&b.tif", derivative, valid).notes, "positions"));
  const std::string text = item("a&b.tif", Kind::description);
  CHECK(has(text, R"(SizeX="4" SizeY="5" Type="float" PhysicalSizeX="2")"));
  CHECK(has(text, R"(SizeX="4" SizeY="5" Type="double")"));
  CHECK(has(text, R"(FileName="a&amp;b.tif")"));
  CHECK(!has(text, "PositionX"));
  for (const char* name : {"caf\xE9.tif", "bell\7.tif"}) {
    filter("in.tif", name);
    CHECK(io::xml::is_text(item(name, Kind::description)));
    CHECK(!has(bytes(name), "FileName"));
  }
}

TEST_CASE_FIXTURE(Files, "an OME file links only to files that are filtered with it") {
  for (const int own : {0, 1}) save(fmt::format("{}.tif", own), ome_of_set(own));
  CHECK(mentions(filter("1.tif", "alone.tif").notes, "only this file"));
  const std::string alone = item("alone.tif", Kind::description);
  CHECK((has(alone, R"(SizeC="1")") && has(alone, "green") && !has(alone, "red") && !has(alone, ".tif")));
  check_kept("1.tif", "its links");
  options.write.result_of = [](const std::filesystem::path& input) { return input; };
  check_kept("1.tif", "its links");

  options.write.result_of = [&](const std::filesystem::path& input) {
    return folder / ("new" + input.filename().string());
  };
  CHECK(filter("1.tif", "new1.tif").notes.empty());
  const std::string linked = item("new1.tif", Kind::description);
  CHECK((has(linked, R"(SizeC="2")") && has(linked, R"("new0.tif")") && has(linked, R"("new1.tif")")));

  save("in.tif", tiff_file(stack_of(1, R"(<OME><BinaryOnly MetadataFile="set.companion.ome"/></OME>)")));
  options.write.result_of = {};
  CHECK(mentions(filter("in.tif", "out.tif").notes, "OME description"));
  CHECK(!has(bytes("out.tif"), "companion"));
}

TEST_CASE_FIXTURE(Files, "a plane that is taken out keeps its own channel, place and pixel size") {
  save(
      "in.tif",
      tiff_file(stack_of(
          6,
          "<OME>" +
              ome_image(
                  "cell", R"(Type="uint16" SizeC="2" SizeZ="3" PhysicalSizeX="0.5" PhysicalSizeZ="2")",
                  R"(<Channel Name="red"/><Channel Name="green"/><TiffData/><Plane TheC="1" TheZ="1" DeltaT="3"/><Plane TheC="1" TheZ="2" DeltaT="5"/>)") +
              R"(<StructuredAnnotations><FileAnnotation ID="f"><BinaryFile><BinData>AAAA</BinData></BinaryFile></FileAnnotation></StructuredAnnotations></OME>)")));
  const Meaning last = planes("in.tif")[5].meaning;
  REQUIRE(last.axes.size() == 2);
  CHECK((last.axes[0].kind == Axis::Kind::channel && last.axes[0].index == 1));
  CHECK((last.axes[1].kind == Axis::Kind::z && last.axes[1].index == 2 && last.axes[1].spacing == 2));
  options.read.page = 5;
  filter("in.tif", "out.tif");
  const std::string text = item("out.tif", Kind::description);
  CHECK(has(text, R"(SizeC="1" SizeZ="1" PhysicalSizeX="0.5")"));
  CHECK(has(text, R"(<Plane TheC="0" TheZ="0" DeltaT="5")"));
  CHECK(
      (has(text, "green") && !has(text, R"("red")") && !has(text, R"(DeltaT="3")") && !has(text, "BinData")));
  filter("in.tif", "out.png");
  CHECK(!has(bytes("out.png"), "OME"));

  save("in.tif", tiff_file(stack_of(6, "ImageJ=1.54\nimages=6\nchannels=2\nslices=3\nunit=um\nxorigin=4\n")));
  filter("in.tif", "out.tif", mean3, valid);
  CHECK(item("out.tif", Kind::description) == "ImageJ=1.54\nunit=um\nxorigin=3\nzorigin=-2\nyorigin=-1\n");
}

TEST_CASE_FIXTURE(Files, "a palette, or white at zero, changes no measurement") {
  const Entry palette = Entry::numbers(320, Type::u16, std::vector<std::uint64_t>(768, 1000));
  const Entry ome = description_tag("<OME>" + ome_image("a", R"(Type="uint8")", "<TiffData/>") + "</OME>");
  save("in.tif", tiff_file({{flat({6, 5}, {PixelType::u8}, 9), {word_tag(262, 3), palette, ome}}}));
  CHECK(filter("in.tif", "out.tif", mean3).format == Format{PixelType::u8});
  CHECK(page("out.tif").at(2, 2) == 9);
  for (const PixelType type : {PixelType::u16, PixelType::f32}) {
    save("in.tif",
         tiff_file({{flat({6, 5}, {type}, 1000), {word_tag(262, 0), description_tag("ImageJ=1.54\n")}}}));
    filter("in.tif", "out.tif", Kernel{{2}});
    CHECK(page("out.tif").at(2, 2) == 2000);
    CHECK(tiff_directory(bytes("out.tif")).number(262, 1) == 0);
  }
}

TEST_CASE_FIXTURE(Files,
                  "ImageJ's calibration follows the kernel, or goes into values that it would not reach") {
  save("in.tif", tiff_file({{flat({6, 5}, {PixelType::u16}, 100),
                             {description_tag("ImageJ=1.54\ncf=0\nc0=-300\nc1=2\nmax=9\n")}}}));
  const auto calibrated = [&](const Kernel& kernel) {
    filter("in.tif", "out.tif", kernel);
    const Calibration calibration = planes("out.tif")[0].meaning.calibration;
    return page("out.tif").at(2, 2) * calibration.scale + calibration.offset;
  };
  CHECK(calibrated(mean3) == -100);
  CHECK(has(bytes("out.tif"), "max=9"));
  CHECK(calibrated(Kernel{{-1, 3, -1}}) == -100);
  CHECK(item("out.tif", Kind::description) == "ImageJ=1.54\n");
  CHECK(calibrated(derivative) == 0);
  options.write.type = PixelType::u16;
  CHECK(calibrated(Kernel{{3}}) == -300);
}

TEST_CASE_FIXTURE(Files, "ImageJ's RGB becomes a composite where it becomes float") {
  const Image colour = noise_image({6, 5}, {PixelType::u8, 3});
  save("in.tif", tiff_file({{colour, {description_tag("ImageJ=1.54\nimages=2\nframes=2\n")}}, {colour}}));
  filter("in.tif", "out.tif", Kernel{{-1}});
  const std::vector<Plane> written = planes("out.tif");
  REQUIRE(written.size() == 6);
  CHECK(written[5].meaning.axes.at(0).kind == Axis::Kind::channel);
  CHECK(written[5].meaning.axes.at(1).kind == Axis::Kind::time);
  CHECK(page("out.tif", 4).at(3, 2) == -colour.at(3, 2, 1));
}

TEST_CASE_FIXTURE(Files, "ImageJ's labels stay with their planes, and pictures in its overlay go") {
  using namespace std::string_literals;
  const std::string picture = "Iout" + std::string(44, '\0') + "\0\4the original"s;
  std::vector<TiffPage> stack = stack_of(2, "ImageJ=1.54\nimages=2\n");
  stack[0].tags.push_back(Entry::numbers(50838, Type::u32, {20, 4, 4, picture.size()}));
  stack[0].tags.push_back({50839, Type::byte, "JIJIlbal\2\0\0\0revo\1\0\0\0a\0b\0c\0d\0"s + picture});
  save("in.tif", tiff_file(stack));
  CHECK(mentions(filter("in.tif", "out.tif", mean3).notes, "overlay"));
  CHECK(tiff_directory(bytes("out.tif")).find(50839)->values == "JIJIlbal\2\0\0\0a\0b\0c\0d\0"s);
  options.read.page = 1;
  filter("in.tif", "out.tif");
  CHECK(tiff_directory(bytes("out.tif")).find(50839)->values == "JIJIlbal\1\0\0\0c\0d\0"s);
}

TEST_CASE_FIXTURE(Files, "lists of settings and ruled lines are text, but a setting's base64 is not") {
  std::string settings;
  std::string encoded = "Thumbnail=";
  for (int line = 0; line < 8; ++line) {
    settings += "ExperimentAcquisitionBlockLaserPower=0\n" + std::string(70, '-') + '\n';
    encoded += "iVBORw0KGgo-AAANSUhEUg_AABAAAAAQCAYAAAAf8/9h\n";
  }
  for (const std::string& text : {settings, encoded}) {
    save("in.tif", tiff_file({{flat({3, 3}, {PixelType::u8}, 1), {description_tag(text)}}}));
    filter("in.tif", "out.tif", mean3);
    CHECK(item("out.tif", Kind::description) == (text == settings ? text : ""));
  }
}

}  // namespace glconv::test
