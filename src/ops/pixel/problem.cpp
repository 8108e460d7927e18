#include "ops/pixel/problem.hpp"

#include <cmath>

#include <fmt/core.h>

#include "core/random.hpp"
#include "ops/pixel/cpu/variants.hpp"
#include "ops/pixel/gl/variants.hpp"
#include "ops/probe_images.hpp"
#include "reference/pixel.hpp"

namespace glconv::pixel {
namespace {

reference::Answer answer(const Spec& spec, std::span<const Image> inputs, int output, int x, int y,
                         int channel) {
  const PixelType type = spec.outputs[output].type;
  const auto from = [&](int input) {
    return reference::converted(inputs[input], x, y, channel, spec.tone, type);
  };
  if (spec.is_masked() && inputs[mask_input].at(x, y) == 0) return from(kept_input);
  switch (spec.operation) {
    case Operation::merge: return {inputs[channel].at(x, y)};
    case Operation::split: return {inputs[0].at(x, y, output)};
    case Operation::convert: return from(0);
    case Operation::masked_copy: return from(source_input);
    default: return {spec.value[spec.value.size() == 1 ? 0 : channel]};
  }
}

/// Values at the types' limits, that are not finite, that come out as ties, and all along a curve.
std::vector<double> hard_values(const Tone& tone) {
  std::vector<double> values = {NAN, INFINITY, -INFINITY, -0.0, 256, 65504, 65520, 3e9, -3e9, 1e-7};
  std::vector<double> ties = {255.5, 32767.5, -32768.5, 65535.5, 2147483647.5};
  for (int i = -8; i < 56; ++i) {
    ties.push_back(i + 0.5);
    values.push_back(tone.white * std::pow(i / 50.0, 3));
  }
  for (const double tie : ties) values.push_back((tie - tone.offset) / tone.scale);
  return values;
}

Image drawn_from(std::span<const double> values, Size size, Format format, std::uint64_t seed) {
  Image image = Image::uninitialized(size, format);
  const std::size_t per_row = static_cast<std::size_t>(size.width) * format.channels;
  for (std::size_t i = 0; i < per_row * size.height; ++i) {
    image.set(static_cast<int>(i % per_row / format.channels), static_cast<int>(i / per_row),
              static_cast<int>(i % format.channels), values[(i + 7 * seed) % values.size()]);
  }
  return image;
}

void clear_about_half(Image& mask) {
  Random random(3);
  for (int y = 0; y < mask.height(); ++y) {
    for (int x = random.integer(0, 1); x < mask.width(); x += random.integer(1, 3)) mask.set(x, y, 0, 0);
  }
}

}  // namespace

std::vector<reference::Answer> answers_at(const Spec& spec, std::span<const Image> inputs, int output,
                                          glm::ivec2 pixel) {
  std::vector<reference::Answer> answers(spec.outputs[output].channels);
  for (int channel = 0; channel < std::ssize(answers); ++channel)
    answers[channel] = answer(spec, inputs, output, pixel.x, pixel.y, channel);
  return answers;
}

std::vector<tuner::Expectation> expect(const Spec& spec, Size size, std::span<const Image> inputs,
                                       std::int64_t most_pixels) {
  std::vector<tuner::Expectation> expected;
  expected.reserve(spec.outputs.size());
  for (int output = 0; output < std::ssize(spec.outputs); ++output) {
    expected.emplace_back(size, spec.outputs[output], most_pixels, [&](int x, int y) {
      return answers_at(spec, inputs, output, {x, y});
    });
  }
  return expected;
}

std::string Problem::key() const {
  return fmt::format("{} class {} large {}", spec_.form(), tuner::size_class(size_),
                     is_beyond_caches(traffic(spec_, size_)));
}

std::vector<tuner::Variant> Problem::cpu_variants() const { return pixel::cpu_variants(spec_, size_); }

std::vector<tuner::Variant> Problem::shader_variants(gl::Context& context) const {
  return pixel::shader_variants(context, spec_, size_);
}

tuner::Probe Problem::probe(std::string name, Size size, std::int64_t most_pixels,
                            FunctionRef<Image(Size, Format, std::uint64_t)> draw) const {
  tuner::Probe made{std::move(name), {}, {}, spec_.shifted};
  for (const Format format : spec_.inputs) made.inputs.push_back(draw(size, format, made.inputs.size() + 1));
  if (spec_.is_masked()) clear_about_half(made.inputs[mask_input]);
  made.outputs = expect(spec_, size, made.inputs, most_pixels);
  return made;
}

std::vector<tuner::Probe> Problem::probes() const {
  constexpr std::int64_t sample = 6000;
  const std::vector<double> values = hard_values(spec_.tone);
  const auto hard = [&](Size size, Format format, std::uint64_t seed) {
    return drawn_from(values, size, format, seed);
  };
  const auto full_range = [](auto... arguments) { return full_range_noise(arguments...); };
  std::vector<tuner::Probe> probes;
  probes.push_back(probe("noise", {1043, 5}, sample, full_range));
  probes.push_back(probe("a narrow image", {3, 37}, sample, full_range));
  probes.push_back(probe("hard values", {149, 3}, sample, hard));
  // Large enough to be shared among threads.
  const int rows = 1 + static_cast<int>(8e5 / traffic(spec_, {251, 1}));
  probes.push_back(probe("many rows", {251, rows}, 500, [](auto... all) { return noise_image(all...); }));
  return probes;
}

tuner::Probe Problem::workload() const {
  return probe("noise", size_, 20000, [](auto... arguments) { return noise_image(arguments...); });
}

}  // namespace glconv::pixel
