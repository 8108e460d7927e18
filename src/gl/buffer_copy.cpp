#include "gl/buffer_copy.hpp"

#include "core/numbers.hpp"
#include "gl/cost.hpp"
#include "gl/launch.hpp"

namespace glconv::gl {
namespace {

constexpr Size workgroup{64, 4};
constexpr int words_each = 4;

std::int64_t row_bytes_of(const BufferView& view) {
  return static_cast<std::int64_t>(view.format.pixel_bytes()) * view.size.width;
}

}  // namespace

// A software renderer copies a row with memcpy, which its shaders cannot match.
bool BufferCopier::uses_shader_for(int rows) const {
  constexpr int most_single_rows = 8;
  return rows > most_single_rows && !context_.caps().software();
}

void BufferCopier::copy(const BufferView& from, const BufferView& to) {
  const int rows_at_once = from.pitch == to.pitch && to.owns_padding ? to.size.height : 1;
  if (rows_at_once == 1 && uses_shader_for(to.size.height)) return copy_in_shader(from, to);
  const GladGLContext& api = context_.api();
  api.MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
  api.BindBuffer(GL_COPY_READ_BUFFER, from.buffer);
  api.BindBuffer(GL_COPY_WRITE_BUFFER, to.buffer);
  for (int y = 0; y < to.size.height; y += rows_at_once) {
    api.CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, from.offset + y * from.pitch,
                          to.offset + y * to.pitch, (rows_at_once - 1) * to.pitch + row_bytes_of(to));
  }
}

void BufferCopier::copy_in_shader(const BufferView& from, const BufferView& to) {
  if (!program_) {
    shader::Code code = shader::preamble(shader::Stage::compute, PixelType::f32);
    code.define("LANES", workgroup.width);
    code.define("ROWS", workgroup.height);
    code.define("WORDS", words_each);
    code.append(shader::embedded("copy_rows.comp"));
    program_ = context_.programs().get({shader::Stage::compute, code.text()});
  }
  Launch launch(context_, *program_);
  launch.image("source", 0, from);
  launch.image("target", 1, to);
  launch.set("row_bytes", static_cast<int>(row_bytes_of(to)));
  const auto words = static_cast<int>(ceil_div(to.offset % 4 + row_bytes_of(to), std::int64_t{4}));
  launch.dispatch({words, to.size.height}, {workgroup.width * words_each, workgroup.height},
                  watchdog_load({.loads = 2}, PixelType::f32));
}

}  // namespace glconv::gl
