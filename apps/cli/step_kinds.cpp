// The options that add a step.
#include "cli/step_kinds.hpp"

#include <cmath>

#include "cli/output.hpp"
#include "cli/registered.hpp"
#include "glconv/io.hpp"
#include "glconv/kernel_files.hpp"
#include "glconv/kernels.hpp"

namespace glconv::cli {
namespace {

using Values = Arguments::Values;

constexpr const char* traced_x = "traced_gaze_x";
constexpr const char* traced_y = "traced_gaze_y";

std::vector<double> load_vector(const std::string& argument) {
  const Kernel kernel = load_kernel(argument);
  if ((kernel.width() != 1 && kernel.height() != 1) || kernel.depth() != 1) {
    refuse("--separable takes two vectors, but '{}' is {}; give a matrix to -k", argument,
           to_string(kernel.size()));
  }
  return kernel.weights();
}

/// The table of functions knows its parameters and their defaults.
Step variable_blur(const std::vector<Argument>& positional, const StepText& step,
                   const ConvOptions& options) {
  if (options.border.mode != BorderMode::replicate ||
      (options.color != ColorMode::automatic && options.color != ColorMode::weighted)) {
    refuse(
        "a variable blur replicates the border and weights colour by alpha; leave out --border and --color");
  }
  NamedArguments named;
  for (const auto& [name, text] : step.settings()) named.emplace_back(name, to_real(text));
  return call(step.kind->function, positional, named);
}

Step gaze_blur(const StepText& step, const ConvOptions& options) {
  if (follows_gaze_trace(step))
    return variable_blur({Node::input(), Node::parameter(traced_x, 0), Node::parameter(traced_y, 0)}, step,
                         options);
  const std::vector<double> point = to_reals(step.values[0]);
  if (point.size() != 2) refuse("--gaze-blur takes X,Y or a CSV file, not '{}'", step.values[0]);
  return variable_blur({Node::input(), point[0], point[1]}, step, options);
}

/// Paint programs save a grey picture in colour, too.
Image read_grey(const std::string& file) {
  const Image image = read_image(file);
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      for (int channel = 1; channel < image.format().color_channels(); ++channel) {
        if (image.at(x, y, channel) == image.at(x, y) || std::isnan(image.at(x, y))) continue;
        throw Error(
            fmt::format("{}: a blur map has to be grey, but its channels differ at {},{}", file, x, y));
      }
    }
  }
  return Image(image.view().channel_range(0, 1));
}

Step map_blur(const StepText& step, const ConvOptions& options) {
  return variable_blur({Node::input(), Node(SideImage(read_grey(step.values[0])))}, step, options);
}

Step shader(const StepText& step, const ConvOptions& options) {
  const UserShader code = shader_of(step);
  ShaderOptions own{.border = options.border};
  const Values seconds = step.details("--second");
  if (seconds.size() > 1)
    refuse("a --shader takes one --second image, not {}; name the others with --image", seconds.size());
  if (!seconds.empty()) own.second = read_image(seconds[0]);
  for (const std::string& text : step.details("--image")) {
    const auto [name, file] = to_assignment(text, "--image takes NAME=FILE");
    own.images.emplace_back(name, Node(SideImage(read_image(file))));
  }
  return steps::shader(code, own);
}

const Registered<StepKind> kernel_step({
    .place = 10,
    .usage = {"-k,--kernel", "KERNEL",
              "Convolve with a generator (gaussian:sigma=2), a literal\n"
              "('[1 2 1; 0 0 0; -1 -2 -1]') or a file; see 'glconv kernel --help'"},
    .kernel = [](const Values& values) { return load_kernel(values[0]); },
    .weights = [](const Values& values) { return load_kernel_argument(values[0]); },
});

const Registered<StepKind> formula_step({
    .place = 12,
    .usage = {"-e,--formula", "TEXT",
              "A formula, as in 'in - gaussian(in, sigma=3)'; see 'glconv functions'"},
    .formula = [](const Values& values) { return Formula::from_text(values[0]); },
});

const Registered<StepKind> formula_file_step({
    .place = 14,
    .usage = {"--pipeline", "FILE", "A formula from a file"},
    .formula = [](const Values& values) { return Formula::from_file(values[0]); },
});

const Registered<StepKind> separable_step({
    .place = 20,
    .usage = {"--separable", "U V", "Convolve with U down the columns and V along the rows"},
    .kernel =
        [](const Values& values) {
          return Kernel::separable(load_vector(values[0]), load_vector(values[1]));
        },
});

const Registered<StepKind> unsharp_step({
    .place = 30,
    .usage = {"--unsharp", "SIGMA AMOUNT", "Add AMOUNT times the image less its Gaussian blur"},
    .kernel =
        [](const Values& values) { return kernels::unsharp_mask(to_real(values[0]), to_real(values[1])); },
});

const Registered<StepKind> gaze_step({
    .place = 40,
    .usage = {"--gaze-blur", "X,Y", "In place of X,Y, a CSV file with x and y for each frame or time_s"},
    .function = "gaze_blur",
    .make = gaze_blur,
});

const Registered<StepKind> map_step({
    .place = 50,
    .usage = {"--map-blur", "FILE", {}},
    .function = "map_blur",
    .make = map_blur,
});

const Registered<StepKind> shader_step({
    .place = 60,
    .usage = {"--shader", "FILE", "Run your own GLSL function vec4 pixel(ivec2 at); it is not validated"},
    .make = shader,
    .details = {"--set", "--second", "--image"},
});

}  // namespace

bool follows_gaze_trace(const StepText& step) {
  return step.kind->make == gaze_blur &&
         step.values[0].find_first_not_of("0123456789+-.,eE ") != std::string::npos;
}

void look_at(Pipeline& pipeline, const GazeTrace::Sample& sample) {
  // A later step may leave the blur unused.
  if (std::ranges::count(pipeline.parameters(), traced_x, &PipelineParameter::name) > 0)
    pipeline.set(traced_x, sample.x).set(traced_y, sample.y);
}

UserShader shader_of(const StepText& step) {
  UserShader shader = UserShader::load(step.values[0]);
  for (const auto& [name, text] : step.settings()) {
    const bool truth = text == "true" || text == "false";
    shader.set(name, truth ? std::vector{text == "true" ? 1.0 : 0.0} : to_reals(text));
  }
  return shader;
}

}  // namespace glconv::cli
