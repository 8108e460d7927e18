#include "core/interruption.hpp"

#include <doctest/doctest.h>

#include "gl/object.hpp"
#include "support/devices.hpp"
#include "tune/device_state.hpp"

namespace glconv::test {

TEST_CASE("an interrupted call frees its GL objects, even if it must wait for the context") {
  const Device device = capped_gl_device("speed=1");
  gl::Context& context = *device.state().context();
  const std::int64_t objects_before = context.counters().live_objects;
  gl::Object texture;
  context.run([&] { texture = gl::Object(context, gl::ObjectKind::texture); });

  const auto occupy_context = [&] { context.post([] { std::this_thread::sleep_for(Watch::interval / 4); }); };
  Watch watch([] { return true; });
  const Watched watched(&watch);
  while (!watch.says_stop()) std::this_thread::sleep_for(Watch::interval);
  occupy_context();
  CHECK_THROWS_AS(context.run([] {}), Interrupted);
  occupy_context();
  texture = {};
  CHECK(context.counters().live_objects == objects_before);
}

}  // namespace glconv::test
