#include <doctest/doctest.h>

#include <cmath>
#include <thread>

#include "core/random.hpp"
#include "gl/hostile_state.hpp"
#include "support/devices.hpp"

using namespace glconv;
using doctest::Contains;
using test::OwnContext;
using test::Profile;

namespace {

constexpr Size stored{21, 13};
// From the compatibility profile.
constexpr GLenum luminance8 = 0x8040;
constexpr GLenum luminance8_alpha8 = 0x8045;
constexpr GLenum luminance32f = 0x8818;
constexpr GLenum luminance_alpha16f = 0x881F;

Image random_texels(Size size, std::uint64_t seed) {
  Random random(seed);
  Image image(size, {PixelType::f32, 4});
  for (float& value : std::span(image.view().row<float>(0), 4 * size.area())) value = random.uniform();
  return image;
}

/// As GL itself reads them.
Image texels_of(const OwnContext& gl, GLuint texture, Size size = stored) {
  Image image(size, {PixelType::f32, 4});
  gl.GetTextureImage(texture, 0, GL_RGBA, GL_FLOAT, static_cast<GLsizei>(16 * size.area()),
                     image.view().data());
  return image;
}

ImageView turned(ImageView texels, Orientation orientation) {
  Strides strides = texels.strides();
  if (orientation == Orientation::top_down) return texels;
  if (orientation == Orientation::transposed) {
    std::swap(strides.row, strides.pixel);
    return {texels.data(), {texels.height(), texels.width()}, texels.format(), strides};
  }
  strides.row = -strides.row;
  return {texels.address(0, texels.height() - 1), texels.size(), texels.format(), strides};
}

/// `places` says which of the texels' channels each of the image's is.
double largest_difference(ImageView image, ImageView texels, std::span<const int> places) {
  REQUIRE(image.size() == texels.size());
  double largest = 0;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      for (int channel = 0; channel < std::ssize(places); ++channel)
        largest = std::max(largest, std::abs(image.at(x, y, channel) - texels.at(x, y, places[channel])));
    }
  }
  return largest;
}

struct Storing {
  GLenum internal;
  std::vector<int> places;
  /// The most that writing may change a value from 0 to 1.
  double rounding;
};

}  // namespace

TEST_SUITE_BEGIN("core");

TEST_CASE("textures of every format are read and written in every orientation, whole and in part") {
  const OwnContext gl(Profile::compatibility);
  const Device device = Device::adopt_current_context();
  const std::vector<Storing> formats = {{GL_R8, {0}, 0.5 / 255},
                                        {GL_RG16, {0, 1}, 0.5 / 65535},
                                        {GL_RGB8, {0, 1, 2}, 0.5 / 255},
                                        {GL_RGBA8, {0, 1, 2, 3}, 0.5 / 255},
                                        {GL_RGBA16_SNORM, {0, 1, 2, 3}, 0.5 / 32767},
                                        {GL_RGB10_A2, {0, 1, 2, 3}, 0.5 / 3},
                                        {GL_R11F_G11F_B10F, {0, 1, 2}, 0x1p-6},
                                        {GL_RGBA16F, {0, 1, 2, 3}, 0x1p-12},
                                        {GL_RGB32F, {0, 1, 2}, 0},
                                        {GL_RGBA32F, {0, 1, 2, 3}, 0},
                                        {luminance8, {0}, 0.5 / 255},
                                        {luminance8_alpha8, {0, 3}, 0.5 / 255},
                                        {luminance32f, {0}, 0},
                                        {luminance_alpha16f, {0, 3}, 0x1p-12}};
  for (const Storing& format : formats) {
    for (const Orientation orientation :
         {Orientation::top_down, Orientation::bottom_up, Orientation::transposed}) {
      for (const GLenum target : {GL_TEXTURE_2D, GL_TEXTURE_RECTANGLE}) {
        CAPTURE(format.internal);
        CAPTURE(orientation);
        CAPTURE(target);
        const GLuint texture =
            gl.texture(target, format.internal, stored, GL_FLOAT, random_texels(stored, 1).view().data());
        const Image before = texels_of(gl, texture);
        const DeviceImage image = device.wrap_texture(texture, orientation);
        REQUIRE(image.format().channels == std::ssize(format.places));
        CHECK(image.format().alpha == (format.places.back() == 3));
        CHECK(largest_difference(image.download(), turned(before, orientation), format.places) <= 1e-7);

        constexpr Rect part{3, 2, 9, 6};
        const Image values = random_texels(part.size(), 2);
        const ImageView written = values.view().channel_range(0, image.format().channels);
        image.region(part).upload(written);
        const Image after = texels_of(gl, texture);
        CHECK(largest_difference(written, turned(after, orientation).region(part), format.places) <=
              format.rounding + 1e-7);
        CHECK(largest_difference(image.region(part).download(), turned(after, orientation).region(part),
                                 format.places) <= 1e-7);
        for (const Rect around :
             {Rect{0, 0, 3, 13}, Rect{0, 0, 13, 2}, Rect{12, 0, 1, 13}, Rect{0, 8, 13, 5}}) {
          CHECK(largest_difference(turned(before, orientation).region(around),
                                   turned(after, orientation).region(around), std::array{0, 1, 2, 3}) == 0);
        }
      }
    }
  }
  CHECK(gl.GetError() == GL_NO_ERROR);
}

