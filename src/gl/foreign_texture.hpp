#pragma once

#include <array>

#include "gl/context.hpp"

namespace glconv::gl {

/// Level 0 of a caller's texture, as GL describes it.
struct ForeignTexture {
  enum class Kind : std::uint8_t {
    unsigned_normalized,
    signed_normalized,
    real,
    unsigned_integer,
    signed_integer
  };

  GLuint name = 0;
  GLenum target = 0;
  GLint internal_format = 0;
  /// In texels.
  Size size;
  Kind kind = Kind::real;
  /// Of red, green, blue and alpha. Luminance and depth count as red.
  std::array<int, 4> bits = {};
  bool is_luminance = false;
  bool is_depth = false;
  bool is_compressed = false;

  Orientation orientation = Orientation::top_down;
  /// Whether the caller has left its channels open, so that it takes any result that it can hold.
  bool takes_any_channels = false;

  int colors() const { return bits[2] > 0 ? 3 : bits[1] > 0 ? 2 : 1; }
  bool has_alpha() const { return bits[3] > 0; }
  int channels() const { return colors() + (has_alpha() ? 1 : 0); }
  bool holds_integers() const { return kind == Kind::unsigned_integer || kind == Kind::signed_integer; }
  bool is_srgb() const { return internal_format == GL_SRGB8 || internal_format == GL_SRGB8_ALPHA8; }
  /// The type that has its bits, if there is one.
  std::optional<PixelType> stored_type() const;
  /// As in "texture 7, of 16-bit float RGBA,".
  std::string description() const;
};

inline GLenum target_of(const TextureView& view) {
  return view.foreign != nullptr ? view.foreign->target : GL_TEXTURE_2D;
}

/// Binds the texture. With a `target` of 0 it finds which one the texture has.
ForeignTexture examine(Context& context, GLuint name, GLenum target, Orientation orientation);
/// Binds it again. Throws if it has been deleted, or has new storage.
void bind_unchanged(Context& context, const ForeignTexture& texture);

/// The values that a shader would see. With 0 for `channels`, all that it has.
TextureView sampled_view(const ForeignTexture& texture, int channels, bool alpha);
/// Its levels. Throws unless it stores them as `format` says.
TextureView stored_view(const ForeignTexture& texture, Format format);

/// The output, with the result's channels if it is a texture that takes them.
Surface fitted(const Surface& output, Format result);

}  // namespace glconv::gl
