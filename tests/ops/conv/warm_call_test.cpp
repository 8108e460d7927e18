#include <doctest/doctest.h>

#include <fmt/core.h>

#include "gl/store.hpp"
#include "ops/probe_images.hpp"
#include "ops/problems.hpp"
#include "support/devices.hpp"

namespace glconv::test {
namespace {

constexpr Format grey{PixelType::f32};

struct Calls {
  /// Only a repair is dispatched indirectly, and on a clean image it is idle.
  int repairs = 0;
  int waits = 0;
  bool operator==(const Calls&) const = default;
};

/// GL's entry points carry no pointer of ours.
Calls counted;
GladGLContext real;

enum class Shaders : std::uint8_t { run, are_skipped };

Calls calls_of(gl::Context& context, Shaders shaders, FunctionRef<void()> call) {
  auto& api = const_cast<GladGLContext&>(context.api());
  context.run([&] {
    counted = {};
    real = api;
    if (shaders == Shaders::are_skipped) api.DispatchCompute = [](GLuint, GLuint, GLuint) {};
    api.DispatchComputeIndirect = [](GLintptr) { ++counted.repairs; };
    api.GetBufferSubData = [](GLenum target, GLintptr offset, GLsizeiptr bytes, void* data) {
      ++counted.waits;
      real.GetBufferSubData(target, offset, bytes, data);
    };
    api.Finish = [] {
      ++counted.waits;
      real.Finish();
    };
    api.ClientWaitSync = [](GLsync sync, GLbitfield flags, GLuint64 nanoseconds) {
      counted.waits += nanoseconds > 0 ? 1 : 0;
      return real.ClientWaitSync(sync, flags, nanoseconds);
    };
  });
  call();
  // This comes after any call that was posted.
  context.run([&] { api = real; });
  return counted;
}

Calls warm_calls(const Device& device, const char* variant, int radius) {
  const DeviceImage input = device.upload(noise_image({700, 600}, grey));
  const DeviceImage output = device.create(input.size(), grey);
  Pipeline pipeline(device, {.variants = variant});
  pipeline.convolve(parse_kernel(fmt::format("disk:radius={}", radius)));
  // The first two calls at a size are spot-checked.
  for (int call = 0; call < 2; ++call) {
    pipeline(input, output);
    device.finish();
  }
  return calls_of(context_of(device), Shaders::run, [&] { pipeline(input, output); });
}

}  // namespace

TEST_CASE("a clean image costs one idle dispatch and no wait, unless a repair could be too long") {
  constexpr auto passes = "compute/fft-passes:128x128";
  CHECK(warm_calls(gl_device(), "compute/fft-tile:32x32", 6) == Calls{.repairs = 1});
  CHECK(warm_calls(simulated_gpu(1), passes, 35) == Calls{.repairs = 1});
  CHECK(warm_calls(capped_gl_device("work=2e7"), passes, 6) == Calls{.waits = 1});
}

TEST_CASE("no first choice for a large image waits, from a laptop's GPU to an H100") {
  constexpr Size size{4096, 4096};
  for (const double speed : {0.01, 1.0}) {
    const Device device = simulated_gpu(speed);
    gl::Context& context = context_of(device);
    gl::Store inputs(&context);
    gl::Store outputs(&context);
    const Surface input = inputs.shape(Storage::buffer, size, grey);
    const Surface output = outputs.shape(Storage::buffer, size, grey);
    for (const int taps : {3, 19, 31, 63}) {
      const tuner::Variant variant =
          first_choice(*grey_convolution(fmt::format("random:size={}", taps), size), context);
      INFO("speed ", speed, ", ", taps, " taps: ", variant.name);
      const auto solver = variant.build();
      solver->prefetch();
      const Calls calls = calls_of(context, Shaders::are_skipped, [&] {
        solver->run({&input, 1}, {&output, 1});
      });
      CHECK(calls.repairs <= 1);
      CHECK(calls.waits == 0);
    }
  }
}

}  // namespace glconv::test