TEST_CASE("floats from 0 to 1 fill a normalized texture, and a result takes the channels that it fits") {
  const OwnContext gl(Profile::core);
  const Device device = Device::adopt_current_context();
  const std::array<float, 8> two_texels = {0.5F, -3, 7, 0.25F, NAN, 1, 0.2F, 1};
  const DeviceImage scene =
      device.wrap_texture(gl.texture(GL_TEXTURE_2D, GL_RGBA16F, {2, 1}, GL_FLOAT, two_texels.data()));
  const auto levels_after = [&](std::string_view formula, GLenum internal) {
    const GLuint shown = gl.texture(GL_TEXTURE_2D, internal, {2, 1}, GL_FLOAT, nullptr);
    Pipeline::parse(formula, device)(scene, device.wrap_texture(shown));
    std::array<GLubyte, 8> levels{};
    gl.GetTextureImage(shown, 0, GL_RGBA, GL_UNSIGNED_BYTE, levels.size(), levels.data());
    return std::vector<int>(levels.begin(), levels.end());
  };
  CHECK(levels_after("in", GL_RGBA8) == std::vector{128, 0, 255, 64, 0, 255, 51, 255});
  CHECK(levels_after("in", GL_RGB8) == std::vector{128, 0, 255, 255, 0, 255, 51, 255});
  CHECK(levels_after("colors(in)[2]", GL_RGBA8) == std::vector{255, 255, 255, 255, 51, 51, 51, 255});
  CHECK(levels_after("with_alpha(colors(in)[2], alpha(in))", GL_RGBA8) ==
        std::vector{255, 255, 255, 64, 51, 51, 51, 255});
  CHECK(levels_after("in", GL_SRGB8_ALPHA8) == std::vector{188, 0, 255, 64, 0, 255, 124, 255});
  CHECK_THROWS_WITH(levels_after("in", GL_R8), Contains("with 4 channels"));
}

TEST_CASE("sRGB is read as light, and every level comes back as it was") {
  const OwnContext gl(Profile::core);
  const Device device = Device::adopt_current_context();
  Image levels({256, 1}, {PixelType::u8, 4});
  for (int i = 0; i < 4 * 256; ++i) levels.view().row<std::uint8_t>(0)[i] = i / 4;
  const GLuint texture =
      gl.texture(GL_TEXTURE_2D, GL_SRGB8_ALPHA8, levels.size(), GL_UNSIGNED_BYTE, levels.view().data());
  const Image light = device.wrap_texture(texture).download();
  CHECK(std::abs(light.at(188, 0) - 0.503) < 0.004);
  device.wrap_texture(texture).upload(light);
  CHECK(largest_difference(device.wrap_texture(texture, levels.format()).download(), levels,
                           std::array{0, 1, 2, 3}) == 0);
}

