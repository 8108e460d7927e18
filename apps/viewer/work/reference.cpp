#include "viewer/work/reference.hpp"

#include "cli/formula.hpp"
#include "glconv/error.hpp"
#include "glconv/pixel.hpp"
#include "viewer/model/convolution.hpp"
#include "viewer/work/plane_job.hpp"

namespace glconv::viewer {

Reference reference_for(const Subject& subject, double most_products) {
  if (Outline(subject.design.formula).find_call("shader") != nullptr)
    throw Unsupported("a shader step has no CPU reference to compare with");
  const Step step = cli::Formula::from_text(subject.design.formula).step;
  Pipeline pipeline(Device("cpu"));
  FurtherFiles further;
  PlaneJob job(pipeline.then(step), subject, further);
  const Image& original = *job.slices().front().image;

  const std::vector<Convolution> chain = job.is_plain() && !subject.design.linear_light
                                             ? convolutions_in(step, pipeline.given_pixel_size())
                                             : std::vector<Convolution>();
  double products = 0;
  for (const Convolution& one : chain)
    products += static_cast<double>(one.kernel.size().area() * original.size().area()) * original.channels();
  if (chain.empty() || products > most_products) {
    Image result = Image::uninitialized(job.result().size, job.result().format.with(PixelType::f64));
    job.run(result);
    return {std::move(result), chain.empty() ? "the CPU's variants" : "the CPU in float64"};
  }
  Image image = convert(original, PixelType::f64);
  for (Convolution one : chain) {
    if (one.options.missing == Missing::automatic) one.options.missing = pipeline.missing_mode();
    image = reference::convolve(image, one.kernel, one.options);
  }
  return {std::move(image), "the float64 reference"};
}

}  // namespace glconv::viewer
