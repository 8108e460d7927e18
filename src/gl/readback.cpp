#include "gl/readback.hpp"

#include "core/numbers.hpp"
#include "core/tiling.hpp"
#include "gl/buffer_copy.hpp"
#include "gl/transfer.hpp"

namespace glconv::gl {
namespace {

constexpr std::int64_t part_alignment = 16;

/// Whole pixels for a texture's sake, and whole words for a shader's.
std::int64_t pitch_of(Size size, Format format) {
  return static_cast<std::int64_t>(format.pixel_bytes()) * round_up(size.width, 4);
}

}  // namespace

std::int64_t Readback::bytes_for(Size size, Format format) {
  return round_up(pitch_of(size, format) * size.height * size.depth, part_alignment);
}

void Readback::reserve(std::int64_t bytes, Storage storage) {
  if (bytes <= room_) return;
  room_ = 0;
  bytes = roomy(bytes);
  if (storage == Storage::buffer) gathered_ = make_buffer(context_, bytes, nullptr);
  readable_ = Object(context_, ObjectKind::buffer);
  context_.api().BindBuffer(GL_COPY_WRITE_BUFFER, readable_.name());
  context_.api().BufferData(GL_COPY_WRITE_BUFFER, bytes, nullptr, GL_STREAM_READ);
  context_.check("allocating a buffer");
  room_ = bytes;
}

void Readback::start(std::span<const Part> parts) {
  const bool gathers = gathered_.name() != 0;
  std::int64_t used = 0;
  places_.clear();
  for (const Part& part : parts) {
    const Size size = part.rect.size();
    const Format format = part.image.format();
    const BufferView place{(gathers ? gathered_ : readable_).name(), used, pitch_of(size, format), size,
                           format};
    for_wrapped_pieces(part.image.size(), part.rect, [&](Rect from, Rect to) {
      start_copy(context_, part.image.region(from), place.region(to));
    });
    places_.push_back(place);
    used += bytes_for(size, format);
  }
  if (gathers) {
    const auto all_of = [&](const Object& buffer) {
      return BufferView{buffer.name(), 0, used, {static_cast<int>(used), 1}, {PixelType::u8}};
    };
    context_.copier().copy(all_of(gathered_), all_of(readable_));
  }
  fence_.set();
}

std::vector<Image> Readback::finish() {
  fence_.wait();
  const BufferView& last = places_.back();
  std::vector<std::byte> bytes(last.offset + bytes_for(last.size, last.format));
  context_.api().BindBuffer(GL_COPY_READ_BUFFER, readable_.name());
  context_.api().GetBufferSubData(GL_COPY_READ_BUFFER, 0, std::ssize(bytes), bytes.data());
  context_.check("reading results back");
  std::vector<Image> images;
  images.reserve(places_.size());
  for (const BufferView& place : places_) images.emplace_back(place.laid_out_in(bytes.data() + place.offset));
  return images;
}

}  // namespace glconv::gl
