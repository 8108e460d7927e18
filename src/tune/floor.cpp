#include "tune/floor.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "cpu/spin.hpp"
#include "gl/launch.hpp"
#include "gl/store.hpp"
#include "gl/transfer.hpp"
#include "tune/stopwatch.hpp"

namespace glconv::tuner {
namespace {

constexpr Format texel{PixelType::f32, 4};
constexpr int row_texels = 1024;

double best_seconds(gl::Context* context, FunctionRef<void()> job) {
  const auto batch = [&](int times) {
    const auto repeat = [&] {
      for (int i = 0; i < times; ++i) job();
      if (context != nullptr) context->finish();
    };
    context != nullptr ? context->run(repeat) : repeat();
  };
  batch(1);
  Stopwatch stopwatch;
  for (int lap = 0; lap < 5; ++lap) stopwatch.lap(wall_clock, batch);
  return stopwatch.seconds();
}

/// Times shaders/floor.glsl, which copies after this many turns of 256 multiply-adds.
double shader_seconds(gl::Context& context, const Surface& from, const Surface& to, int turns) {
  const bool compute = from.storage() == Storage::buffer;
  const shader::Stage stage = compute ? shader::Stage::compute : shader::Stage::fragment;
  shader::Code code = shader::preamble(stage, PixelType::f32);
  code.define("TURNS", turns);
  code.define_flag("COMPUTE", compute);
  code.append(shader::embedded("floor.glsl"));
  std::shared_ptr<gl::Program> program;
  context.run([&] { program = context.programs().get({stage, code.text()}); });
  return best_seconds(&context, [&] {
    gl::Launch launch(context, *program);
    launch.image("source", 0, from);
    if (!compute) return launch.draw(to.texture(), 1);
    launch.image("target", 1, to);
    launch.dispatch(to.size(), {256, 1}, 1);
  });
}

double copy_seconds(gl::Context* context, int rows, int turns) {
  const Size size{row_texels, rows};
  const Storage storage = context != nullptr ? context->native_storage() : Storage::host;
  gl::Store from_store(context);
  gl::Store to_store(context);
  const Surface from = from_store.shape(storage, size, texel);
  const Surface to = to_store.shape(storage, size, texel);
  gl::copy(context, noise_image(size, texel).view(), from);
  if (context != nullptr) return shader_seconds(*context, from, to, turns);
  return best_seconds(nullptr, [&] { copy_pixels(from.host(), to.host()); });
}

double multiply_adds_per_second(gl::Context& context, int rows) {
  constexpr int turns = 40;
  return 256.0 * turns * row_texels * rows / copy_seconds(&context, rows, turns);
}

}  // namespace

DeviceFloor measure_floor(gl::Context* context, std::int64_t copy_bytes) {
  const auto row_bytes = static_cast<std::int64_t>(row_texels * texel.pixel_bytes());
  std::int64_t rows = std::max<std::int64_t>(ceil_div(copy_bytes, row_bytes), 1);
  const Storage storage = context != nullptr ? context->native_storage() : Storage::host;
  if (storage == Storage::buffer) rows = std::min(rows, context->caps().info.limits.buffer_bytes / row_bytes);
  if (storage == Storage::texture)
    rows = std::min<std::int64_t>(rows, context->caps().info.limits.texture_size);

  DeviceFloor floor;
  floor.bytes_per_second =
      2.0 * static_cast<double>(rows * row_bytes) / copy_seconds(context, static_cast<int>(rows), 0);

  if (context == nullptr) {
    double done = 0;
    const double seconds = best_seconds(nullptr, [&] { done = cpu::spin_multiply_adds(); });
    floor.multiply_adds_per_second = done / seconds;
  } else {
    floor.multiply_adds_per_second =
        multiply_adds_per_second(*context, context->caps().software() ? 8 : 1024);
  }
  return floor;
}

bool fits_one_dispatch(gl::Context& context, double work) {
  constexpr double safe_seconds = 0.5;
  // Enough to fill a large GPU, and quick on a small one.
  constexpr int rows = 256;
  const gl::Capabilities& caps = context.caps();
  if (work <= caps.work_per_dispatch) return true;
  if (!caps.longest_dispatch)
    context.set_longest_dispatch(caps.software() ? INFINITY
                                                 : safe_seconds * multiply_adds_per_second(context, rows));
  return work <= caps.longest_dispatch;
}

}  // namespace glconv::tuner
