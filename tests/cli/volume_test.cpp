// Volumes, missing pixels and deconvolution on the command line.
#include <doctest/doctest.h>

#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/progress.hpp"
#include "cli/shell.hpp"
#include "glconv/kernels.hpp"
#include "glconv/pipeline.hpp"

namespace glconv::test {
namespace {

/// One bead, blurred, on a background of 10.
Image bead(const std::string& psf, int depth) {
  Image point({21, 19, depth}, {PixelType::f32});
  point.set(10, 9, depth / 2, 0, 1000);
  return Pipeline(Device("cpu")).convolve(parse_kernel(psf), {.offset = 10})(point);
}

}  // namespace

TEST_CASE_FIXTURE(Shell, "an array's axes are asked for where they are unclear, and pipes take volumes") {
  Image volume({5, 1, 3}, {PixelType::u8});
  volume.set(0, 0, 1, 0, 9);
  save("in.npy", volume);
  check_refusal("glconv filter in.npy out.npy -k gaussian:sigma=2", 1, "--axes");
  check_refusal("glconv filter in.npy out.npy -k gaussian:sigma=2 --axes xyz", 2, "no axes");
  check_refusal("glconv filter in.npy out.npy -k box:size=1x1x3 --axes tyx", 1, "no Z axis");
  succeed("cat in.npy | glconv filter - - -k box:size=1x1x3 --device cpu > out.npy");
  CHECK(show("out.npy") == "u8 [3,0,0,0,0; 3,0,0,0,0; 3,0,0,0,0]");
  succeed(
      "glconv filter in.npy out.npy -k box:size=1umx1umx6um --pixel-size 1um,1um,2um --anchor 0,0,0 --device "
      "cpu");
  CHECK(show("out.npy") == "u8 [0,0,0,0,0; 3,0,0,0,0; 3,0,0,0,0]");
}

TEST_CASE_FIXTURE(Shell, "pixel operations take a volume, and say where an array was taken for an image") {
  Image volume({5, 1, 2}, {PixelType::u8});
  volume.set(0, 0, 1, 0, 9);
  save("in.npy", volume);
  CHECK(succeed("glconv copy in.npy out.tif").says("image of 5 channels; the axes zyx"));
  CHECK(load("out.tif").channels() == 5);
  CHECK_FALSE(succeed("glconv copy in.npy stack.tif --axes zyx").says("channels"));
  succeed("glconv convert stack.tif out.npy --offset 1 --out-type i16 --verify");
  CHECK(show("out.npy") == "i16 [1,1,1,1,1; 10,1,1,1,1]");
  save("mask.npy", Image({{0, 1, 0, 0, 0}}, PixelType::u8));
  succeed("glconv fill stack.tif out.npy --value 7 --mask mask.npy");
  CHECK(show("out.npy") == "u8 [0,7,0,0,0; 9,7,0,0,0]");
  succeed("glconv fill stack.tif out.npy --value 7 --mask stack.tif");
  CHECK(show("out.npy") == "u8 [0,0,0,0,0; 7,0,0,0,0]");
}

TEST_CASE_FIXTURE(Shell, "the command counts missing outputs, and --missing reaches formulas") {
  save("in.npy", Image({{3, 3, NAN, 3, 3}}, PixelType::f32));
  const Outcome spread = succeed("glconv filter in.npy out.npy -k box:size=3 --device cpu --json");
  CHECK(spread.says("3 of 5 outputs are missing"));
  CHECK(spread.says("--missing"));
  CHECK(nlohmann::json::parse(spread.out)["files"][0]["missing"] == 3);
  CHECK(!succeed("glconv filter in.npy out.npy -e 'convolve(in, [1 1 1])' --missing interpolate --device cpu")
             .says("missing"));
  CHECK(show("out.npy") == "f32 [9 9 9 9 9]");
  CHECK(succeed("glconv measure in.npy -e 'sum(in)' --missing keep --device cpu").out == "12\n");
  succeed(
      "glconv convert in.npy in.fits --device cpu && glconv convert in.fits in.tif --out-type i16 --device "
      "cpu");
  succeed("glconv convert in.tif out.npy --scale 2 --device cpu");
  CHECK(show("out.npy") == "f32 [6 6 nan 6 6]");
}

TEST_CASE_FIXTURE(Shell, "deconvolve sharpens a volume by each method, and takes its background off") {
  const std::string psf = "gaussian:sigma=1,sigma_z=1";
  const Image blurred = bead(psf, 11);
  save("in.tif", blurred);
  for (const char* method : {"accelerated --iterations 10", "plain", "wiener --noise 0.003"}) {
    CAPTURE(method);
    succeed("glconv deconvolve in.tif out.tif --background 10 --device cpu --psf " + psf + " --method " +
            method);
    succeed("glconv convert out.tif middle.npy --page 5 --device cpu");
    CHECK(load("middle.npy").at(10, 9) > 2 * blurred.view().plane(5).at(10, 9));
    CHECK(std::abs(load("middle.npy").at(0, 0)) < 3);
  }
  CHECK(succeed("glconv deconvolve in.tif out.tif --psf gaussian:sigma=1 --iterations 2 --device cpu")
            .says("each of the 11 planes"));
}

TEST_CASE_FIXTURE(Shell, "deconvolve refuses what makes no sense, and an interrupt leaves no file") {
  save("in.fits", bead("gaussian:sigma=1", 1));
  const std::string command = "glconv deconvolve in.fits out.fits --device cpu ";
  check_refusal(command, 2, "--psf");
  check_refusal(command + "--psf gaussian:sigma=1,sigma_z=1", 1, "3-D kernel or PSF");
  check_refusal(command + "--psf '[1 -2]'", 2, "PSF");
  check_refusal(command + "--psf '[1]' --method best", 2, "accelerated, plain or wiener");
  check_refusal(command + "--psf '[1]' --missing spread", 2, "keep or interpolate");
  check_refusal(command + "--psf '[1]' --noise 0.1", 2, "--method wiener");
  check_refusal(command + "--psf '[1]' --method wiener --iterations 3", 2, "one step");
  // The first line of progress shows that the work is under way.
  const Outcome stopped = run("sh -c 'echo $$; exec " + command +
                              "--psf gaussian:sigma=9 --iterations 1000000' 2>&1 | "
                              "{ read process; read line; kill -TERM $process; echo \"$line\"; cat; }");
  CHECK(stopped.prints(" left"));
  CHECK(succeed("ls -A").out == "in.fits\n");
  CHECK(cli::format_time_left(150) == "2 min");
}

TEST_CASE_FIXTURE(Shell, "a length with a unit gets its pixel size, or the way to give one") {
  const std::string kernel = " -k box:size=3umx3umx6um";
  save("in.tif", Image({5, 4, 3}, {PixelType::u8}));
  check_refusal("glconv filter in.tif out.tif" + kernel, 2, "--pixel-size");
  CHECK(succeed("glconv tune --pixel-size 1um,3um,2um --size 8x8x8 --device cpu --seconds 0.05" + kernel)
            .prints("kernel 3x1x3"));
  const std::string shader = "glconv shader --variant fragment/unrolled --effort estimate -k box:size=";
  CHECK(succeed(shader + "6um --pixel-size 2um").out == succeed(shader + "3").out);
}

TEST_CASE_FIXTURE(Shell, "planes shows a cube's voxels") {
  std::string header;
  for (const char* card :
       {"SIMPLE  =                    T", "BITPIX  = 8", "NAXIS   = 3", "NAXIS1  = 1", "NAXIS2  = 1",
        "NAXIS3  = 2", "CTYPE1  = 'RA---TAN'", "CTYPE2  = 'DEC--TAN'", "CTYPE3  = 'WAVE'",
        "CDELT1  = -0.0001", "CDELT2  = 0.0001", "CDELT3  = 1.25", "CUNIT3  = 'nm'", "END"})
    header += fmt::format("{:<80}", card);
  save_text("in.fits", fmt::format("{:<5760}", header));
  CHECK(succeed("glconv planes in.fits").prints("0.36x0.36 arcsec, z 1.25 nm"));
}

TEST_CASE_FIXTURE(Shell, "tune takes a 3-D kernel") {
  const auto report = nlohmann::json::parse(
      succeed("glconv tune -k box:size=3x3x3 --size 32x16x8 --device cpu --seconds 0.05 --json").out);
  CHECK(report["kernel"]["depth"] == 3);
  CHECK(report["input"]["depth"] == 8);
  CHECK(report["best_cpu"].is_string());
  check_refusal("glconv tune -k box:size=3x3x3 --size 32x16", 2, "WxHxD");
}

}  // namespace glconv::test