TEST_CASE("one channel of levels is written as grey, and luminance is read as levels") {
  const OwnContext gl(Profile::compatibility);
  const Device device = Device::adopt_current_context();
  const std::array<GLubyte, 4> texel = {51, 0, 0, 0};
  const GLuint grey = gl.texture(GL_TEXTURE_2D, luminance8, {1, 1}, GL_UNSIGNED_BYTE, texel.data());
  const GLuint color = gl.texture(GL_TEXTURE_2D, GL_RGBA8, {1, 1}, GL_UNSIGNED_BYTE, nullptr);
  Pipeline::parse("in + 1", device)(device.wrap_texture(grey, {PixelType::u8}),
                                    device.wrap_texture(color, {PixelType::u8}));
  const Image result = device.wrap_texture(color, {PixelType::u8, 4}).download();
  for (int channel = 0; channel < 4; ++channel) CHECK(result.at(0, 0, channel) == (channel < 3 ? 52 : 255));
}

TEST_CASE("depths and integers are read as a shader sees them") {
  const OwnContext gl(Profile::core);
  const Device device = Device::adopt_current_context();
  const auto made = [&](GLenum internal, GLenum layout, GLenum type, const void* values) {
    const GLuint texture = gl.texture(GL_TEXTURE_2D, GL_R8, {1, 1}, GL_FLOAT, nullptr);
    gl.TexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(internal), 1, 1, 0, layout, type, values);
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    return device.wrap_texture(texture);
  };
  const float depth = 0.7F;
  const GLuint depth_and_stencil = 0x4000'0007;
  CHECK(made(GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, GL_FLOAT, &depth).download().at(0, 0) == depth);
  const DeviceImage packed =
      made(GL_DEPTH24_STENCIL8, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, &depth_and_stencil);
  CHECK(std::abs(packed.download().at(0, 0) - 0.25) < 1e-7);
  CHECK_THROWS_WITH(packed.upload(Image({{0}}, PixelType::f32)),
                    Contains("24-bit normalized depth, can only be read"));

  const GLint count = 60001;
  const DeviceImage counts = made(GL_R16UI, GL_RED_INTEGER, GL_INT, &count);
  CHECK(counts.download().at(0, 0) == count);
  Pipeline::parse("2 * in", device)(counts, counts);
  CHECK(counts.download().at(0, 0) == 65535);
  const GLint large = -2'000'000'001;
  CHECK(made(GL_R32I, GL_RED_INTEGER, GL_INT, &large).download().at(0, 0) == large);
}

TEST_CASE("a turned texture with settings of its own is filtered, in hostile state that is left as found") {
  const Kernel kernel{{1, 2, 0}, {0, 0, 0}, {0, -1, 3}};
  for (const Profile profile : {Profile::core, Profile::compatibility}) {
    const OwnContext gl(profile);
    const Image texels = random_texels(stored, 3);
    const GLuint from = gl.texture(GL_TEXTURE_2D, GL_RGBA32F, stored, GL_FLOAT, texels.view().data());
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_G, GL_ONE);
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, 1);
    const GLuint to =
        gl.texture(GL_TEXTURE_RECTANGLE, GL_RGBA32F, {stored.height, stored.width}, GL_FLOAT, nullptr);
    test::make_hostile(gl, profile);
    const auto before = test::whole_state(gl);
    {
      const Device device = Device::adopt_current_context();
      const DeviceImage result = device.wrap_texture(to, Orientation::bottom_up);
      Pipeline(device).convolve(kernel)(device.wrap_texture(from, Orientation::transposed, 0, false), result);
      test::check_against_reference(result.download(), turned(texels, Orientation::transposed), kernel, {});
    }
    CHECK(gl.GetError() == GL_NO_ERROR);
    CHECK(test::whole_state(gl) == before);
    for (const auto& [setting, expected] :
         {std::pair{GL_TEXTURE_SWIZZLE_G, GL_ONE}, {GL_TEXTURE_BASE_LEVEL, 1}}) {
      GLint value = 0;
      gl.GetTextureParameteriv(from, setting, &value);
      CHECK(value == expected);
    }
  }
}

