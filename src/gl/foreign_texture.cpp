#include "gl/foreign_texture.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/fail.hpp"

namespace glconv::gl {
namespace {

using Kind = ForeignTexture::Kind;

// From the compatibility profile.
constexpr GLenum luminance_size = 0x8060;
constexpr GLenum luminance_type = 0x8C14;

GLint level_fact(const GladGLContext& api, GLenum target, GLenum fact) {
  GLint value = 0;
  api.GetTexLevelParameteriv(target, 0, fact, &value);
  return value;
}

Size level_size(const GladGLContext& api, GLenum target) {
  return {level_fact(api, target, GL_TEXTURE_WIDTH), level_fact(api, target, GL_TEXTURE_HEIGHT)};
}

/// GL refuses any target but the one that the texture was made for.
bool binds(const GladGLContext& api, GLenum target, GLuint name) {
  api.BindTexture(target, name);
  return api.GetError() == GL_NO_ERROR;
}

GLenum bind_by_name(const GladGLContext& api, GLuint name, GLenum wanted) {
  if (wanted != 0 && wanted != GL_TEXTURE_2D && wanted != GL_TEXTURE_RECTANGLE)
    fail<InvalidArgument>("a texture's target has to be GL_TEXTURE_2D or GL_TEXTURE_RECTANGLE");
  if (api.IsTexture(name) == GL_FALSE) fail<InvalidArgument>("{} names no texture in this context", name);
  for (const GLenum target : {GL_TEXTURE_2D, GL_TEXTURE_RECTANGLE}) {
    if ((wanted == 0 || wanted == target) && binds(api, target, name)) return target;
  }
  if (wanted != 0)
    fail<InvalidArgument>("texture {} was made for another target; wrap it without a format and a target",
                          name);
  fail<InvalidArgument>(
      "texture {} is multisampled, an array, a volume or a cube map; blit it to a plain 2-D texture first",
      name);
}

Kind kind_of(GLint type) {
  switch (type) {
    case GL_UNSIGNED_NORMALIZED: return Kind::unsigned_normalized;
    case GL_SIGNED_NORMALIZED: return Kind::signed_normalized;
    case GL_UNSIGNED_INT: return Kind::unsigned_integer;
    case GL_INT: return Kind::signed_integer;
    default: return Kind::real;
  }
}

/// One colour goes to all that the texture has, and alpha is dropped where it has none.
bool can_hold(const ForeignTexture& texture, Format result) {
  const int colors = result.color_channels();
  return colors <= texture.colors() || (colors == 4 && texture.channels() == 4);
}

bool can_give(const ForeignTexture& texture, Format format) {
  if (format.channels > 4 || (format.alpha && format.channels > texture.channels())) return false;
  if (format.channels == 2 && texture.is_luminance) return texture.has_alpha();
  return format.channels <= texture.colors() || (format.channels == 4 && texture.channels() == 4);
}

TextureView view_of(const ForeignTexture& texture, Format format) {
  const Size size = texture.size;
  return {.texture = texture.name,
          .size = texture.orientation == Orientation::transposed ? Size{size.height, size.width} : size,
          .format = format,
          .foreign = &texture};
}

}  // namespace

std::optional<PixelType> ForeignTexture::stored_type() const {
  if (is_depth || is_compressed || std::ranges::count(bits, bits[0]) != channels()) return std::nullopt;
  for (const auto& [own, type] : {std::pair{Kind::unsigned_normalized, PixelType::u8},
                                  {Kind::unsigned_normalized, PixelType::u16},
                                  {Kind::signed_integer, PixelType::i16},
                                  {Kind::signed_integer, PixelType::i32},
                                  {Kind::real, PixelType::f16},
                                  {Kind::real, PixelType::f32}}) {
    if (own == kind && static_cast<int>(8 * size_of(type)) == bits[0]) return type;
  }
  return std::nullopt;
}

std::string ForeignTexture::description() const {
  constexpr std::array kinds = {"normalized", "signed normalized", "float", "unsigned integer", "integer"};
  constexpr std::array layouts = {"red", "RG", "RGB", "RGBA"};
  std::vector<int> widths(bits.begin(), bits.end());
  std::erase(widths, 0);
  if (std::ranges::count(widths, widths.front()) == std::ssize(widths)) widths.resize(1);
  const char* layout = is_depth        ? "depth"
                       : !is_luminance ? layouts[channels() - 1]
                       : has_alpha()   ? "luminance and alpha"
                                       : "luminance";
  return fmt::format("texture {}, of {}{}-bit {} {},", name, is_compressed ? "compressed " : "",
                     fmt::join(widths, "/"), is_srgb() ? "sRGB-encoded" : kinds[static_cast<int>(kind)],
                     layout);
}

ForeignTexture examine(Context& context, GLuint name, GLenum target, Orientation orientation) {
  const GladGLContext& api = context.api();
  ForeignTexture texture{.name = name, .target = bind_by_name(api, name, target), .size = {}};
  const auto fact = [&](GLenum which) { return level_fact(api, texture.target, which); };
  texture.size = level_size(api, texture.target);
  if (texture.size.empty())
    fail<InvalidArgument>("texture {} has no storage yet; call glTexImage2D or glTexStorage2D first", name);
  texture.orientation = orientation;
  texture.internal_format = fact(GL_TEXTURE_INTERNAL_FORMAT);
  texture.is_compressed = fact(GL_TEXTURE_COMPRESSED) != 0;
  for (int channel = 0; channel < 4; ++channel) texture.bits[channel] = fact(GL_TEXTURE_RED_SIZE + channel);
  texture.is_depth = fact(GL_TEXTURE_DEPTH_SIZE) > 0;
  texture.is_luminance = !texture.is_depth && texture.bits[0] == 0;
  if (texture.is_depth) texture.bits = {fact(GL_TEXTURE_DEPTH_SIZE)};
  if (texture.is_luminance) texture.bits[0] = fact(luminance_size);
  texture.kind = kind_of(fact(texture.is_depth       ? GL_TEXTURE_DEPTH_TYPE
                              : texture.is_luminance ? luminance_type
                                                     : GL_TEXTURE_RED_TYPE));
  if (api.GetError() != GL_NO_ERROR || texture.bits[0] == 0) {
    fail<InvalidArgument>("texture {} holds only alpha, intensity or stencil values; keep them as GL_R8",
                          name);
  }
  return texture;
}

void bind_unchanged(Context& context, const ForeignTexture& texture) {
  const GladGLContext& api = context.api();
  // Binding a free name would make a new texture.
  if (api.IsTexture(texture.name) == GL_FALSE || !binds(api, texture.target, texture.name))
    fail<InvalidArgument>("texture {} has been deleted since it was wrapped", texture.name);
  if (level_size(api, texture.target) != texture.size ||
      level_fact(api, texture.target, GL_TEXTURE_INTERNAL_FORMAT) != texture.internal_format)
    fail<InvalidArgument>("texture {} has another size or format now; wrap it again", texture.name);
}

TextureView sampled_view(const ForeignTexture& texture, int channels, bool alpha) {
  Format format{PixelType::f32, channels == 0 ? texture.channels() : channels};
  format.alpha = alpha && texture.has_alpha() && format.channels % 2 == 0;
  if (channels < 0 || !can_give(texture, format)) {
    fail<InvalidArgument>("{} does not have {} channels; leave their number out", texture.description(),
                          channels);
  }
  if (!texture.holds_integers() || texture.bits[0] < 32) return view_of(texture, format);
  if (texture.kind == Kind::unsigned_integer)
    fail<Unsupported>("{} may hold more than i32 does; keep it as signed integers", texture.description());
  return stored_view(texture, format.with(PixelType::i32));
}

TextureView stored_view(const ForeignTexture& texture, Format format) {
  const std::optional<PixelType> type = texture.stored_type();
  if (type != format.type || !can_give(texture, format)) {
    fail<InvalidArgument>("{} does not hold {}; wrap it without a format{}", texture.description(),
                          to_string(format),
                          type ? ", or as " + to_string(Format{*type, texture.channels()}) : "");
  }
  if (texture.holds_integers() && texture.orientation != Orientation::top_down)
    fail<Unsupported>("{} cannot be turned exactly; wrap it top-down", texture.description());
  return view_of(texture, format);
}

Surface fitted(const Surface& output, Format result) {
  if (output.storage() != Storage::texture) return output;
  TextureView view = output.texture();
  if (view.foreign != nullptr && view.foreign->takes_any_channels && can_hold(*view.foreign, result))
    view.format = result.with(view.format.type);
  return view;
}

}  // namespace glconv::gl
