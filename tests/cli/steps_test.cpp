#include <doctest/doctest.h>

#include "cli/shell.hpp"

using namespace glconv;
using test::Shell;

namespace {

const std::string shaders = GLCONV_EXAMPLES "/shaders/";
const Image row({{10, 20, 90, 40}}, PixelType::u8);

}  // namespace

TEST_CASE("--shader takes the --set and --second that follow it") {
  const Shell shell;
  Image offsets(row.size(), {PixelType::f32, 2});
  offsets.set(0, 0, 0, 1);
  shell.save("offsets.npy", offsets);
  CHECK(shell.filtered(row, "--shader '" + shaders +
                                "warp.glsl' --second offsets.npy --set strength=2 --shader '" + shaders +
                                "threshold.glsl' --set level=30 --set high=4 --offset 1") == "f32 [5 1 5 5]");
}

TEST_CASE("faults in a --shader are one line, and --verify does not vouch for it") {
  const Shell shell;
  shell.save("in.npy", row);
  shell.save_text("bad.glsl", "vec4 pixel(ivec2 at) {\n  return sorce(at);\n}\n");
  const std::string filter = "glconv filter in.npy out.npy ";
  const std::string threshold = filter + "--shader '" + shaders + "threshold.glsl' ";
  shell.check_refusal(filter + "--shader bad.glsl", 1, "bad.glsl:2: error");
  shell.check_refusal(threshold + "--set lvl=3", 2, "no parameter 'lvl'; it has level, low, high");
  shell.check_refusal(threshold + "--set level", 2, "NAME=VALUE");
  shell.check_refusal(filter + "--set level=3 -k sobel", 2, "--set has to follow");
  CHECK_FALSE(shell.exists("out.npy"));
  CHECK(shell.succeed(threshold + "--verify").says("not verified"));
}

TEST_CASE("the unsharp mask and the variable blurs have options") {
  const Shell shell;
  CHECK(shell.filtered(row, "--unsharp 1 2") == shell.filtered(row, "-k unsharp-mask:sigma=1,amount=2"));
  // A sigma of 0.5 is the kernel [1 6 1] / 8.
  CHECK(shell.filtered(row, "--gaze-blur 0,0 --set radius=1 --set slope=1 --set max_sigma=0.5") ==
        "u8 [10 20 75 46]");
  shell.save("map.npy", Image({{0, 0, 50, 0}}, PixelType::u8));
  CHECK(shell.filtered(row, "--map-blur map.npy --set scale=0.01 --verify") == "u8 [10 20 75 40]");
  shell.check_refusal("glconv filter map.npy out.npy --gaze-blur 1,1 --border wrap", 2,
                      "replicates the border");
  const auto help = shell.succeed("glconv filter --help");
  CHECK(help.prints("--set takes radius=0, slope=0.02, max_sigma=200"));
  CHECK(help.prints("--set takes scale=1"));
}

TEST_CASE("shader prints a variant in the dialect asked for") {
  const Shell shell;
  // Timing might choose the separable form, whose weights differ.
  const auto outcome = shell.succeed(
      "glconv shader -k '[1 2.5 3]' --dialect es300 --variant 2 --size 32x32 --effort estimate");
  CHECK(outcome.out.starts_with("#version 300 es\n"));
  CHECK(outcome.prints("2.5 * load("));
  shell.check_refusal("glconv shader -k sobel --dialect 120", 2, "330, es300, 430");
}

TEST_CASE("the embedding example blurs away from the gaze, in a window") {
  CHECK(Shell().succeed("xvfb-run -a -s '-screen 0 800x600x24' glconv_embed_example 2").out ==
        "contrast at the gaze 255, far from it 0\n");
}
