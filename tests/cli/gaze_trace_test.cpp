#include <doctest/doctest.h>

#include <fmt/format.h>

#include "cli/shell.hpp"

namespace glconv::test {
namespace {

struct Traced : Shell {
  /// At 25 a second, of 24x16 pixels.
  void make_video(const std::string& kind, int bytes) {
    header = "YUV4MPEG2 W24 H16 F25:1 " + kind + "\n";
    const Image noise = noise_image({bytes, 1}, {PixelType::u8});
    frame = "FRAME\n" + std::string(reinterpret_cast<const char*>(noise.view().data()), bytes);
    save_text("one.y4m", header + frame);
    save_text("three.y4m", header + frame + frame + frame);
  }
  Outcome blurred(const std::string& video, const std::string& gaze) const {
    return succeed(
        fmt::format("glconv filter {} - --device cpu --gaze-blur {} --set slope=0.3", video, gaze));
  }
  std::string expected(std::initializer_list<const char*> points) const {
    std::string video = header;
    for (const char* point : points) video += blurred("one.y4m", point).out.substr(header.size());
    return video;
  }
  Outcome following(const std::string& trace) const {
    save_text("gaze.csv", trace);
    return blurred("three.y4m", "gaze.csv");
  }

  std::string header;
  std::string frame;
};

}  // namespace

TEST_CASE_FIXTURE(Traced, "each frame is blurred as at its own gaze, in every plane and field") {
  for (const auto& [kind, bytes] : {std::pair{"C420", 576}, {"C422", 768}, {"It C420", 576}}) {
    make_video(kind, bytes);
    CHECK(following("2,3\n20.5,12\n-4,8\n").out == expected({"2,3", "20.5,12", "-4,8"}));
  }
}

TEST_CASE_FIXTURE(Traced, "a trace may be saved in any usual way, and a blink holds the gaze") {
  make_video("Cmono", 384);
  const std::string wanted = expected({"2,3", "20.5,12", "20.5,12"});
  for (const char* trace : {
           "\xEF\xBB\xBFx,y\r\n2,3\r\n20.5,12\r\n,\r\n",
           "# tracker\n\"Gaze Y\";\"Gaze X\"\n3;2\n12;20,5\nNaN;NaN\n\n",
           ",frame,x,y,pupil\n0,0,2,3,9\n1,1,\"20,5\",12,9\n2,2,,,0\n",
           "frame  x  y\n1  2  3\n2  20.5  12\n3  .  .",
           "time_ms\tx\ty\n-5\t9\t9\n0\t2\t3\n20\t9\t9\n39\t20.5\t12\n70\tNA\tNA\n81\t9\t9\n",
           "x\ty\n2\t3\n20.5\t12\n\t\n",
           "sep=,\nonset,x,y\n0,2,3\n0.04,20.5,12\n0.06,n/a,n/a\n0.08,-32768,1e8\n",
           "time,x,y\r0.01,2,3\r0.04,20.5,12\r0.08,20.5,12\r",
       }) {
    CAPTURE(trace);
    const Outcome outcome = following(trace);
    CHECK(outcome.out == wanted);
    CHECK(!outcome.says("the gaze trace lasts"));
  }
  CHECK(following("2,3\n").says("the gaze trace lasts 1 frames, and the input 3"));
}

TEST_CASE_FIXTURE(Traced, "a trace that could mean something else is refused") {
  make_video("Cmono", 384);
  for (const auto& [trace, words] : {std::pair{"0,2,3\n1,4,5\n", "names its columns"},
                                     {"time,x,y\n0,2,3\n2,4,5\n", "time_s or time_ms"},
                                     {"ts,x,y\n0,2,3\n2,4,5\n", "time_s or time_ms"},
                                     {"time_s,x,y\n1700000000,2,3\n", "the video's first frame"},
                                     {"time_s,x,y\n1,2,3\n0,2,3\n", "line 3"},
                                     {"system_time_us,x,y\n1,2,3\n", "is not understood"},
                                     {"x,y\n0.5,0.4\n1.7,0.2\n0.4,0.6\n", "in pixels"},
                                     {"x,y\n2,three\n", "line 2: 'three' is no number"},
                                     {"x,y\n20,5,12,5\n", "more cells"},
                                     {"x,y\n,\n", "has a position"},
                                     {"", "no samples"}}) {
    save_text("gaze.csv", trace);
    check_refusal("glconv filter three.y4m out.y4m --device cpu --gaze-blur gaze.csv", 1, words);
  }
  save_text("gaze.csv", "time_s,x,y\n0,2,3\n");
  check_refusal("head -c 8 /dev/zero | glconv filter - out.raw --raw 2x2:gray --gaze-blur gaze.csv", 1,
                "no frame rate");
}

}  // namespace glconv::test