TEST_CASE("errors name a texture's format in words, and the remedy") {
  const OwnContext gl(Profile::compatibility);
  const Device device = Device::adopt_current_context();
  const GLuint packed = gl.texture(GL_TEXTURE_2D, GL_R11F_G11F_B10F, stored, GL_FLOAT, nullptr);
  CHECK_THROWS_WITH(device.wrap_texture(packed, {PixelType::f16, 3}),
                    Contains("of 11/11/10-bit float RGB, does not hold f16 x3; wrap it without a format"));
  CHECK_THROWS_WITH(device.wrap_texture(packed, Orientation::top_down, 4),
                    Contains("does not have 4 channels"));
  const GLuint halves = gl.texture(GL_TEXTURE_2D, GL_RGBA16F, stored, GL_FLOAT, nullptr);
  CHECK_THROWS_WITH(device.wrap_texture(halves, {PixelType::u8, 4}), Contains("or as f16 x4"));
  GLuint samples = 0;
  gl.CreateTextures(GL_TEXTURE_2D_MULTISAMPLE, 1, &samples);
  CHECK_THROWS_WITH(device.wrap_texture(samples), Contains("blit it to a plain 2-D texture"));
  CHECK(gl.GetError() == GL_NO_ERROR);
}

TEST_CASE("a texture that was deleted or made anew gives an error") {
  const OwnContext gl(Profile::compatibility);
  const Device device = Device::adopt_current_context();
  const GLuint texture = gl.texture(GL_TEXTURE_2D, GL_RGBA8, stored, GL_FLOAT, nullptr);
  const std::array images = {device.wrap_texture(texture), device.wrap_texture(texture, {PixelType::u8, 4})};
  gl.TexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 2, 2, 0, GL_RGBA, GL_FLOAT, nullptr);
  for (const DeviceImage& image : images) CHECK_THROWS_WITH(image.download(), Contains("wrap it again"));
  gl.DeleteTextures(1, &texture);
  for (const DeviceImage& image : images)
    CHECK_THROWS_WITH(Pipeline::parse("in", device)(image), Contains("has been deleted"));
  CHECK(gl.IsTexture(texture) == GL_FALSE);
}

TEST_CASE("a program that was deleted while in use leaves no error, and none of ours in use") {
  const OwnContext gl(Profile::core);
  const char* text = "#version 330\nvoid main() { gl_Position = vec4(0); }";
  const GLuint program = gl.CreateShaderProgramv(GL_VERTEX_SHADER, 1, &text);
  gl.UseProgram(program);
  gl.DeleteProgram(program);
  Device::adopt_current_context()
      .wrap_texture(gl.texture(GL_TEXTURE_2D, GL_R8, stored, GL_FLOAT, nullptr))
      .download();
  GLint used = -1;
  gl.GetIntegerv(GL_CURRENT_PROGRAM, &used);
  CHECK(used == 0);
  CHECK(gl.GetError() == GL_NO_ERROR);
}

TEST_CASE("a later context is not taken for an earlier one, whose objects it must not lose") {
  std::optional<OwnContext> gl(Profile::core);
  std::optional<DeviceImage> old = Device::adopt_current_context().upload(Image({{1}}, PixelType::u8));
  gl.emplace(Profile::core);
  const Device device = Device::adopt_current_context();
  CHECK(&Device::adopt_current_context().state() == &device.state());
  const DeviceImage image = device.upload(Image({{2}}, PixelType::u8));
  CHECK_THROWS_WITH(old->download(), Contains("not current"));
  old.reset();
  test::check_values(image.download(), {{2}});
}

TEST_CASE("what is destroyed while its context is not current is freed at the next call") {
  const OwnContext gl(Profile::core);
  const Device device = Device::adopt_current_context();
  std::optional<DeviceImage> image = device.upload(Image({{1}}, PixelType::u8));
  const std::int64_t before = device.counters().live_objects;
  std::thread([&] { image.reset(); }).join();
  device.finish();
  CHECK(device.counters().live_objects == before - 1);
}

TEST_SUITE_END();
