#include <doctest/doctest.h>

#include "cli/shell.hpp"

namespace glconv::test {

TEST_CASE_FIXTURE(Shell, "help names every command, and each has examples") {
  const Outcome overview = succeed("glconv --help");
  for (const std::string command : {"filter", "tune", "view", "kernel", "devices", "bench"}) {
    CHECK(overview.prints("\n  " + command + " "));
    CHECK(succeed("glconv " + command + " --help").prints("Examples:\n  glconv " + command));
  }
  CHECK(succeed("glconv help").out == overview.out);
  CHECK(succeed("glconv help tune gemm").out == succeed("glconv tune gemm --help").out);
  check_refusal("glconv help blur", 2, "'blur' is not a command");
  CHECK(succeed("glconv --version").out.starts_with("glconv 0."));
}

TEST_CASE_FIXTURE(Shell, "wrong usage gets one line and status 2") {
  save("in.png", Image({{1, 2, 3}}, PixelType::u8));
  check_refusal("glconv", 2, "--help");
  check_refusal("glconv blur", 2, "'blur' is not a command");
  check_refusal("glconv filter", 2, "input");
  check_refusal("glconv filter in.png -k sobel", 2, "output");
  check_refusal("glconv filter in.png a.png b.png -k sobel", 2, "--out-dir");
  check_refusal("glconv filter in.png out.xyz -k sobel", 2, "xyz");
  check_refusal("glconv filter in.png - -k sobel --json", 2, "standard output");
  check_refusal("glconv tune -k sobel -k box", 2, "one kernel");
  check_refusal("glconv tune -k sobel --size 0x4", 2, "0x4");
  check_refusal("glconv tune -k sobel --channels 0", 2, "--channels");
  check_refusal("glconv tune -k sobel --size 8x8 --image in.png", 2, "not both");
  check_refusal("glconv kernel", 2, "name a kernel");
  check_refusal("glconv bench nothing", 2, "no case matches 'nothing'");

  for (const auto& [options, words] : std::initializer_list<std::pair<std::string, std::string>>{
           {"", "name a kernel"},
           {"-k", "--kernel"},
           {"-k sobel --frobnicate", "--frobnicate"},
           {"-k gausian", "gausian"},
           {"-k '[1 2; 3]'", "row"},
           {"--separable '[1 2 1]'", "--separable"},
           {"--separable sobel '[1 2 1]'", "vectors"},
           {"-k sobel --border reflect", "symmetric (repeats the edge pixel) or reflect101"},
           {"-k sobel --border wrap --border zero", "--border is given 2 times; give it once"},
           {"-k sobel --shape round", "round"},
           {"-k sobel --anchor 1", "--anchor"},
           {"-k sobel --anchor 3,0", "anchor"},
           {"-k sobel --scale 0,5", "--scale"},
           {"-k sobel --offset nan", "--offset"},
           {"-k sobel --seconds -1", "--seconds"},
           {"-k sobel --effort hard", "hard"},
           {"-k sobel --out-type f32", "cannot hold f32"},
           {"-k '[0.1 0.2 -0.3]' --normalize", "sum to zero"},
       }) {
    check_refusal("glconv filter in.png out.png " + options, 2, words);
  }
  CHECK_FALSE(exists("out.png"));
}

TEST_CASE_FIXTURE(Shell, "a file that cannot be used gets one line and status 1, and the old output stays") {
  save("out.png", Image({{7}}, PixelType::u8));
  save_text("text.png", "not an image");
  check_refusal("glconv filter missing.png out.png -k box", 1, "missing.png");
  check_refusal("glconv filter text.png out.png -k box", 1, "text.png");
  check_refusal("glconv filter out.png out.png -k missing.txt", 1, "missing.txt");
  check_refusal("glconv filter out.png nowhere/out.png -k box", 1, "nowhere/out.png");
  check_refusal("glconv filter out.png out.png -k box --shape valid", 1, "valid result is empty");
  check_refusal("glconv kernel box >/dev/full", 1, "standard output");
  CHECK(show("out.png") == "u8 [7]");
}

TEST_CASE_FIXTURE(Shell, "compressed video is answered with the ffmpeg pipe") {
  save_text("in.mp4", std::string(3, '\0') + " ftypisom, and so on");
  save_text("in.avif", std::string(3, '\0') + " ftypavif, and so on");
  check_refusal("glconv filter in.mp4 out.y4m -k box", 1, "yuv4mpegpipe - | glconv filter - -");
  check_refusal("glconv filter in.mp4 out.mp4 -k box", 2, "yuv4mpegpipe - | glconv filter - -");
  check_refusal("glconv filter in.avif out.png -k box", 1, "AVIF files are not supported");
}

TEST_CASE_FIXTURE(Shell, "kernel prints one row a line, which reads back") {
  CHECK(succeed("glconv kernel '[1,2,1; 0,0,0; -1,-2,-1]'").out == "1 2 1\n0 0 0\n-1 -2 -1\n");
  CHECK(succeed("glconv kernel '[1 3]' --normalize").out == "0.25 0.75\n");
  CHECK(succeed("glconv kernel random:size=4 >k.txt && glconv kernel k.txt").out ==
        succeed("glconv kernel random:size=4").out);
  CHECK(succeed("glconv kernel --list").prints("sigma"));
}

TEST_CASE_FIXTURE(Shell, "kernel files are read as users save them, or the trouble is named") {
  save_text("sheet.csv",
            "\xEF\xBB\xBF"
            "1,2,1\r\n2,4,2\r\n1,2,1\r\n");
  CHECK(succeed("glconv kernel sheet.csv").out == "1 2 1\n2 4 2\n1 2 1\n");
  save_text("commas.txt", "0,25;0,5;0,25\n");
  check_refusal("glconv kernel commas.txt", 1, "decimal");
  save_text("ragged.txt", "1 2 1\n2 4\n1 2 1\n");
  check_refusal("glconv kernel ragged.txt", 1, "line 2");
}

}  // namespace glconv::test
