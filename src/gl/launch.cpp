#include "gl/launch.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include "core/interruption.hpp"
#include "core/numbers.hpp"
#include "gl/foreign_texture.hpp"

namespace glconv::gl {
namespace {

constexpr double most_groups = 65535;

/// The watchdog times each submission, not each command. So this submits what is queued, if `work` more would
/// make it too long.
void make_room_for(const Context& context, double work) {
  // A thread has one current context.
  thread_local double queued = 0;
  if (queued > 0 && queued + work > context.caps().work_per_dispatch) {
    // What has been queued cannot be stopped.
    Watch::current() != nullptr ? context.api().Finish() : context.api().Flush();
    queued = 0;
  }
  queued += work;
}

/// At most so many tiles, and at least one: whole rows of them where they fit, or else part of a row.
Rect band_from(glm::ivec2 at, Size size, Size tile, double tiles) {
  const int left = ceil_div(size.width - at.x, tile.width);
  const int across = static_cast<int>(std::clamp(std::min<double>(tiles, left), 1.0, most_groups));
  const int down =
      at.x == 0 && across == left ? static_cast<int>(std::clamp(tiles / across, 1.0, most_groups)) : 1;
  return {at.x, at.y, std::min(across * tile.width, size.width - at.x),
          std::min(down * tile.height, size.height - at.y)};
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

void Launch::in_bands(Size size, Size tile, double work_per_pixel, FunctionRef<void(Rect)> band) {
  // About as many invocations as the smallest GPUs run at once.
  constexpr double first_timed_tiles = 16;
  constexpr double fastest_growth = 8;
  const auto tiles_for = [&](double work) {
    return context_.caps().work_per_dispatch / (work * static_cast<double>(tile.area()));
  };
  double tiles = timed_work_per_pixel_ ? first_timed_tiles : tiles_for(work_per_pixel);
  for (glm::ivec2 at(0); at.y < size.height && !size.empty();) {
    stop_if_interrupted();
    const Rect rect = band_from(at, size, tile, tiles);
    const auto pixels = static_cast<double>(rect.size().area());
    if (timed_work_per_pixel_) {
      const double work = timed_work(rect, band);
      tiles = std::min(tiles_for(work / pixels), fastest_growth * tiles);
      *timed_work_per_pixel_ += work / static_cast<double>(size.area());
    } else {
      make_room_for(context_, work_per_pixel * pixels);
      if (context_.admits_launch()) band(rect);
    }
    at = rect.x + rect.width < size.width ? glm::ivec2(rect.x + rect.width, rect.y)
                                          : glm::ivec2(0, rect.y + rect.height);
  }
}

/// As many multiply-adds as the device does in the time that the band takes.
double Launch::timed_work(Rect rect, FunctionRef<void(Rect)> band) {
  context_.finish();
  const auto start = std::chrono::steady_clock::now();
  if (context_.admits_launch()) band(rect);
  context_.finish();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() *
         context_.caps().speed.multiply_adds;
}

void Launch::dispatch(Size size, Size tile, double work_per_pixel) {
  const double work_per_layer = work_per_pixel * tile.depth;
  const double fitting =
      context_.caps().work_per_dispatch / (work_per_layer * static_cast<double>(size.area()));
  const int most_layers = fitting > 1 ? static_cast<int>(std::min(fitting, most_groups)) : 1;
  for (int z = 0; z < size.depth; z += most_layers * tile.depth) {
    const int layers = std::min(most_layers, ceil_div(size.depth - z, tile.depth));
    if (size.depth > 1) set("first_plane", z);
    in_bands(size.plane(), tile.plane(), work_per_layer * layers, [&](Rect band) {
      set("first_pixel", {band.x, band.y});
      api_.DispatchCompute(ceil_div(band.width, tile.width), ceil_div(band.height, tile.height), layers);
    });
  }
  api_.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
}

void Launch::dispatch_indirect(GLuint buffer) {
  api_.MemoryBarrier(GL_COMMAND_BARRIER_BIT);
  api_.BindBuffer(GL_DISPATCH_INDIRECT_BUFFER, buffer);
  set("first_pixel", {0, 0});
  if (context_.admits_launch()) api_.DispatchComputeIndirect(0);
  api_.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
}

void Launch::draw(const TextureView& target, double work_per_pixel) {
  context_.attach(target.texture, target_of(target));
  in_bands(target.size, {16, 16}, work_per_pixel, [&](Rect band) {
    set_first_viewport(api_, {target.x + band.x, target.y + band.y, band.width, band.height});
    api_.DrawArrays(GL_TRIANGLES, 0, 3);
  });
  context_.attach(0);
}

}  // namespace glconv::gl
