// Stacks, faint signals and large images in the real window.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "viewer/viewer.hpp"

namespace glconv::test {
namespace {

/// Where the two panes are, above the sliders of a stack.
constexpr Rect left = {314, 84, 480, 380};
constexpr Rect right = {800, 84, 480, 380};
constexpr Rect sliders = {314, 508, 966, 28};
constexpr Rect plot = {620, 568, 378, 96};

constexpr Color grey(int level) { return {level, level, level}; }

/// Faint bands of 1000, then 1000 plus each plane's level, then 1255.
Image bands(const std::vector<int>& levels) {
  Image stack({30, 20, static_cast<int>(levels.size())}, {PixelType::u16});
  auto* value = stack.view().row<std::uint16_t>(0);
  for (int i = 0; i < stack.size().volume(); ++i)
    value[i] = 1000 + (i % 30 < 10 ? 0 : i % 30 < 20 ? levels[i / 600] : 255);
  return stack;
}

}  // namespace

TEST_CASE_FIXTURE(Viewer, "keys, sliders and play go through a faint stack, under a 3-D step") {
  save("in.png", flat({64, 48}, orange));
  save_text("stack.npy", npy_of("2, 3, 20, 30", bands({60, 80, 120, 140, 160, 200})));
  succeed("glconv filter stack.npy stack.tif -k [1] --axes tzyx && head -c 300 stack.tif >broken.tif");
  open_window("in.png -e 'convolve(in, outer([1], [1], [0.5 0 0.5]))'");
  wait_for_only("a picture has no planes", fault, half_orange);
  answer("ctrl+o", "stack.tif");
  const auto wait_for_planes = [&](const std::string& what, int original, int result) {
    wait_until(what, [&] {
      return find(grey(original), left).height > 200 && find(grey(result), right).height > 200;
    });
  };
  wait_for_planes("the first plane is stretched", 60, 70);
  xdotool("key period");
  wait_for_planes("a key steps along Z", 80, 90);
  xdotool("key bracketright");
  wait_for_planes("another along time", 160, 170);
  const Rect track = find(accent, sliders);
  drag(track.x + 10, track.y + 1, 1270, track.y);
  wait_for_planes("the slider goes to the last plane", 200, 180);
  answer("ctrl+o", "broken.tif");
  wait_until("a bad file gives a message", [&] { return shows(fault); });
  xdotool("key Escape Return");
  wait_for_planes("it plays round to the first", 140, 150);
  close_window();
}

TEST_CASE_FIXTURE(Viewer, "the white point is dragged, and scales, stretches, maps and the profile change") {
  save("in.tif", bands({51}));
  open_window("in.tif -e 'in + 51'");
  const auto wait_for_levels = [&](const std::string& what, Color original, Color result) {
    wait_until(what, [&] { return find(original, left).height > 200 && find(result, right).height > 200; });
  };
  wait_for_levels("both share a scale", grey(51), grey(102));
  xdotool("key u");
  wait_until("each has its own", [&] { return !shows(grey(102), {800, 200, 480, 9}); });
  xdotool("key s s");
  wait_for_levels("the log stretch lifts the middle band", grey(196), grey(196));
  xdotool("key s");
  wait_for_levels("asinh lifts it less", grey(123), grey(123));
  xdotool("key r m m m");
  wait_for_levels("viridis has its colours", {68, 1, 84}, {253, 231, 37});

  xdotool("key r");
  wait_for_levels("the display is reset", grey(51), grey(102));
  const Rect points = find(accent, {plot.x, plot.y + 40, plot.width, 1});
  drag(points.x + points.width - 1, plot.y + 40, points.x + points.width / 2, plot.y + 40);
  wait_until("the pictures are twice as bright", [&] {
    const Image shot = screenshot();
    return std::abs(shot.at(554, 290) - 102) < 3 && std::abs(shot.at(1038, 290) - 204) < 5;
  });
  wait_until("the histogram follows", [&] {
    return shows(accent, {points.x + points.width * 3 / 4, plot.y + 40, points.width / 4, 1});
  });

  xdotool("mousemove 400 200 mousedown 3 mousemove 700 300 mouseup 3");
  wait_until("both panes have the line",
             [&] { return find(amber, left).width > 280 && find(amber, right).height > 90; });
  wait_until("the result's curve has the histogram's place",
             [&] { return find(accent, plot).height < 75 && shows(accent, plot); });
  close_window();
}

TEST_CASE_FIXTURE(Viewer, "an image that is wider than any texture shows whole, and in detail") {
  constexpr int width = 40000;
  Image image = flat({width, 200}, orange);
  image.set(width / 2 + 30, 100, 0, 0);
  save("wide.npy", image);
  open_window("wide.npy -k [0.5] --mode result");
  wait_until("it fits", [&] { return find(half_orange).width > 900; });
  xdotool("key 0 plus");
  wait_until("one pixel is where it belongs", [&] { return find({0, 60, 20}) == Rect{797 + 60, 292, 2, 2}; });
  close_window();
}

TEST_CASE_FIXTURE(Viewer, "a long deconvolution shows its early iterations, and does not hold up quitting") {
  save("in.png", flat({64, 48}, orange));
  open_window("in.png -e 'richardson_lucy(in, \"box\", iterations=1000000, method=plain) / 2' --mode result");
  wait_until("an estimate shows", [&] { return shows(half_orange); });
  close_window();
}

TEST_CASE_FIXTURE(Viewer, "the kernel is drawn anew for an image with another pixel size") {
  save("in.png", flat({64, 48}, orange));
  save("half.png", flat({64, 48}, half_orange));
  open_window("in.png -k gaussian:sigma=2um --pixel-size 1um");
  const auto is_drawn = [&] { return screenshot().at(82, 373) > 150; };
  wait_until("the kernel shows", is_drawn);
  answer("ctrl+o", "half.png");
  wait_until("it goes, since its size is not known", [&] { return shows(fault) && !is_drawn(); });
  close_window();
}

TEST_CASE_FIXTURE(Viewer, "values that floats cannot tell apart, or cannot hold, show as they are") {
  const Image levels = bands({51});
  const auto save_mapped = [&](double scale, double offset) {
    Image image(levels.size(), {PixelType::f64});
    for (int i = 0; i < image.size().area(); ++i)
      image.set(i % 30, i / 30, 0, offset + scale * levels.at(i % 30, i / 30));
    save("in.npy", image);
  };
  for (const double scale : {1e-60, 1e60, 1.0}) {
    CAPTURE(scale);
    save_mapped(scale, scale == 1 ? 1e12 : 0);
    const Image shot = shot_of("in.npy -k [1]");
    CHECK(find_in(shot, left, grey(51)).height > 200);
    CHECK(find_in(shot, right, grey(51)).height > 200);
  }
  constexpr Color most_positive = {255, 230, 158};
  CHECK(find_in(shot_of("in.npy -e 'in + 1' --mode difference"), pictures, most_positive).height > 200);
}

}  // namespace glconv::test
