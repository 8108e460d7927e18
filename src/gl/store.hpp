#pragma once

#include <map>

#include "gl/spares.hpp"

namespace glconv::gl {

/// How GL spells a format.
struct TextureFormat {
  GLenum internal;
  GLenum layout;
  GLenum type;
};

/// Throws Unsupported for formats that no texture holds.
TextureFormat texture_format(Format format);

/// Throws Unsupported, with the reason, if the device cannot hold such an image.
void check_fits(const Capabilities& caps, Storage storage, Size size, Format format);

/// Memory for one image at a time. It grows when it must and never shrinks, so a warm caller allocates
/// nothing.
class Store {
 public:
  /// Host storage needs no context.
  explicit Store(Context* context = nullptr) : context_(context) {}
  /// It takes its device memory from the context's spares where it can, and leaves it to them.
  static Store for_solver(Context& context);
  Store(Store&&) noexcept = default;
  Store& operator=(Store&&) noexcept = default;
  ~Store();

  /// Room for such an image, with undefined contents.
  Surface shape(Storage storage, Size size, Format format);
  /// A buffer that begins with the image's first row.
  GLuint hold(ImageView values);

 private:
  /// Puts a spare in its place, if there is one. False if an object has yet to be made.
  bool replace_by_spare(Memory& held, Memory wanted);
  GLuint buffer_of(std::int64_t bytes);
  MutableView shape_host(Size size, Format format);
  BufferView shape_buffer(Size size, Format format);
  TextureView shape_texture(Size size, Format format);

  Context* context_;
  Image host_;
  bool uses_spares_ = false;
  /// By internal format, and under 0 the buffer.
  std::map<GLenum, Memory> on_device_;
};

}  // namespace glconv::gl
