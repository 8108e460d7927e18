#include "tune/floor.hpp"

#include <algorithm>
#include <cstring>

#include "core/numbers.hpp"
#include "cpu/spin.hpp"
#include "gl/launch.hpp"
#include "gl/store.hpp"
#include "gl/transfer.hpp"
#include "tune/memory.hpp"
#include "tune/stopwatch.hpp"

namespace glconv::tuner {
namespace {

constexpr Format texel{PixelType::f32, 4};
constexpr int row_texels = 1024;
constexpr std::int64_t row_bytes = std::int64_t{16} * row_texels;
constexpr const char* plain_copy = "a plain copy";

/// Two images on a device, and the plainest things that can be timed on them.
class Meter {
 public:
  /// Each image has this many bytes, or as many as the device holds.
  Meter(gl::Context* context, std::int64_t bytes, int laps)
      : context_(context), laps_(laps), stores_{gl::Store(context), gl::Store(context)} {
    const Storage storage = context != nullptr ? context->native_storage() : Storage::host;
    std::int64_t most = bytes + row_bytes;
    if (context != nullptr) {
      const DeviceLimits& limits = context->caps().info.limits;
      most = std::min(context->caps().largest_allocation,
                      storage == Storage::buffer ? limits.buffer_bytes : limits.texture_size * row_bytes);
    }
    rows_ =
        static_cast<int>(std::max<std::int64_t>(std::min(ceil_div(bytes, row_bytes), most / row_bytes), 1));
    from_ = stores_[0].shape(storage, {row_texels, rows_}, texel);
    to_ = stores_[1].shape(storage, {row_texels, rows_}, texel);
    // Some devices compress flat images, and memory that was never written may not even be mapped.
    noise_ = noise_image({row_texels, std::min(rows_, 256)}, texel);
    for (int y = 0; y < rows_; y += noise_.height()) {
      const int rows = std::min(noise_.height(), rows_ - y);
      gl::copy(context, noise_.view().region(top(rows)), from_.region({0, y, row_texels, rows}));
    }
  }

  bool copies_right() {
    Image copy(noise_.size(), texel);
    // New memory may still hold an earlier, right copy.
    gl::copy(context_, copy.view(), to_.region(top(copy.height())));
    context_->run([&] { launch(*program(0, PixelType::f32), noise_.height()); });
    gl::copy(context_, to_.region(top(copy.height())), copy.view());
    return std::memcmp(copy.view().data(), noise_.view().data(), copy.height() * row_bytes) == 0;
  }

  double bytes_per_second() {
    const double seconds = context_ != nullptr ? shader_seconds(rows_, 0, PixelType::f32)
                                               : best_seconds([&] { copy_pixels(from_.host(), to_.host()); });
    return 2.0 * static_cast<double>(rows_ * row_bytes) / seconds;
  }

  /// On as many rows as keep the device busy for a moment, so that neither a large nor a small one misleads.
  double multiply_adds_per_second(PixelType arithmetic) {
    constexpr int turns = 40;
    constexpr double busy_seconds = 3e-3;
    double done = 0;
    if (context_ == nullptr) {
      const double seconds = best_seconds([&] { done = cpu::spin_multiply_adds(); });
      return done / seconds;
    }
    for (int rows = std::min(rows_, 4);; rows = std::min(8 * rows, rows_)) {
      const double seconds = shader_seconds(rows, turns, arithmetic);
      if (seconds > busy_seconds || rows == rows_) return 256.0 * turns * row_texels * rows / seconds;
    }
  }

  double dispatches_per_second() { return 1 / shader_seconds(1, 0, PixelType::f32); }

  double transferred_bytes_per_second() {
    return 2.0 * static_cast<double>(noise_.height() * row_bytes) / round_trip_seconds(top(noise_.height()));
  }
  double round_trips_per_second() { return 1 / round_trip_seconds({0, 0, 1, 1}); }

 private:
  static Rect top(int rows) { return {0, 0, row_texels, rows}; }

  double best_seconds(FunctionRef<void()> job) const {
    const auto batch = [&](int times) {
      const auto repeat = [&] {
        for (int i = 0; i < times; ++i) job();
        if (context_ != nullptr) context_->finish();
      };
      context_ != nullptr ? context_->run(repeat) : repeat();
    };
    batch(1);
    Stopwatch stopwatch;
    for (int lap = 0; lap < laps_; ++lap) stopwatch.lap(wall_clock, batch);
    return stopwatch.seconds();
  }

