// Formulas as text: the grammar, the errors, and the way back.
#include <filesystem>
#include <numbers>

#include <doctest/doctest.h>

#include "graph/formulas.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"

namespace glconv::test {
namespace {

Pipeline on_cpu(const std::string& text) { return Pipeline::parse(text, Device("cpu")); }

/// For an input whose one pixel is 3.
double value_of(const std::string& text) { return on_cpu(text)(Image({{3}}, PixelType::f64)).at(0, 0); }

void check_error(const std::string& text, const std::string& part) {
  CAPTURE(text);
  CHECK_THROWS_WITH_AS(value_of(text), doctest::Contains(part.c_str()), InvalidArgument);
}

}  // namespace

TEST_CASE("arithmetic binds as in Python") {
  const std::vector<std::pair<std::string, double>> cases = {{"in + 2 * 4", 11},
                                                             {"in - 1 - 1", 1},
                                                             {"-in ** 2", -9},
                                                             {"2 ** in ** 2", 512},
                                                             {"in ** -1 * 6", 2},
                                                             {"-in // 2", -2},
                                                             {"-in % 2", 1},
                                                             {"in % -2", -1},
                                                             {"12 / in / 2", 2},
                                                             {"1 < in < 4", 1},
                                                             {"4 > in > 3", 0},
                                                             {"not in == 2", 1},
                                                             {"in > 2 and in > 5", 0},
                                                             {"in > 5 or in > 2", 1},
                                                             {"(in > 2) & (in < 5)", 1},
                                                             {"~(in > 2) | (in < 0)", 0},
                                                             {"5 if in > 3 else 6 if in < 3 else 7", 7},
                                                             {"in * 1e-1 + .5", 0.8},
                                                             {"in * pi", 3 * std::numbers::pi},
                                                             {"max(in, 1, 7, 2)", 7},
                                                             {"max(in)", 3},
                                                             {"x + y + width + height", 2},
                                                             {"in[-1]", 3},
                                                             {"x = 4; in + x", 7},
                                                             {"a = in\na = a * a\na + a", 18},
                                                             {"result = in + 1", 4}};
  for (const auto& one : cases) {
    const auto& [text, expected] = one;
    CAPTURE(one.first);
    CHECK(value_of(text) == doctest::Approx(expected).epsilon(1e-14));
    CHECK(value_of(on_cpu(text).text()) == doctest::Approx(expected).epsilon(1e-14));
  }
}

TEST_CASE("a formula reads the same however it was saved") {
  for (const std::string text :
       {"a = in * 2\nconvolve(a, [1 2; 3 4])", "\uFEFFa = in * 2\r\nconvolve(a, [1 2; 3 4])\r\n\r\n",
        "a = in * 2\rconvolve(a, [1 2\r3 4])\r",
        "# f\xFCr\n\ta\u00a0= in * \\ \n 2 # twice; or so\n;;convolve(a,\n [1, 2 # top]\n 3, 4],\n)",
        "a = in * 2; convolve(a, kernel=[[1, 2], [3, 4]], anchor=none)",
        "k = [2 4; 6 8] / 2\nconvolve(in * 2, k)"}) {
    CAPTURE(text);
    CHECK(value_of(text) == 60);
  }
}

TEST_CASE("errors give the line, the column and the nearest name") {
  check_error("a = in\n  gausian(a)",
              "formula:2:3: there is no function 'gausian'; did you mean 'gaussian'?");
  check_error("gaussian(in, sgima=2)", "did you mean 'sigma'?");
  check_error("detail = in\n2 * detial", "formula:2:5: nothing is called 'detial'; did you mean 'detail'?");
  check_error("gaussian(in, sigma=-1)", "formula:1:1:");
  check_error("gaussian(in, border=reflect)", "symmetric");
  check_error("gaussian(in, sigma=in)", "sigma has to be a number, not an image");
  check_error("gaussian(2)", "needs an image");
  check_error("hypot(in)", "hypot(a, b)");
  check_error("sqrt(in, in)", "too many");
  check_error("gaussian(in, 1, sigma=1)", "twice");
  check_error("box(in, border=\"\"\"a\nb\"\"\")", "'a b'");
  check_error("in > 1 & in < 200", "bind tighter");
  check_error("in ^ 2", "formula:1:4: write **");
  check_error("in \u2212 2", "formula:1:4: write -");
  check_error("(in + 1", "')' should come here, but the formula ends");
  check_error("in +\n2", "formula:1:5:");
  check_error("convolve(in, [1 2", "formula:1:14: this bracket is not closed");
  check_error("convolve(in, 'sobel)", "quote is not closed");
  check_error("convolve(in, [1 2; 3])", "formula:1:14:");
  check_error("in = in * 2", "cannot name");
  check_error("in * 2\nin * 3", "formula:1:1: this result is not used");
  check_error("1 + 2", "has to be an image");
  check_error("# nothing", "empty");
  check_error("sobel", "call it");
  check_error("in * 1.2.3", "no number");
  check_error(std::string("i\0n\0", 4), "UTF-8");
  check_error("a = 1\nin[1]", "formula:2:3: channel: there is no channel 1");
  check_error("in + resize(in, size=4x2)", "formula:1:4: add: its images are 1x1 and 4x2");
  check_error("in + image('flat.png')", "cannot read files");
}

TEST_CASE("formulas end at their limits, and are right up to them") {
  const auto repeated = [](const std::string& part, int times) {
    std::string text;
    for (int i = 0; i < times; ++i) text += part;
    return text;
  };
  CHECK(value_of(repeated("(", 99) + "in" + repeated(")", 99)) == 3);
  for (const char* opener : {"(", "-", "not ", "abs(", "2 ** ", "1 if in else "})
    check_error(repeated(opener, 5000) + "in", "nested");
  CHECK(value_of("in" + repeated(" + 1", 5000)) == 5003);
  CHECK(value_of(on_cpu("in" + repeated(" + 1", 500)).text()) == 503);
  check_error("in" + repeated("+1", 20001), "over 20000 operations");
}

TEST_CASE("a pipeline that was built step by step gives a text with the same result") {
  const Image image = noise_image({37, 23}, {PixelType::u8, 3});
  const Image mask = convert(noise_image({37, 23}, {PixelType::u8}), PixelType::u8, 1, -128);
  Pipeline pipeline{Device("cpu")};
  pipeline
      .convolve(kernels::gaussian(1.3),
                {.border = Border::constant(7.5), .anchor = glm::ivec2(1, 2), .scale = 0.9})
      .convolve(LiveKernel(Kernel{{1, 2}, {0.1, 4}}),
                {.border = {BorderMode::wrap}, .correlate = true, .normalize = true})
      .then(steps::unsharp_mask(1.1, 0.3))
      .then(steps::fill({1, NAN, 3}, mask))
      .then(steps::gaze_blur(Gaze{.x = 3, .y = 4.5F, .slope = 0.1F}))
      .linear_light()
      .output_type(PixelType::u16);
  Pipeline again = on_cpu(pipeline.text());
  CHECK(again.inputs() == std::vector<std::string>{"in", "image"});
  CHECK(again.text() == pipeline.text());
  CHECK(largest_difference(again.bind("image", mask)(image), pipeline(image)) <= 1);
  CHECK(again.output_format(image.format()).type == PixelType::u16);
}

TEST_CASE("a shader's text and values go into the formula" * doctest::test_suite("core")) {
  UserShader shader(
      "uniform vec2 gain;\nvec4 pixel(ivec2 at) { return gain.x * source(at) + gain.y * flow(at) - last(at); "
      "}");
  shader.set("gain", {2, 10});
  const Node in = Node::input();
  Pipeline pipeline(gl_device());
  pipeline.then(steps::shader(shader, {.images = {{"flow", in + 1}, {"last", in * in}}}));
  const Image image({{1, 2}}, PixelType::f32);
  check_values(pipeline(image), {{21, 30}});
  check_values(Pipeline::parse(pipeline.text(), gl_device())(image), {{21, 30}});
}

TEST_CASE("nodes in C++ are those of the text") {
  const Node in = Node::input();
  const Node detail = in - nodes::gaussian(in, 3);
  Pipeline built{Device("cpu")};
  built.then(detail / (nodes::sqrt(nodes::gaussian(detail * detail, 3)) + 1));
  const Image image = noise_image({61, 40}, {PixelType::u8});
  CHECK(same_bytes(built(image), on_cpu(example_formula("local_contrast"))(image)));
}

TEST_CASE("stored formulas keep their meaning") {
  const Image in({{1, 2, 3}, {4, 5, 6}}, PixelType::f32);
  using Rows = std::initializer_list<std::initializer_list<double>>;
  const auto check = [&](const std::string& name, std::initializer_list<Rows> expected) {
    Pipeline pipeline = on_cpu(text_of_file(GLCONV_STORED_FORMULAS "/" + name + ".txt"));
    std::vector<Image> inputs = {in, convert(in, PixelType::f32, 10)};
    inputs.resize(pipeline.inputs().size());
    const std::vector<Image> results = run_on(pipeline, inputs);
    REQUIRE(results.size() == expected.size());
    for (std::size_t i = 0; i < results.size(); ++i)
      check_close(results[i], Image(expected.begin()[i], PixelType::f64), 3e-7);
  };
  check("grammar",
        {{{8, 22, 6}, {42, 53, 5}}, {{-0.9, -0.6, 2.7}, {-0.3, 1.3, 5.3}}, {{5, 4, 5}, {11, 10, 10}}});
  check("functions", {{{8.6666667, 10, -0.66666667}, {17.666667, 16, 2.3333333}},
                      {{5, 11, 16.5}, {38, 59, 59.5}},
                      {{25.5, 33.5, 36.5}, {38.5, 40.5, 37.5}},
                      {{0.08698374, 0.65241796, 0.068935931}, {0.16820073, 0.31317306, 0.51885122}}});
}

TEST_CASE("every function has help, and every example reads back from its own text") {
  for (const FunctionInfo& function : functions()) {
    CAPTURE(function.name);
    CHECK_FALSE(function.summary.empty());
    for (const ParameterInfo& parameter : function.parameters)
      CHECK((parameter.kind <= ParameterInfo::Kind::images || !parameter.summary.empty()));
  }
  for (const auto& file : std::filesystem::directory_iterator(GLCONV_EXAMPLES "/formulas")) {
    Pipeline pipeline = on_cpu(example_formula(file.path().stem()));
    Pipeline again = on_cpu(pipeline.text());
    CAPTURE(pipeline.text());
    CHECK(again.text() == pipeline.text());
    const std::vector<Image> inputs = inputs_for(pipeline, {30, 20});
    CHECK(same_bytes(run_on(again, inputs).front(), run_on(pipeline, inputs).front()));
  }
}

}  // namespace glconv::test
