#include <doctest/doctest.h>

#include "glconv/error.hpp"
#include "glconv/io.hpp"
#include "io/files.hpp"
#include "support/scratch_folder.hpp"
#include "viewer/model/file_watch.hpp"
#include "viewer/model/filter_job.hpp"
#include "viewer/model/reference.hpp"
#include "viewer/model/statistics.hpp"

namespace glconv::viewer {
namespace {

Design design_of(const Words& kernels) {
  Design design;
  for (const std::string& kernel : kernels) design.steps.list().push_back(make_step("--kernel", {kernel}));
  return design;
}

}  // namespace

TEST_CASE("a dropped text file is a formula or a kernel, by what it holds") {
  const test::ScratchFolder folder;
  test::put(folder / "a.txt", "# in rows\n1 2e3\n");
  CHECK(option_of(*step_for_file(folder / "a.txt")) == "--kernel");
  test::put(folder / "a.txt", "255 - in\n");
  CHECK(option_of(*step_for_file(folder / "a.txt")) == "--pipeline");
}

TEST_CASE("a formula's settings change its pipeline without building it again") {
  Design design;
  design.steps.list() = {make_step("--formula", {"g = parameter(2, low=1); g * in"})};
  Pipeline pipeline(Device("cpu"));
  const cli::Steps::Findings findings = design.steps.append_to(pipeline);
  const kernels::Parameter slider = slider_for(findings.parameters[0][0]);
  CHECK(std::pair(slider.low, slider.high) == std::pair(1.0, 8.0));
  const Words structure = design.structure();
  for (const auto& [text, value] : {std::pair("5", 5), {"", 2}}) {
    set_parameter(design.steps.list()[0], "g", text);
    CHECK(design.structure() == structure);
    design.steps.set_parameters(pipeline, findings);
    CHECK(pipeline.parameters()[0].value == value);
  }
}

TEST_CASE("editing a generator keeps its other values") {
  GeneratorCall call = *GeneratorCall::parse("gaussian: size=9x5, sigma=2");
  call.set("sigma", "1,5");
  CHECK(call.text() == "gaussian:size=9x5,sigma=1.5");
  call.set("size", "");
  CHECK(call.text() == "gaussian:sigma=1.5");
  CHECK(!GeneratorCall::parse("weights.txt"));
}

TEST_CASE("every slider gives a kernel at its ends and between, and its knob stays where it was put") {
  for (const kernels::Generator& generator : kernels::generators()) {
    for (const kernels::Parameter& parameter : generator.parameters) {
      for (const double place : {0.0, 0.37, 1.0}) {
        GeneratorCall call = *GeneratorCall::parse(generator.name);
        call.set(parameter.name, slider_value(parameter, place));
        CAPTURE(call.text());
        CHECK_NOTHROW(parse_kernel(call.text()));
        if (parameter.kind != kernels::Parameter::Kind::real) continue;
        CHECK(std::abs(slider_place(parameter, std::stod(call.value(parameter.name))) - place) < 0.02);
      }
    }
  }
}

TEST_CASE("the grid's weights read back exactly, and resizing keeps the centre") {
  const Kernel kernel = kernels::random({3, 2});
  CHECK(parse_kernel(literal_of(kernel)) == kernel);
  CHECK(literal_of(resized({{1, 2, 3}}, {4, 2})) == "[0 0 0 0; 0 1 2 3]");
  CHECK(literal_of(resized({{1, 2, 3}}, {1, 1})) == "[2]");
}

TEST_CASE("the command line has every step and option") {
  Design design = design_of({"sobel", "[1 2]"});
  design.steps.options() = {
      Border::constant(3), Shape::same, ColorMode::luma, true, glm::ivec2(1, 0), true, 0.5, -1};
  design.variant = "cpu/*";
  CHECK(FilterJob{"-a.png", "b c.npy", design, PixelType::i32, 2, "cpu"}.command_line() ==
        "glconv filter ./-a.png 'b c.npy' -k sobel -k '[1 2]' --border constant=3 --color luma --correlate "
        "--anchor 1,0 --normalize --scale 0.5 --offset -1 --variant 'cpu/*' --page 2 --device cpu --out-type "
        "f64");
  CHECK(FilterJob{"a.png", "b.png", design_of({"box"})}.command_line() == "glconv filter a.png b.png -k box");
}

TEST_CASE("a dropped shader becomes a step, whose parameters are set one by one") {
  CHECK(!step_for_file("photo.png"));
  CHECK(option_of(*step_for_file("WEIGHTS.CSV")) == "--kernel");
  StepText step = *step_for_file("warp.glsl");
  set_parameter(step, "gain", "1");
  set_details(step, "--second", {"my map.npy"});
  set_parameter(step, "gain_y", "3");
  set_parameter(step, "gain", "2");
  CHECK(shell_line(step.values) == "warp.glsl --set gain_y=3 --set gain=2 --second 'my map.npy'");
}

TEST_CASE("only a change of weights keeps the structure") {
  Design design = design_of({"gaussian:sigma=1"});
  CHECK(design.structure() == design_of({"box"}).structure());
  CHECK(design.structure() != design_of({"box", "box"}).structure());
  design.steps.options().border = Border::zero();
  CHECK(design.structure() != design_of({"box"}).structure());
}

TEST_CASE("saving keeps full precision, says what is clipped, and spares the original") {
  const test::ScratchFolder folder;
  write_image(folder / "in.png", Image({{1, 255}}, PixelType::u8));
  const auto save = [&](const std::string& name) {
    return FilterJob{folder / "in.png", folder / name, design_of({"[1.5]"}), PixelType::u8, {}, "cpu"}.run();
  };
  save("out.npy");
  CHECK(read_image(folder / "out.npy").at(1, 0) == 382.5);
  CHECK(save("out.png").find("clipped") != std::string::npos);
  CHECK_THROWS_AS(save("./in.png"), InvalidArgument);
  CHECK(read_image(folder / "in.png").at(0, 0) == 1);
}

TEST_CASE("the reference applies the steps in turn, however large they are") {
  Design design = design_of({"[1 1]", "[1; 10]"});
  design.steps.options() = {.border = Border::zero(), .scale = 2};
  const Image original({{1, 2}, {3, 4}}, PixelType::u8);
  const Image expected({{74, 48}, {140, 80}}, PixelType::f64);
  CHECK(compare(reference_for(design.steps, original).image, expected).worst_error == 0);
  const Reference quick = reference_for(design.steps, original, {}, 0);
  CHECK(quick.source == "the CPU in float64");
  CHECK(compare(quick.image, expected).worst_error < 1e-10);
}

TEST_CASE("a saved file is reported once, after it has come to rest") {
  const test::ScratchFolder folder;
  const std::string name = folder / "weights.txt";
  FileWatch watch;
  watch.watch({name, "sobel"});
  CHECK(watch.changed().empty());
  test::put(name, "1");
  CHECK(watch.changed().empty());
  test::put(name, "1 2 1");
  CHECK(watch.changed().empty());
  CHECK(watch.changed() == Words{name});
  CHECK(watch.changed().empty());
}

}  // namespace glconv::viewer
