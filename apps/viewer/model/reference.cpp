#include "viewer/model/reference.hpp"

#include <algorithm>

#include "glconv/error.hpp"
#include "glconv/pixel.hpp"

namespace glconv::viewer {
namespace {

/// Empty unless every step is a plain convolution.
std::vector<Kernel> plain_kernels(const cli::Steps& steps) {
  if (steps.linear_light()) return {};
  std::vector<Kernel> kernels;
  for (const StepText& step : steps.list()) {
    if (step.kind->kernel == nullptr) return {};
    kernels.push_back(step.kind->kernel(step.values));
  }
  return kernels;
}

Image on_cpu(const cli::Steps& steps, const Image& input, std::optional<double> white,
             const std::filesystem::path& file) {
  const auto refuse = [] { throw Unsupported("a shader step has no CPU reference to compare with"); };
  if (std::ranges::count(steps.list(), "--shader", option_of) > 0) refuse();
  Pipeline pipeline(Device("cpu"));
  steps.append_to(pipeline);
  bind_inputs(pipeline, steps, file);
  Image result = pipeline.linear_light(steps.linear_light(), white).output_type(PixelType::f64)(input);
  // A formula may have called one.
  if (!std::ranges::all_of(pipeline.last_run().steps, &StepReport::validated)) refuse();
  return result;
}

}  // namespace

Reference reference_for(const cli::Steps& steps, const Image& original, std::optional<double> white,
                        double most_products, const std::filesystem::path& file) {
  const std::vector<Kernel> kernels = plain_kernels(steps);
  if (kernels.empty()) return {on_cpu(steps, original, white, file), "the CPU's variants"};

  Image image = convert(original, PixelType::f64);
  double products = 0;
  for (const Kernel& kernel : kernels) {
    products += static_cast<double>(kernel.size().area() * original.size().area()) * original.channels();
  }
  if (products > most_products) return {on_cpu(steps, image, white, file), "the CPU in float64"};
  for (std::size_t i = 0; i < kernels.size(); ++i)
    image = reference::convolve(image, kernels[i], steps.options_for(i));
  return {std::move(image), "the float64 reference"};
}

}  // namespace glconv::viewer
