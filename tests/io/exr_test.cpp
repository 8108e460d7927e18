#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStandardAttributes.h>

#include <map>

#include "io/fixture.hpp"

namespace glconv::test {
namespace {

struct Render : Files {
  /// An image of i32 is stored as unsigned.
  void save_channels(const std::map<std::string, Image>& channels, Imf::Header header) const {
    Imf::FrameBuffer frame;
    for (const auto& [name, image] : channels) {
      const Imf::PixelType type = image.type() == PixelType::f16   ? Imf::HALF
                                  : image.type() == PixelType::f32 ? Imf::FLOAT
                                                                   : Imf::UINT;
      header.channels().insert(name, Imf::Channel(type));
      frame.insert(name, Imf::Slice::Make(type, image.view().data(), header.dataWindow()));
    }
    Imf::OutputFile file((folder / "in.exr").c_str(), header);
    file.setFrameBuffer(frame);
    file.writePixels(channels.begin()->second.height());
  }
  Imf::Header written() const { return Imf::InputFile((folder / "out.exr").c_str()).header(); }
};

}  // namespace

TEST_CASE_FIXTURE(Render, "of a render's channels only pictures are filtered, and each keeps its type") {
  const Image edge({{0, 1, 1}}, PixelType::f16);
  save_channels({{"Y", edge},
                 {"A", edge},
                 {"N.Z", edge},
                 {"N.X", edge},
                 {"Z", Image({{1, 9, 2}}, PixelType::f32)},
                 {"object", Image({{1, 2000000001, 3}}, PixelType::i32)}},
                {3, 1});
  filter("in.exr", "out.exr", Kernel{{-1, 3, -1}}, valid);
  CHECK(values_of(page("out.exr")) == Values{2, 1, 2, 2, 9, 2000000001});
  const Imf::Header header = written();
  CHECK(header.channels()["Y"].type == Imf::HALF);
  CHECK(header.channels()["Z"].type == Imf::FLOAT);
  CHECK(header.channels()["object"].type == Imf::UINT);
  CHECK(mentions(filter("in.exr", "out.png").notes, "beyond the first picture"));
  CHECK(page("out.png").format() == Format{PixelType::u8, 2, true});
}

TEST_CASE_FIXTURE(Render,
                  "a layer's colours come in order, and an environment map stays one while it is whole") {
  Imf::Header header(3, 3);
  Imf::addEnvmap(header, Imf::ENVMAP_LATLONG);
  const auto level = [](double value) { return flat({3, 3}, {PixelType::f16}, value); };
  save_channels({{"diffuse.R", level(1)}, {"diffuse.G", level(2)}, {"diffuse.B", level(3)}}, header);
  CHECK(values_of(page("in.exr").view().region({0, 0, 1, 1})) == Values{1, 2, 3});
  filter("in.exr", "out.exr", mean3);
  CHECK(Imf::hasEnvmap(written()));
  CHECK(mentions(filter("in.exr", "out.exr", mean3, valid).notes, "envmap"));
  CHECK(!Imf::hasEnvmap(written()));
}

TEST_CASE_FIXTURE(Render,
                  "an attribute that is longer than its file is refused before memory is taken for it") {
  save("in.exr", std::string("v/1\1\2\0\0\0a\0b\0\xFF\xFF\xFF\x7F", 16));
  CHECK_THROWS_WITH(page("in.exr"), doctest::Contains("truncated"));
}

TEST_CASE_FIXTURE(Render, "pixels keep their place in the display window") {
  const Imath::Box2i display({0, 0}, {2, 3});
  save_channels({{"Y", Image({{1, 2, 3, 4}, {5, 6, 7, 8}}, PixelType::f16)}},
                {display, Imath::Box2i({1, 1}, {4, 2})});
  filter("in.exr", "out.png");
  CHECK(values_of(page("out.png")) == Values{0, 0, 0, 0, 1, 2, 0, 5, 6, 0, 0, 0});
  for (const char* name : {"out.png", "out.exr"}) filter("in.exr", name, Kernel{{0, 1, 0}}, valid);
  CHECK(values_of(page("out.png")) == Values{0, 0, 0, 0, 0, 2, 0, 0, 6, 0, 0, 0});
  CHECK((written().displayWindow() == display));
  CHECK((written().dataWindow() == Imath::Box2i({2, 1}, {3, 2})));
}

}  // namespace glconv::test
