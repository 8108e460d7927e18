#include "gl/launch.hpp"

#include <algorithm>
#include <array>

#include "core/numbers.hpp"

namespace glconv::gl {
namespace {

/// The watchdog times each submission, not each command. So this submits what is queued, if `work` more would
/// make it too long.
void make_room_for(const Context& context, double work) {
  // A thread has one current context.
  thread_local double queued = 0;
  if (queued > 0 && queued + work > context.caps().work_per_dispatch) {
    context.api().Flush();
    queued = 0;
  }
  queued += work;
}

/// Leaves any other viewports of the caller's alone.
void set_first_viewport(const GladGLContext& api, Rect rect) {
  if (api.VERSION_4_1 == 0) return api.Viewport(rect.x, rect.y, rect.width, rect.height);
  api.ViewportIndexedf(0, static_cast<float>(rect.x), static_cast<float>(rect.y),
                       static_cast<float>(rect.width), static_cast<float>(rect.height));
}

}  // namespace

Launch::Launch(Context& context, Program& program)
    : context_(context), api_(context.api()), program_(program) {
  program.use();
}

void Launch::image(std::string_view name, int binding, const Surface& surface) {
  constexpr std::string_view suffix = "_shape";
  std::array<char, 64> uniform{};
  const char* end = std::ranges::copy(suffix, std::ranges::copy(name, uniform.data()).out).out;
  const GLint shape = program_.location({uniform.data(), end});
  const Size size = surface.size();
  if (surface.storage() == Storage::buffer) {
    const BufferView& view = surface.buffer();
    storage_buffer(binding, view.buffer);
    api_.Uniform4i(shape, size.width, size.height, static_cast<GLint>(view.pitch),
                   static_cast<GLint>(view.offset));
    return;
  }
  api_.ActiveTexture(GL_TEXTURE0 + binding);
  api_.BindTexture(GL_TEXTURE_2D, surface.texture().texture);
  api_.ActiveTexture(GL_TEXTURE0);
  api_.Uniform4i(shape, size.width, size.height, 0, 0);
  set(name, binding);
}

void Launch::storage_buffer(int binding, GLuint buffer) const {
  api_.BindBufferBase(GL_SHADER_STORAGE_BUFFER, binding, buffer);
}

void Launch::uniform_block(int binding, GLuint buffer) const {
  api_.BindBufferBase(GL_UNIFORM_BUFFER, binding, buffer);
}

void Launch::set(std::string_view uniform, int value) { api_.Uniform1i(program_.location(uniform), value); }

void Launch::set(std::string_view uniform, glm::ivec2 value) {
  api_.Uniform2i(program_.location(uniform), value.x, value.y);
}

void Launch::set(std::string_view uniform, std::span<const double> value, PixelType type) {
  const GLint location = program_.location(uniform);
  if (location < 0) return;
  if (type == PixelType::f64) {
    const std::array setters = {api_.Uniform1dv, api_.Uniform2dv, api_.Uniform3dv, api_.Uniform4dv};
    return setters[value.size() - 1](location, 1, value.data());
  }
  const std::array setters = {api_.Uniform1fv, api_.Uniform2fv, api_.Uniform3fv, api_.Uniform4fv};
  std::array<float, 4> narrow{};
  std::ranges::copy(value, narrow.begin());
  setters[value.size() - 1](location, 1, narrow.data());
}

void Launch::set_array(std::string_view uniform, std::span<const float> values) {
  api_.Uniform1fv(program_.location(uniform), static_cast<GLsizei>(values.size()), values.data());
}

void Launch::in_bands(Size size, Size tile, double work_per_pixel, FunctionRef<void(Rect)> band) const {
  constexpr double most_groups = 65535;
  const double tiles =
      context_.caps().work_per_dispatch / (work_per_pixel * static_cast<double>(tile.area()));
  const double across =
      std::clamp<double>(std::min<double>(tiles, ceil_div(size.width, tile.width)), 1, most_groups);
  const int width = static_cast<int>(across) * tile.width;
  const int height = static_cast<int>(std::clamp(tiles / across, 1.0, most_groups)) * tile.height;
  for (int y = 0; y < size.height; y += height) {
    for (int x = 0; x < size.width; x += width) {
      const Rect rect{x, y, std::min(width, size.width - x), std::min(height, size.height - y)};
      make_room_for(context_, work_per_pixel * static_cast<double>(rect.size().area()));
      band(rect);
    }
  }
}

void Launch::dispatch(Size size, Size tile, double work_per_pixel) {
  in_bands(size, tile, work_per_pixel, [&](Rect band) {
    set("first_pixel", {band.x, band.y});
    api_.DispatchCompute(ceil_div(band.width, tile.width), ceil_div(band.height, tile.height), 1);
  });
  api_.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
}

void Launch::dispatch_indirect(GLuint buffer) {
  api_.MemoryBarrier(GL_COMMAND_BARRIER_BIT);
  api_.BindBuffer(GL_DISPATCH_INDIRECT_BUFFER, buffer);
  set("first_pixel", {0, 0});
  api_.DispatchComputeIndirect(0);
  api_.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
}

void Launch::draw(const TextureView& target, double work_per_pixel) {
  context_.attach(target.texture);
  in_bands(target.size, {16, 16}, work_per_pixel, [&](Rect band) {
    set_first_viewport(api_, {target.x + band.x, target.y + band.y, band.width, band.height});
    api_.DrawArrays(GL_TRIANGLES, 0, 3);
  });
  context_.attach(0);
}

}  // namespace glconv::gl
