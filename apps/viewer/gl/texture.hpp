#pragma once

#include "viewer/gl/window.hpp"

namespace glconv::viewer {

/// Up to four channels on the window's GPU. Make and destroy it on a thread with one of the window's
/// contexts.
class Texture {
 public:
  static constexpr int most_channels = 4;

  /// Whether an image of this size is better kept in a texture than cut out for each view.
  static bool can_hold(const Gl& gl, Size size);
  /// The nearest that a texture has.
  static PixelType type_for(PixelType type);

  /// Of u8, u16, f16 or f32, with undefined contents. Throws if the GPU cannot hold it.
  Texture(const Gl& gl, Size size, Format format);
  /// Holds some_channels(image, first_channel), in the nearest type that a texture has.
  Texture(const Gl& gl, ImageView image, int first_channel = 0);
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture();

  void upload(ImageView image) const;
  /// Magnifies it bilinearly, where the default is the nearest pixel.
  void smooth() const;

  GLuint name() const { return name_; }
  Size size() const { return size_; }
  Format format() const { return format_; }
  /// The stored value that a shader reads as 1.
  double unit() const { return is_integer(format_.type) ? highest_value(format_.type) : 1; }

 private:
  const Gl& gl_;
  Size size_;
  Format format_;
  GLuint name_ = 0;
};

/// As many channels from `first` on as a texture holds.
ImageView some_channels(ImageView image, int first);

}  // namespace glconv::viewer
