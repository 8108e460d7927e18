#include "gl/constants.hpp"

#include <algorithm>

namespace glconv::gl {

Object SpareBuffers::take(std::int64_t bytes) {
  const auto found = std::ranges::find(newest_first_, bytes, &std::pair<std::int64_t, Object>::first);
  if (found == newest_first_.end()) return {};
  Object buffer = std::move(found->second);
  newest_first_.erase(found);
  return buffer;
}

void SpareBuffers::keep(std::int64_t bytes, Object buffer) {
  constexpr int most_buffers = 256;
  constexpr std::int64_t most_bytes = 32 << 20;
  if (bytes > most_bytes) return;
  newest_first_.emplace_front(bytes, std::move(buffer));
  int count = 0;
  std::int64_t total = 0;
  const auto is_excess = [&](const auto& spare) {
    return ++count > most_buffers || (total += spare.first) > most_bytes;
  };
  newest_first_.erase(std::ranges::find_if(newest_first_, is_excess), newest_first_.end());
}

Constants::Constants(Context& context, ImageView values)
    : context_(&context),
      bytes_(static_cast<std::int64_t>(values.row_bytes())),
      buffer_(context.spare_buffers().take(bytes_)) {
  if (name() == 0) {
    buffer_ = make_buffer(context, bytes_, values.data());
    return;
  }
  context.api().BindBuffer(GL_COPY_WRITE_BUFFER, name());
  context.api().BufferSubData(GL_COPY_WRITE_BUFFER, 0, bytes_, values.data());
}

Constants::~Constants() {
  if (name() != 0) context_->clean_up([&] { context_->spare_buffers().keep(bytes_, std::move(buffer_)); });
}

}  // namespace glconv::gl
