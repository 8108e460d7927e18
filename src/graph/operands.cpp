#include "graph/operands.hpp"

#include "gl/transfer.hpp"

namespace glconv::graph {
namespace {

/// For two regions of one buffer.
bool lie_apart(const BufferView& a, const BufferView& b) {
  const auto precedes = [](const BufferView& first, const BufferView& second) {
    const std::int64_t pitch = first.pitch;
    const auto row_bytes = static_cast<std::int64_t>(first.format.pixel_bytes()) * first.size.width;
    const std::int64_t last_plane = first.offset + first.plane_pitch * (first.size.depth - 1);
    return last_plane / pitch + first.size.height <= second.offset / pitch ||
           first.offset % pitch + row_bytes <= second.offset % pitch;
  };
  return a.pitch == b.pitch && (precedes(a, b) || precedes(b, a));
}

}  // namespace

bool suits(const Surface& surface, Storage storage, bool takes_regions) {
  if (surface.storage() != storage) return false;
  if (storage == Storage::host) return surface.host().has_packed_rows();
  return storage == Storage::texture ? surface.texture().is_plain()
                                     : takes_regions || surface.buffer().owns_padding;
}

bool may_overlap(const Surface& a, const Surface& b) {
  if (a.storage() != b.storage()) return false;
  if (a.storage() == Storage::host) return overlap(a.host(), b.host());
  if (a.storage() == Storage::texture) return a.texture().texture == b.texture().texture;
  return a.buffer().buffer == b.buffer().buffer && !lie_apart(a.buffer(), b.buffer());
}

bool coincide(const Surface& a, const Surface& b) {
  if (!may_overlap(a, b) || a.size() != b.size() || a.format() != b.format()) return false;
  if (a.storage() == Storage::host)
    return a.host().data() == b.host().data() && a.host().strides() == b.host().strides();
  if (a.storage() == Storage::texture)
    return a.texture().x == b.texture().x && a.texture().y == b.texture().y &&
           a.texture().foreign == b.texture().foreign;
  return a.buffer().offset == b.buffer().offset && a.buffer().pitch == b.buffer().pitch &&
         (a.size().depth == 1 || a.buffer().plane_pitch == b.buffer().plane_pitch);
}

double bytes_of(Size size, Format format) {
  return static_cast<double>(size.volume()) * static_cast<double>(format.pixel_bytes());
}

Image host_copy(gl::Context* context, const Surface& surface) {
  Image image = Image::uninitialized(surface.size(), surface.format());
  gl::copy(context, surface, image.view());
  return image;
}

}  // namespace glconv::graph
