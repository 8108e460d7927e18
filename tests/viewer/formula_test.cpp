// What the controls do to a formula's text.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <set>

#include "cli/shell.hpp"
#include "glconv/error.hpp"
#include "support/compare.hpp"
#include "viewer/model/controls.hpp"
#include "viewer/model/edits.hpp"
#include "viewer/model/from_steps.hpp"
#include "viewer/model/kernel_text.hpp"
#include "viewer/work/live_pipeline.hpp"

namespace glconv::viewer {
namespace {

/// For the first call.
std::string with(const std::string& formula, std::string_view parameter, const std::string& value) {
  const Outline outline(formula);
  return with_argument(outline, outline.statements.back().calls[0], parameter, value);
}

Control control_of(const std::string& formula, std::string_view parameter) {
  const Outline outline(formula);
  for (const Control& control : controls_for(outline, outline.statements.back().calls[0], {})) {
    if (control.info.name == parameter) return control;
  }
  return {};
}

Image filtered(const std::string& formula, const Image& image) {
  return Pipeline::parse(formula, Device("cpu")).output_type(PixelType::f32)(image);
}

}  // namespace

TEST_CASE("an argument is changed where it stands, and the rest stays as written") {
  CHECK(with("gaussian( in ,2)  # soft", "sigma", "3") == "gaussian( in ,3)  # soft");
  CHECK(with("gaussian(abs(in), sigma=2)", "border", "wrap") == "gaussian(abs(in), sigma=2, border=wrap)");
  CHECK(with("gaussian(in, sigma=max(1, 2), size=5)", "sigma", "") == "gaussian(in, size=5)");
  CHECK(with("gaussian(in, sigma=2)", "fwhm", "4") == "gaussian(in, fwhm=4)");
  CHECK(with("resize(in, 0.5)", "scale", "2") == "resize(in, 2)");
  CHECK(with("g = in; guided(in, g, 4)", "epsilon", "9") == "g = in; guided(in, g, 9)");
}

TEST_CASE("any part of a formula can be outlined, and edited, while it is typed") {
  const std::string whole =
      "k = parameter(-2)\na = convolve(in, [1 2; 3 4], border=\"wrap\"); a[0] ** -k, (in)";
  for (std::size_t length = 0; length <= whole.size(); ++length) {
    const Outline outline(whole.substr(0, length));
    CAPTURE(outline.text);
    CHECK(outline.text.starts_with(showing(outline, "")));
    for (const std::size_t step : steps_of(outline)) {
      CHECK_NOTHROW(without_step(outline, step));
      CHECK_NOTHROW(swapped_with_next(outline, step));
      for (const Outline::Call& call : outline.statements[step].calls)
        CHECK_NOTHROW(controls_for(outline, call, {}));
    }
  }
  const Outline outline(whole);
  CHECK(outline.at(outline.numbers[0].span) == "-2");
  CHECK(outline.numbers[0].parameter == "k");
  CHECK(showing(outline, "").ends_with("a[0] ** -k"));
  CHECK(showing(outline, "a").ends_with("\"wrap\")"));
}

TEST_CASE("steps are added, swapped and removed") {
  const std::string three = chained(chained("box(in)", "sobel(in)"), "abs(in)");
  CHECK(three == "step1 = box(in)\nstep2 = sobel(step1)\nabs(step2)");
  CHECK(swapped_with_next(Outline(three), 1) == "step1 = box(in)\nstep2 = abs(step1)\nsobel(step2)");
  CHECK(without_step(Outline(three), 0) == "step2 = sobel(in)\nabs(step2)");
  CHECK(without_step(Outline(three), 2) == "step1 = box(in)\nstep2 = sobel(step1)");
  CHECK(without_step(Outline("a = box(in)\na = sobel(a)\na + 1"), 0) == "a = sobel(in)\na + 1");
  CHECK(!swapped_with_next(Outline("a = box(in)\nb = sobel(a)\na + b"), 0));
}

TEST_CASE("a formula that follows another means by its names what it did alone") {
  const Image image = noise_image({12, 10}, {PixelType::f32});
  const std::string first = "e = 3; a = resize(in, scale=0.5) * e";
  const std::string second = "a = in + e; a - in + width";
  CHECK(test::largest_difference(filtered(chained(first, second), image),
                                 filtered(second, filtered(first, image))) < 1e-4);
}

TEST_CASE("controls come from the table of operations") {
  CHECK(control_of("resize(in, scale=2)", "method").choices ==
        Words{"nearest", "linear", "cubic", "lanczos", "area"});
  CHECK(control_of("richardson_lucy(in, \"box\")", "method").choices == Words{"accelerated", "plain"});
  CHECK(control_of("convert(in, u8)", "type").choices.size() == 7);
  CHECK(control_of("sobel(in)", "transpose").kind == Control::Kind::flag);
  CHECK(control_of("sobel(in)", "border").is_minor);
  CHECK(!control_of("sobel(in, border=wrap)", "border").is_minor);
  CHECK(control_of("percentile(in, 30)", "percent").slider.high == 100);
  CHECK(slider_value(control_of("median(in, size=5)", "size").slider, 0.2) == "5");
}

TEST_CASE("every entry of the menu starts as a step that works, and has a name of its own") {
  const Image image = noise_image({16, 16, 3}, {PixelType::u8, 4, true});
  const Layout layout{image.size(), image.format()};
  std::set<std::string_view> names;
  for (const FunctionInfo& function : step_functions()) {
    const std::string formula = first_call(function, "in", {});
    CAPTURE(formula);
    CHECK(names.insert(function.name).second);
    if (function.name == "shader") {
      CHECK_NOTHROW(Step::parse(formula));
    } else {
      CHECK_NOTHROW(Pipeline::parse(formula, Device("cpu")).output_layouts({&layout, 1}));
    }
  }
  CHECK(names.contains("bilateral"));
}

TEST_CASE(
    "every generator's slider gives a kernel at its ends and between, and its knob stays where it was put") {
  for (const kernels::Generator& generator : kernels::generators()) {
    for (const kernels::Parameter& parameter : generator.parameters) {
      for (const double place : {0.0, 0.37, 1.0}) {
        GeneratorCall call = *GeneratorCall::parse(generator.name);
        call.set(parameter.name, slider_value(parameter, place));
        CAPTURE(call.text());
        CHECK_NOTHROW(Step::parse(kernel_call(call.text())));
        if (parameter.kind != kernels::Parameter::Kind::real) continue;
        CHECK(std::abs(slider_place(parameter, std::stod(call.value(parameter.name))) - place) < 0.02);
      }
    }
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

TEST_CASE("the grid's weights read back exactly, and resizing keeps the centre") {
  const Kernel kernel = kernels::random({3, 2});
  CHECK(parse_kernel(literal_of(kernel)) == kernel);
  CHECK(literal_of(resized({{1, 2, 3}}, {4, 2})) == "[0 0 0 0; 0 1 2 3]");
  CHECK(literal_of(resized({{1, 2, 3}}, {1, 1})) == "[2]");
}

TEST_CASE("a dragged number keeps its unit, and stays whole if it was") {
  CHECK(dragged_number("5", 9) == "7");
  CHECK(dragged_number("1.5", -8) == "1.3");
  CHECK(dragged_number("0.4um", 4) == "0.41um");
  CHECK(dragged_number("250", 4) == "260");
  CHECK(dragged_number("1e-3", 2) == "1e-3");
}

TEST_CASE("a number or a matrix that is dragged builds no further program, and gives the text's result") {
  const Device device("software");
  const Image image = noise_image({24, 16}, {PixelType::f32});
  LivePipeline live;
  std::int64_t programs = 0;
  for (const int step : {1, 2, 3, 4}) {
    const std::string formula = fmt::format("g = parameter({0})\ng * convolve(in, [1 {0} 2]) - {0}.5", step);
    CHECK(test::largest_difference(live.update(formula, device, {}, "", true)(image),
                                   filtered(formula, image)) < 0.01);
    if (step == 2) programs = device.counters().programs_built;
  }
  CHECK(device.counters().programs_built == programs);
  live.update("gaussian(in, sigma=1)", device, {}, "", true);
  live.update("gaussian(in, sigma=2)", device, {}, "", true);
  CHECK_THROWS_WITH_AS(live.update("gaussian(in, sigma=-1)", device, {}, "", true),
                       doctest::Contains("formula:1:1"), InvalidArgument);
}

TEST_CASE_FIXTURE(test::Shell, "the command line's steps give the same result as the formula made of them") {
  const std::filesystem::path here = succeed("printf %s \"$PWD\"").out;
  Image image = noise_image({20, 16}, {PixelType::f32, 3});
  image.set(5, 5, 0, NAN);
  save("in.npy", image);
  save("map.png", Image(noise_image({20, 16}, {PixelType::u8})));
  succeed("mkdir sub");
  save_text("sub/k \"1\".txt", "1 2 1\n");
  save_text("sub/f.txt", "\xEF\xBB\xBFg = parameter(1)\r\nconvolve(in, 'k \"1\".txt') * g\r\n");
  save_text("s.glsl",
            "uniform vec2 gain;\nvec4 pixel(ivec2 at) { return gain.y * source(at - 1) + second(at); }\n");
  const auto step = [](const char* option, Words values) {
    return cli::StepText{&step_kind(option), std::move(values)};
  };
  const std::vector<std::pair<std::vector<cli::StepText>, ConvOptions>> cases = {
      {{step("--kernel", {"log:sigma=1,size=5x3"}), step("--kernel", {"[1 2]", "--set", "shape=full"}),
        step("--separable", {"[1 2]", "[3 4 5]"}), step("--unsharp", {"1", "2"})},
       {.border = Border::constant(3),
        .color = ColorMode::luma,
        .correlate = true,
        .scale = 0.5,
        .offset = -1}},
      {{step("--kernel", {here / "sub/k \"1\".txt"}),
        step("--pipeline", {here / "sub/f.txt", "--set", "g=3"})},
       {.scale = 2, .missing = Missing::interpolate}},
      {{step("--gaze-blur", {"3,4", "--set", "slope=0.2"}),
        step("--map-blur", {here / "map.png", "--set", "scale=0.01"})},
       {}},
      {{step("--shader", {here / "s.glsl", "--set", "gain=1,2", "--second", here / "map.png"})},
       {.border = {BorderMode::wrap}}}};
  for (const auto& [list, options] : cases) {
    cli::Steps steps;
    steps.list() = list;
    steps.options() = options;
    steps.linear_light() = list.size() == 4;
    std::string words;
    for (const std::string& word : steps.words()) words += " '" + word + "'";
    write_formula(here / "sub/saved.txt", design_of(steps), {});
    CAPTURE(succeed("cat sub/saved.txt").out);
    succeed("glconv filter in.npy a.npy" + words +
            " && cd / && glconv filter $OLDPWD/in.npy $OLDPWD/b.npy --pipeline $OLDPWD/sub/saved.txt");
    CHECK(show("a.npy") == show("b.npy"));
  }
}

}  // namespace glconv::viewer
