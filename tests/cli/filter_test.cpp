#include <doctest/doctest.h>

#include <cmath>

#include "cli/shell.hpp"

namespace glconv::test {
namespace {

const Image ramp({{1, 2, 3, 4}}, PixelType::f32);
const Image edge({{200, 200, 10, 10}}, PixelType::u8);

}  // namespace

TEST_CASE_FIXTURE(Shell, "filter convolves as conv2 does") {
  CHECK(filtered(ramp, "-k '[1 10]' --border zero") == "f32 [12 23 34 40]");
  CHECK(filtered(ramp, "-k '[1,10]' --border zero --shape full") == "f32 [1 12 23 34 40]");
  CHECK(filtered(ramp, "-k '[1 10]' --shape valid --verify") == "f32 [12 23 34]");
  CHECK(filtered(ramp, "-k '[1 10]' --shape valid --correlate") == "f32 [21 32 43]");
  CHECK(filtered(ramp, "-k '[1 0 0]' --anchor 0,0") == "f32 [1 2 3 4]");
  CHECK(filtered(ramp, "-k '[1 3]' --shape valid --normalize") == "f32 [1.25 2.25 3.25]");
  const Image impulse({{0, 0, 0}, {0, 1, 0}, {0, 0, 0}}, PixelType::f32);
  CHECK(filtered(impulse, "-k '[1 2 3; 4 5 6; 7 8 9]'") == "f32 [1 2 3; 4 5 6; 7 8 9]");
  CHECK(filtered(impulse, "--separable '[1 2 3]' '[1; 10; 100]'") == "f32 [1 10 100; 2 20 200; 3 30 300]");
  CHECK(filtered(Image({{1, 1, NAN, 1, 1}}, PixelType::f32), "-k '[1 0 -1]' --border zero") ==
        "f32 [1 nan 0 nan -1]");
}

TEST_CASE_FIXTURE(Shell, "each border has its name") {
  const std::string shift = "-k '[0 0 0 0 1]'";
  CHECK(filtered(ramp, shift) == "f32 [1 1 1 2]");
  CHECK(filtered(ramp, shift + " --border zero") == "f32 [0 0 1 2]");
  CHECK(filtered(ramp, shift + " --border constant=-7") == "f32 [-7 -7 1 2]");
  CHECK(filtered(ramp, shift + " --border symmetric") == "f32 [2 1 1 2]");
  CHECK(filtered(ramp, shift + " --border reflect101") == "f32 [3 2 1 2]");
  CHECK(filtered(ramp, shift + " --border wrap") == "f32 [3 4 1 2]");
}

TEST_CASE_FIXTURE(Shell, "steps run in the order given, and scale and offset apply once") {
  const std::string right = " -k '[0 0 1]'";
  const std::string left = " --separable '[1]' '[1 0 0]'";
  CHECK(filtered(ramp, "--border zero" + right + left) == "f32 [1 2 3 0]");
  CHECK(filtered(ramp, "--border zero" + left + right) == "f32 [0 2 3 4]");
  CHECK(filtered(ramp, "--border zero" + right + left + left + right) == "f32 [0 2 3 0]");
  CHECK(filtered(ramp, "-k '[2]' -k '[3]' --scale -0.5 --offset -1") == "f32 [-4 -7 -10 -13]");
}

TEST_CASE_FIXTURE(Shell, "negative results become floats, or are clipped and counted") {
  CHECK(filtered(edge, "-k '[1 0 -1]'") == "f32 [0 -190 -190 0]");
  CHECK(filtered(edge, "-k '[1 0 -1]' --out-type i16") == "i16 [0 -190 -190 0]");
  CHECK(filtered(edge, "-k '[0.5 0 0.5]'") == "u8 [200 105 105 10]");
  CHECK(filtered(edge, "-k '[1 0 -1]'", "png") == "u8 [0 0 0 0]");
  CHECK(succeed("glconv filter in.png out.png -k '[1 0 -1]'").says("2 values clipped"));
  CHECK_FALSE(succeed("glconv filter in.png out.png -k '[1 0 -1]' --scale 0.5 --offset 128").says("clipped"));
  CHECK(show("out.png") == "u8 [128 33 33 128]");
  CHECK(filtered(Image({{INFINITY, 3e9, -INFINITY, NAN, 0.5, 1.5, 2.5, 255.5}}, PixelType::f32),
                 "-k '[1]' --out-type u8") == "u8 [255 255 0 0 0 2 2 255]");
}

TEST_CASE_FIXTURE(Shell, "a 16-bit PNG keeps its 16 bits") {
  const Image deep({{0, 1, 256, 258, 65535}}, PixelType::u16);
  CHECK(filtered(deep, "-k '[1]'", "png") == "u16 [0 1 256 258 65535]");
  CHECK(filtered(deep, "-k '[2]'", "png") == "u16 [0 2 512 516 65535]");
}

TEST_CASE_FIXTURE(Shell, "--quality and --compression decide how large the file is") {
  save("in.png", noise_image({64, 64}, {PixelType::u16}));
  const auto bytes = [&](const std::string& options) {
    return succeed("glconv filter in.png - -k '[200]' --device cpu " + options).out.size();
  };
  CHECK(bytes("--format jpg --quality 30") < bytes("--format jpg"));
  CHECK(bytes("--format tif") < bytes("--format tif --compression none"));
  check_refusal("glconv filter in.png out.jpg -k '[1]' --quality 0", 2, "1 to 100");
}

TEST_CASE_FIXTURE(Shell, "hidden colour leaves no halo") {
  const std::uint8_t pixels[] = {0, 255, 0, 0, 255, 0, 0, 255, 0, 255, 0, 0};
  const ImageView image(pixels, {3, 1}, {PixelType::u8, 4, true});
  const std::string blur = "-k '[1 2 1]' --normalize";
  CHECK(filtered(image, blur, "png") == "u8 [255,0,0,64 255,0,0,128 255,0,0,64]");
  CHECK(filtered(image, blur + " --color keep-alpha", "png") == "u8 [64,191,0,0 128,128,0,255 64,191,0,0]");
}

TEST_CASE_FIXTURE(Shell, "the output may be the input, or a pipe") {
  save("a.npy", ramp);
  succeed("glconv filter a.npy a.npy -k '[1 1 1]' --border zero");
  CHECK(show("a.npy") == "f32 [3 6 9 7]");
  save("in.png", edge);
  succeed("cat in.png | glconv filter - - -k '[-1]' | glconv filter - - -k '[-1]' --format npy >out");
  CHECK(show("out") == "f32 [200 200 10 10]");
}

TEST_CASE_FIXTURE(Shell, "the device that did the work is named") {
  save("in.npy", ramp);
  const std::string command = "glconv filter in.npy out.npy -k '[1 10]' --border zero";
  const Outcome software = succeed(command + " --device software --variant 2 --verbose");
  CHECK(software.says("by fragment/"));
  CHECK(software.says("software"));
  CHECK(software.says("#version"));
  CHECK(software.out.empty());
  CHECK(show("out.npy") == "f32 [12 23 34 40]");
  const Outcome cpu = succeed(command + " --device cpu");
  CHECK(cpu.says("by cpu/"));
  CHECK_FALSE(cpu.says("no GPU"));
}

TEST_CASE_FIXTURE(Shell, "with no driver, the CPU does the work, unless a shader was asked for") {
  save("in.npy", ramp);
  const std::string command =
      no_driver + std::string("glconv filter in.npy out.npy -k '[1 10]' --border zero");
  check_refusal(command + " --device gl", 1, "GL");
  check_refusal(command + " --device gpu", 1, "GPU");
  check_refusal(command + " --variant 'compute/*'", 1, "GL");
  check_refusal(no_driver + std::string("glconv tune -k sobel"), 1, "GL");
  CHECK_FALSE(exists("out.npy"));
  CHECK(succeed(command).says("by cpu/"));
  CHECK(show("out.npy") == "f32 [12 23 34 40]");
}

}  // namespace glconv::test
