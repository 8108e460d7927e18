#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "cli/shell.hpp"

namespace glconv::test {

TEST_CASE_FIXTURE(Shell, "planes lists a file's images, and --page takes their numbers or names") {
  save_text("in.pgm", "P2 1 1 255 1 P2 2 1 255 2 3");
  succeed("glconv filter in.pgm in.exr -k '[1]' --device cpu");
  const auto planes = nlohmann::json::parse(succeed("glconv planes in.exr --json").out)["planes"];
  REQUIRE(planes.size() == 2);
  CHECK(planes[1]["name"] == "page1");
  CHECK(planes[1]["role"] == "picture");
  CHECK(succeed("glconv planes in.exr").prints("2x1"));
  succeed("glconv filter in.exr out.npy --page PAGE1 -k '[2]' --device cpu");
  CHECK(show("out.npy") == "f32 [4 6]");
  check_refusal("glconv filter in.exr out.npy --page sky -k '[1]' --device cpu", 1, "only page0, page1");
}

TEST_CASE_FIXTURE(Shell, "no command replaces a stack with one of its pages, and the batch goes on") {
  const std::string stack = "P2 1 1 255 1 P2 1 1 255 2";
  save_text("stack.pgm", stack);
  save_text("one.pgm", "P2 1 1 255 4");
  for (const char* command :
       {"glconv filter stack.pgm one.pgm --in-place -k '[2]'", "glconv convert stack.pgm ./stack.pgm",
        "glconv merge stack.pgm stack.pgm one.pgm one.pgm",
        "<stack.pgm glconv filter - stack.pgm -k '[1]'"}) {
    const Outcome outcome = run(std::string(command) + " --page 0 --device cpu");
    CHECK(outcome.status == 1);
    CHECK(outcome.says("would lose its other pages"));
    CHECK(succeed("cat stack.pgm").out == stack);
  }
  CHECK(show("one.pgm") == "u8 [8]");
}

TEST_CASE_FIXTURE(Shell, "merge says that it leaves metadata out, and does not replace a FITS input") {
  save_text("one.pgm", "P2 1 1 255 4");
  succeed("glconv convert one.pgm sky.fits --device cpu");
  CHECK(
      succeed("glconv merge out.tif one.pgm sky.fits --device cpu").says("all metadata but the pixel size"));
  check_refusal("glconv merge sky.fits sky.fits one.pgm --device cpu", 1, "would lose its FITS header");
  CHECK(show("sky.fits") == "u8 [4]");
}

}  // namespace glconv::test
