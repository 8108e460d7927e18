#include "ops/conv/problem.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/random.hpp"
#include "ops/conv/cpu/variants.hpp"
#include "ops/conv/expect.hpp"
#include "ops/conv/gl/variants.hpp"
#include "ops/probe_images.hpp"

namespace glconv::conv {
namespace {

/// An input that gives about this much output, or fewer rows and then columns where that takes too long.
Size probe_size(const Spec& spec, Size output, double most_products) {
  constexpr double shortest_side = 9;
  const Size taps = spec.taps.size();
  const double per_lane =
      spec.terms.empty() ? static_cast<double>(taps.area()) : 8.0 * (taps.width + taps.height);
  const double pixels = most_products / (per_lane * spec.lanes());
  const double height = std::clamp<double>(pixels / output.width, shortest_side, output.height);
  const double width = std::clamp<double>(pixels / height, shortest_side, output.width);
  return {static_cast<int>(width) + std::max(-spec.growth.x, 0),
          static_cast<int>(height) + std::max(-spec.growth.y, 0)};
}

/// The brightest that a probe goes.
double glaring(PixelType type) { return std::min(1e9, highest_value(type)); }

Image painted(Size size, Format format, FunctionRef<double(int x, int y)> level) {
  Image image = Image::uninitialized(size, format);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) set_pixel(image, x, y, level(x, y));
  }
  return image;
}

/// Images on which an error that follows the brightest pixel, or that has no cause under the kernel, shows.
std::vector<std::pair<std::string, Image>> uneven_images(Size size, Format format) {
  const double bright = glaring(format.type);
  const double dim = is_integer(format.type) ? 1 : 0.01;
  Random random(1);
  const auto sparse = [&](int x, int y) {
    return x < size.width / 4 && y < size.height / 2 && random.uniform() < 0.2 ? random.uniform(1, 200) : 0;
  };
  const auto slope = [&](int x, int) {
    return dim * std::pow(bright / dim, 1.0 * x / size.width) * random.uniform(0.7, 1);
  };
  const auto halves = [&](int, int y) {
    return (y < size.height / 3 ? 5e4 : 3 * dim) * random.uniform(0.5, 1);
  };
  const auto counts = [&](int x, int y) { return x + y < size.width ? random.integer(200, 201) : 0; };
  std::vector<std::pair<std::string, Image>> images;
  images.emplace_back("sparse dots", painted(size, format, sparse));
  images.emplace_back("a high dynamic range", painted(size, format, slope));
  images.emplace_back("a dark part beside a bright one", painted(size, format, halves));
  images.emplace_back("integer counts", painted(size, format, counts));
  return images;
}

}  // namespace

Problem::Problem(Kernel kernel, const ConvOptions& options, Format input, PixelType output, Size size,
                 bool weights_change, const FusedTones& fused)
    : kernel_(std::move(kernel)), options_(options), size_(size) {
  Spec spec = make_spec(kernel_, options, input, output, fused);
  spec.output_size(size);
  spec.weights_change = weights_change;
  // Weights that change may be zero next time, and that must not call for another plan.
  spec.has_zero_taps |= weights_change;
  spec_ = std::make_shared<const Spec>(std::move(spec));
}

// The output type is left out, so that what tune() finds with float output serves all of the same arithmetic.
std::string Problem::key() const {
  const Spec& spec = *spec_;
  return fmt::format("conv {} terms {} zeros {} changing {} on {} in {} {} border {} class {}{}",
                     to_string(spec.taps.size()), spec.terms.size(), spec.has_zero_taps, spec.weights_change,
                     to_string(spec.input), to_string(spec.arithmetic), to_string(spec.color),
                     static_cast<int>(spec.border.mode), tuner::size_class(size_),
                     spec.fused.load.curve != Curve::none ? " decoding" : "");
}

std::vector<tuner::Variant> Problem::cpu_variants() const { return conv::cpu_variants(spec_, size_); }

std::vector<tuner::Variant> Problem::shader_variants(gl::Context& context) const {
  return conv::shader_variants(context, spec_, size_);
}

tuner::Probe Problem::probe(std::string name, Image input, double most_products) const {
  tuner::Probe made{std::move(name), {}, {}};
  made.outputs.push_back(expect(input, kernel_, options_, spec_->output.type, most_products, spec_->fused));
  made.inputs.push_back(std::move(input));
  return made;
}

std::vector<tuner::Probe> Problem::probes() const {
  const Format format = spec_->input;
  const Size taps = spec_->taps.size();
  // Wide enough that the widest workgroups also occur away from both edges.
  const Size large =
      probe_size(*spec_, {1043 + std::min(taps.width, 256), 69 + std::min(taps.height, 64)}, 5e8);
  const Size small =
      probe_size(*spec_, {21 + 2 * std::min(taps.width, 40), 13 + 2 * std::min(taps.height, 40)}, 5e7);
  const glm::ivec2 middle(small.width / 2, small.height / 2);
  const auto levels = awkward_levels(format.type);

  std::vector<tuner::Probe> probes;
  probes.push_back(probe("noise", full_range_noise(large, format, 1), 5e5));
  Image impulse(small, format);
  set_pixel(impulse, middle.x, middle.y, levels[1]);
  probes.push_back(probe("an impulse", std::move(impulse), 2e5));
  for (const double level : levels)
    probes.push_back(probe("a flat field", flat_image(small, format, level), 2e4));

  Image bright = flat_image(small, format, 3);
  set_pixel(bright, 2, 2, glaring(format.type));
  probes.push_back(probe("a bright pixel", std::move(bright), 2e5));
  for (auto& [name, image] : uneven_images(small, format))
    probes.push_back(probe(name, std::move(image), 1e5));
  if (is_integer(format.type)) return probes;

  Image non_finite = full_range_noise(small, format, 2);
  set_pixel(non_finite, middle.x, middle.y, NAN);
  set_pixel(non_finite, 0, 1, INFINITY);
  set_pixel(non_finite, small.width - 2, small.height - 3, -INFINITY);
  probes.push_back(probe("NaN and Inf", std::move(non_finite), 3e5));
  return probes;
}

tuner::Probe Problem::workload() const {
  return probe(sample_ ? "the sample" : "noise", sample_ ? Image(*sample_) : noise_image(size_, spec_->input),
               4e6);
}

}  // namespace glconv::conv
