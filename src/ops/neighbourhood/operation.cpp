#include "ops/neighbourhood/operation.hpp"

#include <algorithm>

#include <glm/common.hpp>

#include "core/fail.hpp"
#include "core/random.hpp"
#include "ops/probe_images.hpp"

namespace glconv::neighbourhood {
namespace {

glm::ivec3 shift_of(const ops::Call& call) {
  const Rect input = call.inputs.front().window;
  const Rect output = call.outputs.front().window;
  return {output.x - input.x, output.y - input.y, output.z - input.z};
}

/// How many pixels the reference is asked for, if it may read so many values.
std::int64_t pixels_worth(double reads, const Footprint& footprint, Format format) {
  constexpr std::int64_t fewest = 16;
  return std::max(fewest, static_cast<std::int64_t>(reads / (footprint.count() + 30.0) / format.channels));
}

tuner::Probe probe(std::string name, Image image, const Footprint& footprint, PixelType output,
                   Reference reference, double reads = 4e4) {
  tuner::Probe made{std::move(name), {}, {}};
  made.outputs.push_back(tuner::Expectation::for_volume(
      image.size(), image.format().with(output), pixels_worth(reads, footprint, image.format()),
      [&](glm::ivec3 pixel) { return reference(image, pixel); }));
  made.inputs.push_back(std::move(image));
  return made;
}

/// Puts one of the levels in place of about this share of the values.
Image sprinkled(Image image, double share, std::initializer_list<double> levels) {
  Random random(levels.size());
  for (int row = 0; row < image.height() * image.depth(); ++row) {
    for (int i = 0; i < image.width() * image.channels(); ++i) {
      const double draw = random.uniform() / share;
      if (draw >= 1) continue;
      image.set(i / image.channels(), row % image.height(), row / image.height(), i % image.channels(),
                std::data(levels)[static_cast<int>(draw * static_cast<double>(levels.size()))]);
    }
  }
  return image;
}

}  // namespace

std::vector<tuner::Probe> probes_for(const Footprint& footprint, Format input, PixelType output,
                                     Reference reference, bool for_specimen) {
  const glm::ivec3 sides = glm::min(sides_of(footprint.size()), {40, 24, 6});
  const Size wide = size_with(sides + (sides.z > 1 || for_specimen ? glm::ivec3(67, 9, sides.z > 1 ? 2 : 0)
                                                                   : glm::ivec3(131, 35, 0)));
  const Size narrow = size_with(sides + glm::ivec3(18, 9, 0));
  const double rare = 0.7 / footprint.count();
  std::vector<tuner::Probe> probes;
  const auto add = [&](const char* name, Image image) {
    probes.push_back(probe(name, std::move(image), footprint, output, reference, for_specimen ? 2e3 : 4e4));
  };
  add("noise", full_range_noise(wide, input, 1));
  add("a few levels", sprinkled(Image(narrow, input), 0.8, {1, 2, 3, highest_value(input.type)}));
  add("a sparse mask", sprinkled(Image(wide, input), rare, {1}));
  if (is_integer(input.type)) return probes;
  add("a few NaN", sprinkled(full_range_noise(narrow, input, 2), rare, {NAN, NAN, INFINITY, -INFINITY}));
  add("many NaN", sprinkled(full_range_noise(narrow, input, 3), 0.6, {NAN}));
  return probes;
}

tuner::Probe workload_for(const Footprint& footprint, Size size, Format input, PixelType output,
                          Reference reference) {
  return probe("noise", noise_image(size, input), footprint, output, reference);
}

Size Operation::size(std::span<const Size> inputs) const {
  if (spans_planes() && inputs.front().depth == 1) {
    fail<InvalidArgument>("the footprint is 3-D ({}), but the image has one plane",
                          to_string(around_.footprint.size()));
  }
  return inputs.front();
}

ops::Interval Operation::range(std::span<const ops::Interval> inputs, std::span<const Format>) const {
  ops::Interval range = inputs.front();
  if (around_.border.mode != BorderMode::constant) return range;
  const bool is_left_out = std::isnan(around_.border.value) && around_.missing != Missing::spread &&
                           around_.footprint.contains(around_.footprint.anchor());
  if (!is_left_out) range.include(ops::Interval::of(around_.border.value));
  return range;
}

std::optional<Reach> Operation::reach() const {
  const glm::ivec3 before = around_.footprint.anchor();
  const glm::ivec3 after = sides_of(around_.footprint.size()) - 1 - before;
  return Reach{before.x, after.x, before.y, after.y, around_.border.mode == BorderMode::wrap,
               before.z, after.z};
}

void Operation::choose_windows(ops::Call& call) const {
  const Rect wanted = call.outputs.front().window;
  ops::Operation::choose_windows(call);
  call.outputs.front().window = wanted;
}

void Operation::prepare(tuner::Solver& solver, const ops::Call& call) const {
  static_cast<Solver&>(solver).set_shift(shift_of(call));
}

std::vector<tuner::Expectation> Operation::expect(std::span<const Image> inputs,
                                                  const ops::Call& call) const {
  const ops::Operand& output = call.outputs.front();
  return {tuner::Expectation::for_volume(
      output.size(), output.format, pixels_worth(3e7, around_.footprint, output.format),
      [&](glm::ivec3 pixel) { return answers_at(0, pixel, inputs, call); })};
}

std::vector<reference::Answer> Operation::answers_at(int, glm::ivec3 pixel, std::span<const Image> inputs,
                                                     const ops::Call& call) const {
  return reference_at(inputs.front(), call.outputs.front().format.type, pixel + shift_of(call));
}

Neighbourhood neighbourhood_for(Footprint footprint, const ops::Arguments& arguments) {
  const Missing missing = parse_missing(arguments.word("missing"));
  return {std::move(footprint), arguments.border(),
          missing == Missing::automatic ? Missing::spread : missing};
}

}  // namespace glconv::neighbourhood
