#include <doctest/doctest.h>

#include "cli/shell.hpp"

namespace glconv::test {
namespace {

using namespace std::string_literals;

struct Video : Shell {
  std::string through(const std::string& bytes, const std::string& options) const {
    save_text("in", bytes);
    return succeed("cat in | glconv filter - - --device cpu " + options).out;
  }
};

}  // namespace

TEST_CASE_FIXTURE(Video, "Y4M keeps its header, and each plane is filtered by itself") {
  const std::string header = "YUV4MPEG2 W3 H1 F30000:1001 Ip A1:1 C420mpeg2 XCOLORRANGE=FULL\n";
  CHECK(through(header + "FRAME\nabcUVXY" + "FRAME Xa\ndefuvxy", "-k '[0 0 1]'") ==
        header + "FRAME\naabUUXX" + "FRAME Xa\nddeuuxx");
}

TEST_CASE_FIXTURE(Video, "chroma is filtered about its neutral value, so that grey stays grey") {
  const std::string header = "YUV4MPEG2 W2 H1 C444\nFRAME\n";
  CHECK(through(header + "\12\24\x80\x80\x82\x7C", "-k '[2]' --offset 1") ==
        header + "\25\51\x80\x80\x84\x78");
  CHECK(through(header + "\12\24\x80\x80\x82\x7C", "-k '[0 0 1]' --border zero") ==
        header + "\0\12\x80\x80\x80\x82"s);
}

TEST_CASE_FIXTURE(Video, "10-bit video is clipped at 1023") {
  const std::string header = "YUV4MPEG2 W2 H1 Cmono10\nFRAME\n";
  CHECK(through(header + "\1\1\0\3"s, "-k '[2]'") == header + "\2\2\xFF\3");
  CHECK(succeed("glconv filter in out.y4m -k '[2]' --device cpu")
            .says("1 value clipped to the range of 0-1023"));
}

TEST_CASE_FIXTURE(Video, "raw frames come out as they went in") {
  CHECK(through("abcdefghijkl", "--raw 2x1:rgb24 -k '[0 0 1]'") == "abcabcghighi");
  CHECK(through("\1\2", "--raw 1x1:gray -k '[-1]' --offset 3") == "\2\1");
  check_refusal("glconv filter in out.raw --raw 1x1:nv12 -k '[1]'", 2, "yuv420p");
  check_refusal("glconv filter in out.raw --raw 1x1:rgb24 -k '[1]'", 1, "within a frame");
}

TEST_CASE_FIXTURE(Video, "video that is broken, or that the output cannot hold, leaves no file") {
  const std::string frame = "YUV4MPEG2 W2 H2\nFRAME\nabcdUV";
  const auto refused = [&](const std::string& bytes, const std::string& rest, const std::string& words) {
    save_text("in", bytes);
    check_refusal("glconv filter in --device cpu " + rest, 1, words);
    CHECK(succeed("ls -A").out == "in\n");
  };
  refused(frame + "FRAME\nabcdU", "out.y4m -k '[1]'", "truncated");
  refused(frame, "out.png -k '[1]'", "write .y4m");
  refused(frame, "out.y4m -k '[1 1 1]' --shape full", "the shape 'same'");
  refused("YUV4MPEG2 W99999 H99999\nFRAME\n", "out.y4m -k '[1]'", "limits");
}

TEST_CASE_FIXTURE(Video, "a kill in the middle of a file leaves the old output and nothing else") {
  save_text("out.y4m", "precious");
  // Once a frame far larger than a pipe's buffer has gone in, the ones before it have been written.
  succeed(
      "mkfifo pipe; glconv filter pipe out.y4m -k '[1]' --device cpu & "
      "{ echo YUV4MPEG2 W2000 H1000 Cmono; for i in 1 2 3 4; do echo FRAME; head -c 2000000 /dev/zero; done; "
      "kill -9 $!; wait $!; } >pipe; rm pipe");
  CHECK(succeed("ls -A; cat out.y4m").out == "out.y4m\nprecious");
}

}  // namespace glconv::test
