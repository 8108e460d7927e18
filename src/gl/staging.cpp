#include "gl/staging.hpp"

#include <algorithm>

#include "gl/buffer_copy.hpp"

namespace glconv::gl {
namespace {

constexpr std::int64_t slot_bytes = 4 << 20;

/// Calls piece(rows) for bands that each fit a slot.
void in_pieces(const BufferView& view, FunctionRef<void(Rect)> piece) {
  const int rows = static_cast<int>(std::max<std::int64_t>(slot_bytes / view.pitch, 1));
  for (int y = 0; y < view.size.height; y += rows) {
    piece({0, y, view.size.width, std::min(rows, view.size.height - y)});
  }
}

BufferView laid_out_like(const BufferView& view, const Object& buffer) {
  return {.buffer = buffer.name(), .pitch = view.pitch, .size = view.size, .format = view.format};
}

}  // namespace

Staging::Staging(Context& context) : context_(context) {
  constexpr int slots = 6;
  for (int i = 0; i < slots; ++i) slots_.emplace_back(context);
}

void Staging::upload(ImageView from, const BufferView& to) {
  in_pieces(to, [&](Rect rows) {
    const BufferView piece = to.region(rows);
    Slot& slot = next_slot(piece.pitch * rows.height);
    copy_pixels(from.region(rows), piece.laid_out_in(slot.mapping));
    context_.copier().copy(laid_out_like(piece, slot.buffer), piece);
    slot.fence.set();
  });
}

void Staging::start_download(const BufferView& from, MutableView to) {
  in_pieces(from, [&](Rect rows) {
    const BufferView piece = from.region(rows);
    Slot& slot = next_slot(piece.pitch * rows.height);
    context_.copier().copy(piece, laid_out_like(piece, slot.buffer));
    slot.staged = piece.laid_out_in(slot.mapping);
    slot.destination = to.region(rows);
    slot.fence.set();
  });
}

void Staging::drain() {
  for (std::size_t age = 0; age < slots_.size(); ++age) retire(slots_[(next_ + age) % slots_.size()]);
  // Starting over keeps a run of small transfers in the same few slots.
  next_ = 0;
  context_.check("reading results back");
}

Staging::Slot& Staging::next_slot(std::int64_t bytes) {
  Slot& slot = slots_[next_];
  next_ = (next_ + 1) % slots_.size();
  retire(slot);
  if (bytes <= slot.bytes) return slot;

  const GladGLContext& api = context_.api();
  constexpr GLbitfield access =
      GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
  bytes = std::max(bytes, slot_bytes);
  Object buffer(context_, ObjectKind::buffer);
  api.BindBuffer(GL_COPY_WRITE_BUFFER, buffer.name());
  api.BufferStorage(GL_COPY_WRITE_BUFFER, bytes, nullptr, access | GL_CLIENT_STORAGE_BIT);
  void* mapping = api.MapBufferRange(GL_COPY_WRITE_BUFFER, 0, bytes, access);
  context_.check("mapping a staging buffer");
  slot.buffer = std::move(buffer);
  slot.mapping = static_cast<std::byte*>(mapping);
  slot.bytes = bytes;
  return slot;
}

void Staging::retire(Slot& slot) {
  slot.fence.wait();
  const MutableView destination = std::exchange(slot.destination, {});
  if (!destination.size().empty()) copy_pixels(slot.staged, destination);
}

}  // namespace glconv::gl
