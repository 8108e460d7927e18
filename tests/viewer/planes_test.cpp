// One plane at a time, against what the command makes of the whole file.
#include <doctest/doctest.h>

#include "cli/formula.hpp"
#include "support/compare.hpp"
#include "viewer/model/keys.hpp"
#include "viewer/viewer.hpp"
#include "viewer/work/plane_job.hpp"

namespace glconv::viewer {
namespace {

struct Files : test::Shell {
  std::shared_ptr<Original> open(const std::string& name, const ReadOptions& options = {}) const {
    return std::make_shared<Original>(here / name, options);
  }

  /// From the last page to the first, so that each has to be looked for.
  void check_planes(const std::string& name, const std::string& formula, const std::string& options,
                    double tolerance) const {
    CAPTURE(name);
    CAPTURE(formula);
    succeed(fmt::format("glconv filter {0} out-{0} -e '{1}' {2}", name, formula, options));
    Subject subject{open(name), {}, {formula}};
    const auto expected = open("out-" + name);
    subject.design.inputs.places()["other"] = here / name;
    FurtherFiles further;
    Pipeline pipeline(Device("cpu"));
    pipeline.then(cli::Formula::from_text(formula).step);
    for (int page = subject.original->count_pages() - 1; page >= 0; --page) {
      Navigation navigation(subject.original->contents(), page);
      if (subject.original->is_in_color(navigation.place().series)) navigation.choose_series(1);
      subject.place = navigation.place();
      PlaneJob job(pipeline, subject, further);
      Image result(job.result().size, job.result().format.with(PixelType::f32));
      job.run(result);
      CHECK(test::largest_difference(result, *expected->read(page).image) <= tolerance);
    }
  }

  std::filesystem::path here = succeed("printf %s \"$PWD\"").out;
};

}  // namespace

TEST_CASE_FIXTURE(Files, "each plane is what the command gives, under 3-D steps too") {
  save_text("stack.npy", test::npy_of("2, 4, 6, 8", noise_image({8, 48}, {PixelType::u16})));
  succeed("glconv filter stack.npy stack.tif -k [1] --axes tzyx");
  save("cube.fits", noise_image({8, 6, 4}, {PixelType::f32}));
  check_planes("stack.npy", "gaussian(in, sigma=1, sigma_z=0.5, border=wrap)", "--axes tzyx --out-type f32",
               1e-3);
  check_planes("stack.tif", "median(in, size=3x3x3) + noise(in)", "--out-type f32", 1e-3);
  check_planes("stack.tif", "other = input(); box(in) - other + noise(in)",
               "--input other=stack.tif --out-type f32", 1e-3);
  check_planes("cube.fits", "richardson_lucy(in, \"box:size=3x3x3\", iterations=2)", "", 1e-2);
}

TEST_CASE_FIXTURE(Files, "a movie's chroma is filtered about its neutral value, as the command does") {
  std::string movie = "YUV4MPEG2 W4 H2 F25:1 C420jpeg\n";
  for (const char* frame : {"abcdefghijkl", "mnopqrstuvwx", "ABCDEFGHIJKL"})
    movie += std::string("FRAME\n") + frame;
  save_text("movie.y4m", movie);
  check_planes("movie.y4m", "convolve(in, [0.25 0.25])", "", 0.5);
  const Navigation navigation(open("movie.y4m")->contents(), 4);
  CHECK(series_title(navigation.series()) == "U");
  CHECK(navigation.axis(0).kind == Axis::Kind::time);
  CHECK(navigation.axis(0).index == 1);
}

TEST_CASE_FIXTURE(Files, "a movie is shown in colour, and so is its result") {
  // BT.601's red, at the studio levels 81, 90 and 240.
  save_text("red.y4m", "YUV4MPEG2 W2 H2 F25:1 C420jpeg\nFRAME\nQQQQZ\xF0");
  const Subject subject{open("red.y4m"), {}, {"box(in)"}};
  Pipeline pipeline = Pipeline::parse(subject.design.formula, Device("cpu"));
  FurtherFiles further;
  Image result({2, 2}, {PixelType::f32, 3});
  PlaneJob(pipeline, subject, further).run(result);
  const Image red = test::flat({2, 2}, {255, 0, 0});
  CHECK(test::largest_difference(*subject.original->read_shown({}).image, red) <= 1);
  CHECK(test::largest_difference(result, red) <= 1);
}

TEST_CASE_FIXTURE(Files, "an array's shape suggests its axes, which the command is then told") {
  for (const auto& [shape, axes] : {std::pair("8, 6, 3", ""),
                                    {"3, 6, 8", "zyx"},
                                    {"6, 6, 6", "zyx"},
                                    {"8, 9, 5", "yxc"},
                                    {"2, 5, 6, 3", "zyxc"}}) {
    int values = 1;
    for (const double length : cli::to_reals(shape)) values *= static_cast<int>(length);
    save_text("a.npy", test::npy_of(shape, Image({values, 1}, {PixelType::u16})));
    CHECK(open("a.npy")->options().axes == axes);
  }
  CHECK(open("a.npy", {.axes = "tcyx"})->count_pages() == 10);
  CHECK_THROWS_WITH(open("a.npy", {.page = 2}), doctest::Contains("there are 2"));
}

TEST_CASE_FIXTURE(Files, "keys stop at the ends of an axis, and playing goes round along time") {
  save_text("a.npy", test::npy_of("2, 3, 5, 5", Image({150, 1}, {PixelType::u16})));
  ViewState view{{open("a.npy")->contents(), 0}};
  for (const auto& [key, page] : {std::pair(",", 0), {"]", 3}, {"]", 3}, {"'", 3}}) {
    press_key(view, key);
    CHECK(view.navigation.page() == page);
  }
  CHECK(!view.navigation.page_beyond({0, {0, 0}}));
  press_key(view, "Enter");
  const Clock::time_point now = Clock::now();
  CHECK(view.navigation.play(now));
  CHECK(view.navigation.page() == 0);
  CHECK(!view.navigation.play(now));
}

}  // namespace glconv::viewer
