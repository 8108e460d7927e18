#include "gl/transfer.hpp"

#include <doctest/doctest.h>

#include "api/device_image.hpp"
#include "core/random.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"
#include "support/faulty_driver.hpp"

namespace glconv::test {

TEST_CASE("a GPU moves a region in a few calls, wherever its bytes start, and spares its neighbours") {
  const Device device = capped_gl_device("hardware=1,speed=1");
  FaultyDriver driver(device);
  Random random(1);
  const Size size{1100, 60};
  for (const Format format :
       {Format{PixelType::u8}, {PixelType::u8, 3}, {PixelType::u16}, {PixelType::f32, 3}}) {
    for (const int width : {1, 2, 3, 5, 341, 1023, 1024, 1025}) {
      CAPTURE(width);
      const Size part{width, random.integer(9, 50)};
      const auto anywhere = [&] {
        return Rect{random.integer(0, 7), random.integer(0, 9), part.width, part.height};
      };
      const Image source = noise_image(size, format, 1);
      Image expected = noise_image(size, format, 2);
      const DeviceImage from = device.upload(source);
      const DeviceImage to = device.upload(expected);
      const std::array rects = {anywhere(), anywhere(), anywhere()};

      driver.calls();
      gl::copy(device.state().context(), from.region(rects[0]).state().surface(),
               to.region(rects[1]).state().surface());
      copy_pixels(source.view().region(rects[0]), expected.view().region(rects[1]));
      CHECK(same_bytes(to.region(rects[2]).download(), Image(expected.view().region(rects[2]))));
      to.region(rects[2]).upload(source.view().region(rects[1]));
      copy_pixels(source.view().region(rects[1]), expected.view().region(rects[2]));
      const FaultyDriver::Calls calls = driver.calls();
      CHECK(calls.launches + calls.buffer_copies <= 5);
      CHECK(same_bytes(to.download(), expected));
    }
  }
}

}  // namespace glconv::test
