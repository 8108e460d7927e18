#include "gl/store.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "core/fail.hpp"
#include "core/numbers.hpp"

namespace glconv::gl {
namespace {

/// Rows start on a cache line and hold whole groups of four pixels, padding included.
std::int64_t pitch_of(Size size, Format format) {
  const auto pixel = static_cast<std::int64_t>(format.pixel_bytes());
  return round_up(pixel * size.width, std::lcm<std::int64_t>(4 * pixel, 128));
}

}  // namespace

TextureFormat texture_format(Format format) {
  // Three channels are held as four, since drivers need not render to three.
  constexpr std::array<std::array<GLenum, 5>, 6> internal_and_type = {{
      {GL_R8, GL_RG8, GL_RGBA8, GL_RGBA8, GL_UNSIGNED_BYTE},
      {GL_R16, GL_RG16, GL_RGBA16, GL_RGBA16, GL_UNSIGNED_SHORT},
      {GL_R16I, GL_RG16I, GL_RGBA16I, GL_RGBA16I, GL_SHORT},
      {GL_R32I, GL_RG32I, GL_RGBA32I, GL_RGBA32I, GL_INT},
      {GL_R16F, GL_RG16F, GL_RGBA16F, GL_RGBA16F, GL_HALF_FLOAT},
      {GL_R32F, GL_RG32F, GL_RGBA32F, GL_RGBA32F, GL_FLOAT},
  }};
  constexpr std::array<GLenum, 4> layouts = {GL_RED, GL_RG, GL_RGB, GL_RGBA};
  constexpr std::array<GLenum, 4> integer_layouts = {GL_RED_INTEGER, GL_RG_INTEGER, GL_RGB_INTEGER,
                                                     GL_RGBA_INTEGER};
  if (format.type == PixelType::f64 || format.channels > 4) {
    fail<Unsupported>("no texture holds {}", to_string(format));
  }
  const auto& row = internal_and_type[static_cast<std::size_t>(format.type)];
  const bool is_signed = format.type == PixelType::i16 || format.type == PixelType::i32;
  return {row[format.channels - 1], (is_signed ? integer_layouts : layouts)[format.channels - 1], row.back()};
}

void check_fits(const Capabilities& caps, Storage storage, Size size, Format format) {
  const DeviceLimits& limits = caps.info.limits;
  if (storage == Storage::texture) texture_format(format);
  if (storage == Storage::texture && size.depth > 1)
    fail<Unsupported>("a volume can lie only on a device with compute shaders");
  if (storage == Storage::texture && std::max(size.width, size.height) > limits.texture_size) {
    fail<Unsupported>("{} is beyond the device's textures, which end at {}", to_string(size),
                      limits.texture_size);
  }
  if (storage == Storage::buffer && pitch_of(size, format) * size.height * size.depth > limits.buffer_bytes) {
    fail<Unsupported>("{} of {} is beyond the device's buffers, which end at {} bytes", to_string(size),
                      to_string(format), limits.buffer_bytes);
  }
}

Store Store::for_solver(Context& context) {
  Store store(&context);
  store.uses_spares_ = true;
  return store;
}

Store::~Store() {
  if (!uses_spares_ || on_device_.empty()) return;
  context_->clean_up([&] {
    for (auto& [internal, memory] : on_device_) context_->spares().keep(std::move(memory));
  });
}

bool Store::replace_by_spare(Memory& held, Memory wanted) {
  if (!uses_spares_) return false;
  Memory spare = context_->spares().take(std::move(wanted));
  if (spare.object.name() == 0) return false;
  context_->spares().keep(std::exchange(held, std::move(spare)));
  return true;
}

GLuint Store::buffer_of(std::int64_t bytes) {
  if (uses_spares_) bytes = roomy(bytes);
  Memory& held = on_device_[0];
  if (bytes > held.bytes && !replace_by_spare(held, {.width = bytes}))
    held = {.width = bytes, .object = make_buffer(*context_, bytes, nullptr)};
  return held.object.name();
}

GLuint Store::hold(ImageView values) {
  const auto bytes = static_cast<std::int64_t>(values.row_bytes());
  const GLuint buffer = buffer_of(bytes);
  context_->api().BindBuffer(GL_COPY_WRITE_BUFFER, buffer);
  context_->api().BufferSubData(GL_COPY_WRITE_BUFFER, 0, bytes, values.data());
  return buffer;
}

Surface Store::shape(Storage storage, Size size, Format format) {
  if (storage == Storage::host) return shape_host(size, format);
  check_fits(context_->caps(), storage, size, format);
  Surface surface;
  context_->run([&] {
    surface = storage == Storage::buffer ? Surface(shape_buffer(size, format)) : shape_texture(size, format);
  });
  return surface;
}

MutableView Store::shape_host(Size size, Format format) {
  if (format.pixel_bytes() * size.volume() > host_.format().pixel_bytes() * host_.size().volume()) {
    host_ = {};
    host_ = Image::uninitialized(size, format);
  }
  return {host_.view().data(), size, format};
}

BufferView Store::shape_buffer(Size size, Format format) {
  const std::int64_t pitch = pitch_of(size, format);
  return {
      .buffer = buffer_of(pitch * size.height * size.depth), .pitch = pitch, .size = size, .format = format};
}

TextureView Store::shape_texture(Size size, Format format) {
  const TextureFormat spelling = texture_format(format);
  Memory& held = on_device_[spelling.internal];
  const Size held_size{static_cast<int>(held.width), static_cast<int>(held.height)};
  Size room{std::max(size.width, held_size.width), std::max(size.height, held_size.height)};
  if (room.area() > 2 * std::max(size.area(), held_size.area())) room = size;
  const std::int64_t bytes = room.area() * static_cast<std::int64_t>(format.pixel_bytes());
  if (room != held_size && !replace_by_spare(held, {spelling.internal, room.width, room.height, bytes})) {
    const GladGLContext& api = context_->api();
    context_->check_allocation(bytes);
    Object texture(*context_, ObjectKind::texture);
    api.BindTexture(GL_TEXTURE_2D, texture.name());
    api.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    api.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    api.TexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(spelling.internal), room.width, room.height, 0,
                   spelling.layout, spelling.type, nullptr);
    context_->check("allocating a texture");
    held = {spelling.internal, room.width, room.height, bytes, std::move(texture)};
  }
  return {held.object.name(), size, format};
}

}  // namespace glconv::gl
