#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "glconv/image.hpp"

namespace glconv {
namespace gl {
struct ForeignTexture;
}

enum class Storage : std::uint8_t { host, buffer, texture };

/// Interleaved pixels in a GL buffer.
struct BufferView {
  unsigned buffer = 0;
  /// Bytes from the buffer's start to the first pixel, and from one row to the next.
  std::int64_t offset = 0;
  std::int64_t pitch = 0;
  Size size;
  Format format;
  /// Whether the bytes between rows belong to no other pixels. Then rows are also aligned, and padded to a
  /// multiple of four pixels.
  bool owns_padding = true;
  /// Bytes from one plane to the next, a multiple of `pitch`.
  std::int64_t plane_pitch = pitch * size.height;

  BufferView region(Rect rect) const {
    const std::int64_t start =
        rect.z * plane_pitch + rect.y * pitch + rect.x * static_cast<std::int64_t>(format.pixel_bytes());
    return {buffer,     offset + start, pitch, rect.size(), format, owns_padding && rect.width == size.width,
            plane_pitch};
  }
  /// Such pixels in the host's memory, with the first at `start`.
  MutableView laid_out_in(std::byte* start) const {
    Strides strides = MutableView(start, size, format).strides();
    strides.row = pitch;
    strides.plane = plane_pitch;
    return {start, size, format, strides};
  }
};

/// Part of a texture. It has one plane.
struct TextureView {
  unsigned texture = 0;
  Size size;
  Format format;
  int x = 0;
  int y = 0;
  /// How the image lies in a caller's texture. Null for a 2D texture of ours, whose row 0 is the top.
  const gl::ForeignTexture* foreign = nullptr;

  /// Whether shaders can use it where it is. A caller's may be incomplete, swizzled or sRGB, so it is copied.
  bool is_plain() const { return x == 0 && y == 0 && foreign == nullptr; }
  TextureView region(Rect rect) const {
    return {texture, rect.size(), format, x + rect.x, y + rect.y, foreign};
  }
};

/// Pixels in any storage, which someone else owns.
class Surface {
 public:
  Surface() = default;
  Surface(MutableView view) : view_(view) {}
  /// For use as an input only.
  Surface(ImageView view)
      : view_(MutableView(const_cast<std::byte*>(view.data()), view.size(), view.format(), view.strides())) {}
  Surface(BufferView view) : view_(view) {}
  Surface(TextureView view) : view_(view) {}

  Storage storage() const { return static_cast<Storage>(view_.index()); }
  const MutableView& host() const { return std::get<MutableView>(view_); }
  const BufferView& buffer() const { return std::get<BufferView>(view_); }
  const TextureView& texture() const { return std::get<TextureView>(view_); }

  Size size() const {
    if (storage() == Storage::host) return host().size();
    return storage() == Storage::buffer ? buffer().size : texture().size;
  }
  Format format() const {
    if (storage() == Storage::host) return host().format();
    return storage() == Storage::buffer ? buffer().format : texture().format;
  }
  /// The rectangle has to lie inside.
  Surface region(Rect rect) const {
    return std::visit([&](const auto& view) { return Surface(view.region(rect)); }, view_);
  }
  Surface plane(int z) const { return region(Rect::all_of(size()).in_planes(z)); }
  /// All planes as one tall image, if their rows follow one another evenly.
  std::optional<Surface> stacked() const {
    const Size tall{size().width, size().height * size().depth};
    if (tall == size()) return *this;
    if (storage() == Storage::host) {
      if (host().strides().plane != host().strides().row * size().height) return std::nullopt;
      return MutableView(host().data(), tall, format(), host().strides());
    }
    BufferView view = buffer();
    if (view.plane_pitch != view.pitch * size().height) return std::nullopt;
    view.size = tall;
    return view;
  }

 private:
  std::variant<MutableView, BufferView, TextureView> view_;
};

}  // namespace glconv
