#include "ops/fused/problem.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/random.hpp"
#include "ops/probe_images.hpp"
#include "platform/disk_cache.hpp"
#include "reference/program.hpp"

namespace glconv::fused {
namespace {

using program::Code;
using program::Program;
using reference::ProgramValues;

/// Small whole numbers, at which comparisons tie, among values that functions treat apart.
Image awkward_values(Size size, Format format, std::uint64_t seed, double share_of_specials) {
  constexpr std::array<double, 12> specials = {NAN, INFINITY, -INFINITY, 0,    -1, 0.5,
                                               2.5, 1e-25,    -3e24,     1e-4, 87, 4e4};
  Image image = Image::uninitialized(size, format);
  Random random(seed);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      for (int channel = 0; channel < format.channels; ++channel) {
        const bool is_special = random.uniform() < share_of_specials;
        image.set(x, y, channel,
                  is_special ? specials[random.integer(0, specials.size() - 1)] : random.integer(0, 4));
      }
    }
  }
  return image;
}

class Problem final : public tuner::Problem {
 public:
  explicit Problem(Setting setting) : setting_(std::move(setting)) {}

  std::string key() const override {
    return fmt::format("fused {} class {}", digest(setting_.program->structure()),
                       tuner::size_class(setting_.size));
  }
  std::vector<tuner::Variant> cpu_variants() const override { return fused::cpu_variants(setting_); }
  std::vector<tuner::Variant> shader_variants(gl::Context& context) const override {
    return fused::shader_variants(context, setting_);
  }

  std::vector<tuner::Probe> probes() const override {
    glm::ivec2 halo(0);
    for (const glm::ivec2 one : setting_.program->halos())
      halo = {std::max(halo.x, one.x), std::max(halo.y, one.y)};
    const Size small{23 + 2 * std::min(halo.x, 16), 7 + 2 * std::min(halo.y, 16)};
    // So few that most windows hold none.
    const double specials = 0.3 / ((2.0 * halo.x + 1) * (2 * halo.y + 1));
    std::vector<tuner::Probe> probes;
    // Wide enough for several workgroups and strips, unless the channels make as many values.
    int channels = 4;
    for (const program::Input& input : setting_.program->inputs)
      channels = std::max(channels, input.format.channels);
    probes.push_back(probe("noise", {std::max(531 * 4 / channels, 5), small.height + (channels > 4 ? 0 : 14)},
                           full_range_noise));
    probes.push_back(probe("ties, NaN and Inf", small, [&](Size size, Format format, std::uint64_t seed) {
      return awkward_values(size, format, seed, specials);
    }));
    probes.push_back(probe("a tiny image", {3, 2}, full_range_noise));
    return probes;
  }

  tuner::Probe workload() const override { return probe("noise", setting_.size, noise_image); }

 private:
  tuner::Probe probe(std::string name, Size size,
                     const std::function<Image(Size, Format, std::uint64_t seed)>& draw) const {
    constexpr double most_work = 1.5e5;
    constexpr int longest_table_side = 300;
    tuner::Probe made{std::move(name), {}, {}};
    for (const program::Input& input : setting_.program->inputs) {
      const Size own = setting_.sizes[made.inputs.size()];
      const Size table{std::min(own.width, longest_table_side), std::min(own.height, longest_table_side)};
      made.inputs.push_back(draw(input.is_table ? table : size, input.format, made.inputs.size() + 1));
    }
    made.outputs = expect(*setting_.program, made.inputs, size, setting_.place, most_work);
    return made;
  }

  Setting setting_;
};

}  // namespace

double cost_of(Code code) {
  switch (code) {
    case Code::divide:
    case Code::sqrt: return 6;
    case Code::fetch:
    case Code::hypot: return 14;
    case Code::noise:
    case Code::exp:
    case Code::log:
    case Code::sin:
    case Code::cos: return 25;
    case Code::atan2:
    case Code::decode_srgb:
    case Code::encode_srgb: return 45;
    default: return code < Code::filter ? 0 : 1;
  }
}

std::unique_ptr<tuner::Problem> make_problem(Setting setting) {
  return std::make_unique<Problem>(std::move(setting));
}

std::vector<tuner::Expectation> expect(const Program& program, std::span<const Image> inputs, Size size,
                                       const program::Place& place, double most_work) {
  constexpr double fewest_pixels = 12;
  const auto outputs = static_cast<double>(program.outputs.size());
  const double per_pixel = outputs * ProgramValues::work(program, size, {1, 1});
  const double pixels = std::max(most_work / per_pixel, fewest_pixels);
  std::optional<ProgramValues> all;
  if (ProgramValues::work(program, size, size) <= pixels * per_pixel)
    all.emplace(program, inputs, size, place, Rect{0, 0, size.width, size.height});
  std::vector<tuner::Expectation> expected;
  expected.reserve(program.outputs.size());
  for (int output = 0; output < std::ssize(program.outputs); ++output) {
    expected.emplace_back(
        size, program.outputs[output].format, all ? size.area() : static_cast<std::int64_t>(pixels),
        [&](int x, int y) {
          return all ? all->at(output, x, y) : answers_at(program, inputs, size, place, output, {x, y});
        });
  }
  return expected;
}

std::vector<reference::Answer> answers_at(const Program& program, std::span<const Image> inputs, Size size,
                                          const program::Place& place, int output, glm::ivec2 pixel) {
  return ProgramValues(program, inputs, size, place, {pixel.x, pixel.y, 1, 1}).at(output, pixel.x, pixel.y);
}

}  // namespace glconv::fused
