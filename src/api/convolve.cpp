#include "api/default_device.hpp"
#include "core/values.hpp"
#include "glconv/convolver.hpp"
#include "ops/conv/problem.hpp"
#include "ops/conv/volume/problem.hpp"
#include "tune/tuner.hpp"

namespace glconv {

Image convolve(ImageView image, const Kernel& kernel, const ConvOptions& options) {
  // Never destroyed, like the device.
  static const Convolver* const convolver = new Convolver(default_device());
  return (*convolver)(image, kernel, options);
}

Image conv2(ImageView image, const Kernel& kernel, Shape shape) {
  return convolve(image, kernel, {.border = Border::zero(), .shape = shape, .color = ColorMode::each});
}

Image conv2(std::vector<double> column, std::vector<double> row, ImageView image, Shape shape) {
  return conv2(image, Kernel::separable(std::move(column), std::move(row)), shape);
}

TuneReport tune(const Device& device, ImageView sample, const Kernel& kernel, const ConvOptions& options,
                const PlanOptions& plan) {
  if (sample.channels() > 4) sample = sample.channel_range(0, 4);
  if (kernel.depth() == 1) sample = sample.plane(sample.depth() / 2);
  const auto search = [&](auto problem) {
    problem.time_on(sample);
    return tuner::tune(device.state(), problem, plan);
  };
  const PixelType output = arithmetic_type(sample.type());
  if (kernel.depth() > 1)
    return search(conv::volume::Problem(kernel, options, sample.format(), output, sample.size()));
  return search(conv::Problem(kernel, options, sample.format(), output, sample.size()));
}

}  // namespace glconv
