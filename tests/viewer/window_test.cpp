// The real window, under Xvfb.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <cmath>

#include "glconv/convolution.hpp"
#include "glconv/kernels.hpp"
#include "support/compare.hpp"
#include "viewer/viewer.hpp"

namespace glconv::test {
namespace {

constexpr Color most_negative = {184, 230, 255};

}  // namespace

TEST_CASE_FIXTURE(Viewer, "keys and drags compare the pictures, and saved files show at once") {
  save("in.png", flat({64, 48}, orange));
  save_text("weights.txt", "0.5\n");
  open_window("in.png -k weights.txt");
  wait_until("both are side by side", [&] {
    const Rect result = find(half_orange);
    return result.width > 64 && find(orange).size() == result.size() && find(orange).x < result.x;
  });

  xdotool("key 2");
  int divider = 0;
  wait_until("the wipe shows", [&] {
    const Rect left = find(orange);
    divider = left.x + left.width + 2;
    return left.width > 0 && find(half_orange).x == divider + 2;
  });
  drag(divider, 150, divider - 120, 150);
  wait_until("the wipe moves", [&] { return find(half_orange).x == divider + 2 - 120; });

  xdotool("key 3 0");
  wait_until("the result is at 1:1", [&] {
    return find(half_orange).size() == Size{64, 48} && !shows(orange);
  });
  const Rect before = find(half_orange);
  const Rect moved = {before.x + 20, before.y - 10, 64, 48};
  drag(500, 200, 520, 190);
  wait_until("it is panned", [&] { return find(half_orange) == moved; });
  xdotool("keydown space");
  wait_until("the original takes its place", [&] { return find(orange) == moved; });
  xdotool(fmt::format("keyup space mousemove {} {} click --repeat 3 --delay 1 4", moved.x, moved.y));
  wait_until("it grows from the cursor", [&] {
    return find(half_orange) == Rect{moved.x, moved.y, 128, 96};
  });
  xdotool("key 4");
  wait_for_only("the difference is negative", most_negative, half_orange);

  xdotool("key 3");
  save_text("weights.txt", "0.25\n");
  wait_for_only("the kernel is read again", quarter_orange, half_orange);
  save_text("weights.txt", "1 2\n3\n");
  wait_until("a bad kernel gives a message", [&] { return shows(fault); });
  CHECK(shows(quarter_orange));
  save_text("weights.txt", "1\n");
  wait_for_only("the message goes", orange, fault);

  save_text("in.png", "no picture");
  wait_until("a bad image gives a message", [&] { return shows(fault); });
  CHECK(shows(orange));
  save("in.png", flat({64, 48}, half_orange));
  wait_for_only("the image is read again", half_orange, fault);

  save("other.png", flat({20, 30}, quarter_orange));
  answer("ctrl+o", "other.png");
  wait_for_only("another image opens", quarter_orange, half_orange);

  save_text("step.glsl", "vec4 pixel(ivec2 at) { return 2.0 * source(at); }\n");
  answer("ctrl+o", "step.glsl");
  wait_for_only("a shader becomes a step", half_orange, quarter_orange);
  save_text("step.glsl", "vec4 pixel(ivec2 at) { return oops; }\n");
  wait_until("a bad shader gives a message", [&] { return shows(fault); });
  CHECK(shows(half_orange));
  close_window();
}

TEST_CASE_FIXTURE(Viewer,
                  "a formula has sliders, its files are read again, and its result may be of any kind") {
  save("in.png", flat({64, 48}, orange));
  save("b.png", flat({64, 48}, half_orange));
  save_text("k.txt", "1\n");
  save_text("f.txt", "b = input()\ng = parameter(1, low=0, high=2)\nconvolve(g * (in - b), \"k.txt\")\n");
  open_window("in.png --pipeline f.txt --input b=b.png --mode result");
  wait_for_only("the formula shows", half_orange, orange);
  save_text("k.txt", "0.5\n");
  wait_for_only("its kernel is read again", quarter_orange, half_orange);
  glm::ivec2 slider;
  wait_until("there is a slider", [&] { return (slider = first_slider()).x > 0; });
  drag(slider.x, slider.y, sidebar.width, slider.y);
  wait_for_only("the parameter doubles", half_orange, quarter_orange);
  CHECK(copied_command("g = parameter(2, low=0, high=2)").find("--input b=b.png") != std::string::npos);

  save_text("grey.txt", "resize(in[0], size=20x10)\n");
  answer("ctrl+o", "grey.txt");
  wait_for_only("another formula opens", {200, 200, 200}, half_orange);
  xdotool("key 4");
  wait_until("there is no difference to show", [&] { return shows(fault); });
  xdotool("key 3");
  wait_for_only("the result is back", {200, 200, 200}, fault);
  save_text("grey.txt", "in[1]\n");
  wait_for_only("the formula's file is read again", {120, 120, 120}, {200, 200, 200});
  close_window();
}

TEST_CASE_FIXTURE(Viewer, "the saved result is what the copied command makes, and the trust panels work") {
  const Image noise = noise_image({96, 64}, {PixelType::u8, 3});
  save("it's é.png", noise);
  open_window("\"it's é.png\" -k gaussian:sigma=1 --border wrap --seconds 0.01");
  glm::ivec2 slider(0);
  wait_until("the slider shows", [&] { return (slider = first_slider()).x > 0; });
  drag(slider.x, slider.y, sidebar.width + 50, slider.y);
  const std::string command = copied_command("sigma=20");
  CHECK(command ==
        "glconv filter 'it'\\''s é.png' 'it'\\''s é-filtered.png' -e 'gaussian(in, sigma=20, border=wrap)'");

  xdotool("key ctrl+s Return");
  wait_until("it is saved", [&] { return exists("it's é-filtered.png"); });
  succeed("mv *-filtered.png saved.png && " + command + " && cmp saved.png *-filtered.png");
  answer("ctrl+s", "saved.npy");
  wait_until("it is saved at full precision", [&] { return exists("saved.npy"); });
  const Image expected =
      reference::convolve(Image(noise), kernels::gaussian(20), {.border = {BorderMode::wrap}});
  CHECK(load("saved.npy").at(5, 7, 1) == doctest::Approx(expected.at(5, 7, 1)).epsilon(1e-6));

  drag(slider.x, slider.y, 0, slider.y);
  xdotool("key w");
  wait_until("the worst pixel is outlined, and magnified", [&] { return find(fault).height > 90; });
  xdotool("key 1 t");
  wait_until("the third tab is chosen", [&] { return find(accent, tabs).x > 160; });
  wait_until("the variants are timed", [&] { return shows(amber, sidebar); });
  const Rect bar = find(amber, sidebar);
  click(bar.x, bar.y);
  copied_command("sigma=0.3, border=wrap)' --variant cpu/");
  xdotool("key p");
  wait_until("the fourth tab is chosen", [&] { return find(accent, tabs).x > 230; });
  wait_until("the GLSL's #version line shows", [&] { return shows(accent, {0, 130, sidebar.width, 100}); });
  close_window();
}

TEST_CASE_FIXTURE(Viewer, "the CPU's path, the shaders' path and OpenGL 3.3 show the same picture") {
  Image image = flat({8, 6}, orange);
  image.set(2, 1, 0, 0);
  save("in.png", image);
  const char* gl_3_3 = "MESA_GL_VERSION_OVERRIDE=3.3 MESA_GLSL_VERSION_OVERRIDE=330";
  for (const auto& [device, environment] :
       {std::pair("auto", ""), std::pair("gl", ""), std::pair("gl", gl_3_3)}) {
    const std::string path = fmt::format("{} {}", device, environment);
    CAPTURE(path);
    // The kernel halves the picture, and moves it one pixel to the right and one down.
    const Image shot =
        shot_of(fmt::format("in.png -k '[0 0 0; 0 0 0; 0 0 0.5]' --device {}", device), environment);
    const Rect original = find_in(shot, pictures, orange);
    const Rect result = find_in(shot, pictures, half_orange);
    const Rect dot = find_in(shot, pictures, {0, 60, 20});
    const double zoom = (original.width + 1) / 8.0;
    REQUIRE(original.width > 8);
    CHECK(result.size() == original.size());
    CHECK(std::lround((dot.x - result.x) / zoom) == 3);
    CHECK(std::lround((dot.y - result.y) / zoom) == 2);
  }
}

TEST_CASE_FIXTURE(Viewer, "NaN is marked, and alpha shows a checkerboard") {
  Image image({200, 200}, {PixelType::f32, 1});
  image.set(50, 60, 0, NAN);
  save("nan.npy", image);
  const Image marked = shot_of("nan.npy -k box:size=3 --mode result");
  CHECK(find_in(marked, pictures, {255, 0, 255}).size() == Size{6, 6});

  save("clear.png", Image({200, 200}, {PixelType::u8, 4, true}));
  const Image clear = shot_of("clear.png --mode result");
  CHECK(find_in(clear, pictures, {102, 102, 102}).size() == Size{400, 400});
  CHECK(find_in(clear, pictures, {153, 153, 153}).size() == Size{400, 400});
}

TEST_CASE_FIXTURE(Viewer, "white is what the file says, on the screen and in linear light") {
  save_text("ten.pgm", std::string("P5 2 1 1023\n\0\0\3\xFF", 16));
  const Image shot = shot_of("ten.pgm -k '[1 1]' --normalize --border wrap --linear --mode result");
  CHECK(find_in(shot, pictures, {188, 188, 188}).width > 400);
}

TEST_CASE_FIXTURE(Viewer, "an image beyond the device's buffers is filtered in tiles") {
  save("large.npy", noise_image({400, 300}, {PixelType::f32, 3}));
  const char* arguments = "large.npy -k box:size=3 --mode result --device gl";
  const Image whole = shot_of(arguments);
  setenv("GLCONV_GL_LIMITS", "buffer=1000000", 1);
  const Image tiled = shot_of(arguments);
  unsetenv("GLCONV_GL_LIMITS");
  CHECK(largest_difference(whole.view().region(pictures), tiled.view().region(pictures)) <= 1);
}

TEST_CASE_FIXTURE(Shell, "view refuses in one line") {
  check_refusal("glconv view", 1, "glconv filter");
  check_refusal("glconv view missing.png", 1, "missing.png");
  check_refusal("glconv view -k gaussian:sigma=-1", 2, "sigma");
  check_refusal("glconv view --mode blink", 2, "wipe");
  check_refusal("glconv view -", 2, "pipe");
  check_refusal("glconv view -e 'in + nothing'", 2, "formula:1:6");
}

}  // namespace glconv::test
