#include "viewer/gl/texture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "glconv/error.hpp"
#include "glconv/pixel.hpp"

namespace glconv::viewer {
namespace {

struct Spelling {
  PixelType pixel_type;
  GLenum type;
  std::array<GLint, Texture::most_channels> internal_formats;
};

/// The last serves for all other types.
constexpr std::array<Spelling, 4> spellings = {{
    {PixelType::u8, GL_UNSIGNED_BYTE, {GL_R8, GL_RG8, GL_RGB8, GL_RGBA8}},
    {PixelType::u16, GL_UNSIGNED_SHORT, {GL_R16, GL_RG16, GL_RGB16, GL_RGBA16}},
    {PixelType::f16, GL_HALF_FLOAT, {GL_R16F, GL_RG16F, GL_RGB16F, GL_RGBA16F}},
    {PixelType::f32, GL_FLOAT, {GL_R32F, GL_RG32F, GL_RGB32F, GL_RGBA32F}},
}};
constexpr std::array<GLenum, Texture::most_channels> layouts = {GL_RED, GL_RG, GL_RGB, GL_RGBA};

const Spelling& spelling_of(PixelType type) {
  return *std::ranges::find(spellings.begin(), spellings.end() - 1, type, &Spelling::pixel_type);
}

}  // namespace

ImageView some_channels(ImageView image, int first) {
  if (image.channels() <= Texture::most_channels) return image;
  // A result may have fewer channels than the original that they were chosen in.
  if (first >= image.channels()) first = 0;
  return image.channel_range(first, std::min(Texture::most_channels, image.channels() - first));
}

bool Texture::can_hold(const Gl& gl, Size size) {
  constexpr std::int64_t most_pixels = 1 << 26;
  GLint longest_side = 0;
  gl.GetIntegerv(GL_MAX_TEXTURE_SIZE, &longest_side);
  return std::max(size.width, size.height) <= longest_side && size.area() <= most_pixels;
}

PixelType Texture::type_for(PixelType type) { return spelling_of(type).pixel_type; }

Texture::Texture(const Gl& gl, Size size, Format format)
    : gl_(gl), size_(size), format_(format.with(type_for(format.type))) {
  const Spelling& spelling = spelling_of(format.type);
  gl.GetError();
  gl.GenTextures(1, &name_);
  gl.BindTexture(GL_TEXTURE_2D, name_);
  gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  gl.TexImage2D(GL_TEXTURE_2D, 0, spelling.internal_formats.at(format.channels - 1), size.width, size.height,
                0, layouts.at(format.channels - 1), spelling.type, nullptr);
  if (gl.GetError() == GL_NO_ERROR) return;
  gl.DeleteTextures(1, &name_);
  throw Error(fmt::format("the GPU has no room for {}", to_string(size)));
}

Texture::Texture(const Gl& gl, ImageView image, int first_channel)
    : Texture(gl, image.size(), some_channels(image, first_channel).format()) {
  upload(some_channels(image, first_channel));
}

Texture::~Texture() { gl_.DeleteTextures(1, &name_); }

void Texture::upload(ImageView image) const {
  if (image.type() != format_.type) return upload(convert(image, format_.type));
  if (!image.has_packed_rows() || static_cast<std::size_t>(image.strides().row) != image.row_bytes()) {
    return upload(Image(image));
  }
  gl_.BindTexture(GL_TEXTURE_2D, name_);
  gl_.PixelStorei(GL_UNPACK_ALIGNMENT, 1);
  gl_.TexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size_.width, size_.height, layouts.at(image.channels() - 1),
                    spelling_of(format_.type).type, image.data());
}

void Texture::smooth() const {
  gl_.BindTexture(GL_TEXTURE_2D, name_);
  gl_.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
}

}  // namespace glconv::viewer
