#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ops/probe_images.hpp"
#include "support/devices.hpp"
#include "tune/device_list.hpp"

namespace glconv::test {

TEST_CASE("devices are selected by kind, index, platform and name") {
  const std::vector<DeviceInfo> devices = list_devices();
  REQUIRE(devices.size() >= 2);
  const DeviceInfo& first = devices.front();
  for (const std::string& selector :
       {std::string("0"), "platform:" + first.platform, first.renderer.substr(1, 6)}) {
    CHECK(Device(selector).info().renderer == first.renderer);
  }
  CHECK(Device(std::to_string(devices.back().index)).info().kind == DeviceKind::cpu);
  CHECK(Device().info().kind != DeviceKind::software);
  CHECK_THROWS_AS(Device("99"), Unsupported);
}

TEST_CASE("a card of its own is told from a GPU in the processor") {
  for (const char* name : {"NVIDIA H100 80GB HBM3/PCIe/SSE2", "D3D12 (NVIDIA GeForce RTX 3060 Laptop GPU)",
                           "AMD Radeon RX 6800 (radeonsi, navi21, LLVM 15.0.6, DRM 3.49)",
                           "Mesa Intel(R) Arc(tm) A770 Graphics (DG2)"})
    CHECK_MESSAGE(tuner::is_discrete(name), name);
  for (const char* name :
       {"Mesa Intel(R) Xe Graphics (TGL GT2)", "Mesa Intel(R) Arc(tm) Graphics (MTL)",
        "AMD Radeon Graphics (radeonsi, renoir, LLVM 15.0.6, DRM 3.49)",
        "AMD Radeon RX Vega 11 Graphics (radeonsi, raven)", "D3D12 (Intel(R) UHD Graphics)"})
    CHECK_MESSAGE(!tuner::is_discrete(name), name);
}

TEST_CASE("a device that runs out of memory gets smaller tiles, or says so" * doctest::test_suite("core")) {
  const Device device = capped_gl_device("memory=1200000");
  const Image original = full_range_noise({900, 700}, {PixelType::f32}, 1);
  Image image = original;
  Pipeline pipeline = Pipeline(device).convolve(kernels::random({3, 3}, 1));
  pipeline(image, image);
  CHECK(pipeline.last_run().steps[0].device.kind != DeviceKind::cpu);
  check_against_reference(image, original, kernels::random({3, 3}, 1), {});
  CHECK_THROWS_WITH(device.upload(original), doctest::Contains("no room"));
}

TEST_CASE("after a fork the CPU works, and GL refuses") {
  const Image image = noise_image({600, 600}, {PixelType::f32});
  const Image before = convolve(image, kernels::gaussian(1));
  std::optional<Pipeline> on_gl = Pipeline(Device("gl")).convolve({{2}});
  (*on_gl)(image);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    bool refused = false;
    try {
      (*on_gl)(image);
    } catch (const Unsupported&) {
      refused = true;
    }
    on_gl.reset();
    _exit(refused && convolve(image, kernels::gaussian(1)).at(599, 599) == before.at(599, 599) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

}  // namespace glconv::test
