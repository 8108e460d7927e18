#include "gl/transfer.hpp"

#include "core/fail.hpp"
#include "cpu/copy.hpp"
#include "gl/buffer_copy.hpp"
#include "gl/staging.hpp"
#include "gl/store.hpp"
#include "gl/texel_copy.hpp"

namespace glconv::gl {
namespace {

constexpr int relay_slot = -1;

/// Pixels as GL's pack and unpack calls see them: in host memory, or at an offset into a buffer.
struct ClientPixels {
  GLuint buffer = 0;
  void* start = nullptr;
  std::int64_t pitch = 0;
};

ClientPixels client_pixels(const Surface& surface) {
  if (surface.storage() == Storage::host) return {0, surface.host().data(), surface.host().strides().row};
  const BufferView& view = surface.buffer();
  // NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes buffer offsets as pointers.
  return {view.buffer, reinterpret_cast<void*>(view.offset), view.pitch};
}

/// GL counts the distance between rows in pixels.
bool gl_can_address(const Surface& surface) {
  if (surface.storage() == Storage::texture) return false;
  if (surface.storage() == Storage::host && !surface.host().has_packed_rows()) return false;
  const std::int64_t pitch = client_pixels(surface).pitch;
  const auto pixel = static_cast<std::int64_t>(surface.format().pixel_bytes());
  return pitch >= pixel * surface.size().width && pitch % pixel == 0;
}

GLint row_length(const ClientPixels& pixels, Format format) {
  return static_cast<GLint>(pixels.pitch / static_cast<std::int64_t>(format.pixel_bytes()));
}

void unpack(Context& context, const ClientPixels& from, const TextureView& to) {
  const GladGLContext& api = context.api();
  const TextureFormat spelling = texture_format(to.format);
  if (from.buffer != 0) api.MemoryBarrier(GL_PIXEL_BUFFER_BARRIER_BIT);
  api.BindTexture(target_of(to), to.texture);
  api.BindBuffer(GL_PIXEL_UNPACK_BUFFER, from.buffer);
  api.PixelStorei(GL_UNPACK_ALIGNMENT, 1);
  api.PixelStorei(GL_UNPACK_ROW_LENGTH, row_length(from, to.format));
  api.TexSubImage2D(target_of(to), 0, to.x, to.y, to.size.width, to.size.height, spelling.layout,
                    spelling.type, from.start);
  api.BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

void pack(Context& context, const TextureView& from, const ClientPixels& to) {
  const GladGLContext& api = context.api();
  const TextureFormat spelling = texture_format(from.format);
  if (to.buffer != 0 && context.native_storage() == Storage::buffer)
    api.MemoryBarrier(GL_PIXEL_BUFFER_BARRIER_BIT);
  context.attach(from.texture, target_of(from));
  api.BindBuffer(GL_PIXEL_PACK_BUFFER, to.buffer);
  api.PixelStorei(GL_PACK_ALIGNMENT, 1);
  api.PixelStorei(GL_PACK_ROW_LENGTH, row_length(to, from.format));
  api.ReadPixels(from.x, from.y, from.size.width, from.size.height, spelling.layout, spelling.type, to.start);
  api.BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  context.attach(0);
  if (to.buffer == 0) context.check("reading results back");
}

void copy_between_textures(Context& context, const TextureView& from, const TextureView& to) {
  context.attach(from.texture, target_of(from));
  context.api().BindTexture(target_of(to), to.texture);
  context.api().CopyTexSubImage2D(target_of(to), 0, to.x, to.y, from.x, from.y, to.size.width,
                                  to.size.height);
  context.attach(0);
}

/// Goes by way of memory that GL can address.
void relay(Context& context, Storage storage, const Surface& from, const Surface& to) {
  const Surface between = context.scratch(relay_slot, storage, from.size(), from.format());
  start_copy(context, from, between);
  start_copy(context, between, to);
}

/// Whether a region is better laid out anew on the device than sent to or from the host as it lies.
bool is_scattered(Context& context, const BufferView& view, bool written) {
  const auto row_bytes = static_cast<std::int64_t>(view.format.pixel_bytes()) * view.size.width;
  return !view.owns_padding && (written || 2 * row_bytes < view.pitch) &&
         context.copier().uses_shader_for(view.size.height);
}

void start_copy_of_planes(Context& context, const Surface& from, const Surface& to) {
  const std::optional<Surface> tall_from = from.stacked();
  const std::optional<Surface> tall_to = to.stacked();
  if (tall_from && tall_to) return start_copy(context, *tall_from, *tall_to);
  if (from.storage() == Storage::buffer && to.storage() == Storage::buffer &&
      from.buffer().buffer == to.buffer().buffer) {
    // A plane could be overwritten before it is read.
    Store between(&context);
    const Surface copied = between.shape(Storage::buffer, from.size(), from.format());
    start_copy(context, from, copied);
    return start_copy(context, copied, to);
  }
  for (int z = 0; z < from.size().depth; ++z) start_copy(context, from.plane(z), to.plane(z));
}

/// False if neither is a caller's texture that needs shaders.
bool copy_texels(Context& context, const Surface& from, const Surface& to) {
  const auto needs_shader = [&](const Surface& side, bool written) {
    if (side.storage() != Storage::texture || side.texture().foreign == nullptr) return false;
    bind_unchanged(context, *side.texture().foreign);
    return TexelCopier::is_needed(side.texture(), written);
  };
  const bool reads = needs_shader(from, false);
  if (!needs_shader(to, true) && !reads) return false;
  TexelCopier& copier = context.texel_copier();
  if (!copier.reaches(reads ? to : from, reads)) {
    relay(context, context.native_storage(), from, to);
  } else if (reads) {
    copier.read(from.texture(), to);
  } else {
    copier.write(from, to.texture());
  }
  return true;
}

}  // namespace

void start_copy(Context& context, const Surface& from, const Surface& to) {
  if (from.size().depth > 1) return start_copy_of_planes(context, from, to);
  if (copy_texels(context, from, to)) return;
  const Storage source = from.storage();
  const Storage target = to.storage();
  if (source == Storage::texture && target == Storage::texture) {
    if (from.texture().texture == to.texture().texture) return relay(context, Storage::texture, from, to);
    return copy_between_textures(context, from.texture(), to.texture());
  }
  if (source == Storage::texture) {
    return gl_can_address(to) ? pack(context, from.texture(), client_pixels(to))
                              : relay(context, target, from, to);
  }
  if (target == Storage::texture) {
    return gl_can_address(from) ? unpack(context, client_pixels(from), to.texture())
                                : relay(context, source, from, to);
  }
  if (source == Storage::host && target == Storage::host) return cpu::copy(from.host(), to.host());
  if (source == Storage::host) {
    return is_scattered(context, to.buffer(), true) ? relay(context, Storage::buffer, from, to)
                                                    : context.staging().upload(from.host(), to.buffer());
  }
  if (target == Storage::host) {
    return is_scattered(context, from.buffer(), false)
               ? relay(context, Storage::buffer, from, to)
               : context.staging().start_download(from.buffer(), to.host());
  }
  if (from.buffer().buffer == to.buffer().buffer) return relay(context, Storage::buffer, from, to);
  context.copier().copy(from.buffer(), to.buffer());
}

void copy(Context* context, const Surface& from, const Surface& to) {
  if (from.size() != to.size() || from.format().type != to.format().type ||
      from.format().channels != to.format().channels) {
    fail<InvalidArgument>("cannot copy {} of {} to {} of {}", to_string(from.size()),
                          to_string(from.format()), to_string(to.size()), to_string(to.format()));
  }
  if (from.storage() == Storage::host && to.storage() == Storage::host)
    return cpu::copy(from.host(), to.host());
  context->run([&] {
    const Staging::Downloads downloads(context->staging());
    start_copy(*context, from, to);
    if (to.storage() == Storage::host) context->staging().drain();
  });
}

}  // namespace glconv::gl