  /// shaders/floor.glsl, which copies after this many turns of 256 multiply-adds.
  std::shared_ptr<gl::Program> program(int turns, PixelType arithmetic) const {
    const bool compute = from_.storage() == Storage::buffer;
    const shader::Stage stage = compute ? shader::Stage::compute : shader::Stage::fragment;
    shader::Code code = shader::preamble(stage, arithmetic);
    code.define("TURNS", turns);
    code.define_flag("COMPUTE", compute);
    code.append(shader::embedded("floor.glsl"));
    return context_->programs().get({stage, code.text()});
  }

  void launch(gl::Program& program, int rows) const {
    gl::Launch launch(*context_, program);
    launch.image("source", 0, from_);
    if (from_.storage() == Storage::texture) return launch.draw(to_.texture().region(top(rows)), 1);
    launch.image("target", 1, to_);
    launch.dispatch({row_texels, rows}, {256, 1}, 1);
  }

  double shader_seconds(int rows, int turns, PixelType arithmetic) const {
    std::shared_ptr<gl::Program> churn;
    context_->run([&] { churn = program(turns, arithmetic); });
    return best_seconds([&] { launch(*churn, rows); });
  }

  double round_trip_seconds(Rect part) {
    return best_seconds([&] {
      gl::copy(context_, noise_.view().region(part), to_.region(part));
      gl::copy(context_, to_.region(part), noise_.view().region(part));
    });
  }

  gl::Context* context_;
  int laps_;
  std::array<gl::Store, 2> stores_;
  int rows_ = 1;
  Surface from_;
  Surface to_;
  Image noise_;
};

gl::Speed measure_speed(gl::Context& context) {
  // More than the caches of most GPUs hold.
  Meter meter(&context, 64 << 20, 3);
  gl::Speed speed;
  // The first round only raises the clocks.
  meter.multiply_adds_per_second(PixelType::f32);
  speed.transferred_bytes = meter.transferred_bytes_per_second();
  speed.round_trips = meter.round_trips_per_second();
  speed.dispatches = meter.dispatches_per_second();
  speed.bytes = meter.bytes_per_second();
  speed.multiply_adds = meter.multiply_adds_per_second(PixelType::f32);
  speed.float64_multiply_adds = context.caps().info.limits.float64
                                    ? meter.multiply_adds_per_second(PixelType::f64)
                                    : speed.multiply_adds / 64;
  return speed;
}

}  // namespace

DeviceFloor measure_floor(gl::Context* context, std::int64_t copy_bytes) {
  constexpr int laps = 5;
  constexpr std::int64_t bytes_to_fill_a_gpu = 16 << 20;
  return {Meter(context, copy_bytes, laps).bytes_per_second(),
          Meter(context, context != nullptr ? bytes_to_fill_a_gpu : 1, laps)
              .multiply_adds_per_second(PixelType::f32)};
}

bool passes_plain_copy(gl::Context& context) {
  const bool passed = Meter(&context, 4 * row_bytes, 0).copies_right();
  Memory(context.caps().info).remember_record(plain_copy, passed ? Record::passed : Record::failed);
  return passed;
}

bool is_in_working_order(gl::Context& context) {
  const Record record = Memory(context.caps().info).record(plain_copy);
  return record == Record::unproven ? passes_plain_copy(context) : record == Record::passed;
}

void learn_speed(gl::Context& context) {
  if (context.caps().software()) return;
  context.learn_speed([&] {
    const Memory memory(context.caps().info);
    if (const std::optional<gl::Speed> known = memory.speed()) return *known;
    try {
      const gl::Speed speed = measure_speed(context);
      memory.remember_speed(speed);
      return speed;
    } catch (const gl::OutOfMemory&) {
      // A small GPU's, which errs towards the CPU and towards short dispatches.
      return gl::Speed{
          .bytes = 3e10, .multiply_adds = 1.6e11, .float64_multiply_adds = 5e9, .transferred_bytes = 5e9};
    }
  });
}

}  // namespace glconv::tuner
