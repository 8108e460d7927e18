#include "ops/blur/problem.hpp"

#include <cmath>

#include "ops/blur/cpu_solver.hpp"
#include "ops/blur/shader_solver.hpp"
#include "ops/per_pixel.hpp"
#include "ops/probe_images.hpp"
#include "reference/variable_blur.hpp"

namespace glconv::blur {
namespace {

constexpr Widths probing_widths{.gaze = {.x = 14.3F, .y = 11.6F, .radius = 5.2F, .slope = 0.37F},
                                .map_scale = 0.6};

std::unique_ptr<tuner::Solver> for_probing(std::unique_ptr<Solver> solver) {
  solver->set(probing_widths);
  return solver;
}

/// Patches whose sigmas fall in every level, and below 0.
Image probing_map(Size size, Format format) {
  Image map(size, format);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) map.set(x, y, 0, std::pow(1.31, (x / 5 + 3 * (y / 3)) % 23) - 1.5);
  }
  return map;
}

class Problem final : public tuner::Problem {
 public:
  Problem(const Spec& spec, Size size) : spec_(spec), size_(size) {}

  std::string key() const override {
    return fmt::format("blur of {} by {} class {}", to_string(spec_.input), spec_.map ? "map" : "gaze",
                       tuner::size_class(size_));
  }

  std::vector<tuner::Variant> cpu_variants() const override {
    const double seconds_per_pixel = (5e-9 + 1.5e-9 * spec_.input.channels) / thread_count();
    return {{"cpu/pyramid", Storage::host, seconds_per_pixel * static_cast<double>(size_.area()), 0,
             [spec = spec_] { return for_probing(make_cpu_solver(spec)); }}};
  }

  std::vector<tuner::Variant> shader_variants(gl::Context& context) const override {
    if (spec_.input.channels > tuner::most_shader_channels) return tuner::too_many_channels();
    per_pixel::Family family{.name = "pyramid",
                             .arithmetic = spec_.arithmetic(),
                             .images = {{size_, spec_.input.with(spec_.output)},
                                        {size_, spec_.input},
                                        {atlas_size(size_, 1), spec_.input.with(spec_.arithmetic())}},
                             .loads = 40,
                             .build = [&context, spec = spec_](Storage storage) {
                               return for_probing(make_shader_solver(context, spec, storage));
                             }};
    if (spec_.map) family.images.emplace_back(size_, *spec_.map);
    return per_pixel::variants(family, context.caps());
  }

  std::vector<tuner::Probe> probes() const override {
    constexpr Size small{45, 30};
    const Format format = spec_.input;
    std::vector<tuner::Probe> probes;
    probes.push_back(probe("noise", full_range_noise({603, 41}, format, 1)));
    probes.push_back(probe("a flat field", flat_image(small, format, awkward_levels(format.type)[1])));
    Image bright = flat_image(small, format, 3);
    set_pixel(bright, 21, 12, std::min(1e9, highest_value(format.type)));
    probes.push_back(probe("a bright pixel", std::move(bright)));
    if (is_integer(format.type)) return probes;

    Image non_finite = full_range_noise(small, format, 2);
    set_pixel(non_finite, 12, 10, NAN);
    set_pixel(non_finite, 18, 14, INFINITY);
    probes.push_back(probe("NaN and Inf", std::move(non_finite)));
    return probes;
  }

  tuner::Probe workload() const override { return probe("noise", noise_image(size_, spec_.input)); }

 private:
  tuner::Probe probe(std::string name, Image image) const {
    constexpr int most_pixels = 3000;
    tuner::Probe made{std::move(name), {}, {}};
    made.inputs.push_back(std::move(image));
    if (spec_.map) made.inputs.push_back(probing_map(made.inputs[0].size(), *spec_.map));
    made.outputs.push_back(expect(made.inputs, probing_widths, spec_.output, most_pixels));
    return made;
  }

  Spec spec_;
  Size size_;
};

}  // namespace

std::unique_ptr<tuner::Problem> make_problem(const Spec& spec, Size size) {
  return std::make_unique<Problem>(spec, size);
}

tuner::Expectation expect(std::span<const Image> inputs, const Widths& widths, PixelType output,
                          std::int64_t most_pixels) {
  const Image& image = inputs[0];
  const reference::VariableBlur blur(image, sum_type(image.type(), output));
  return {image.size(), image.format().with(output), most_pixels, [&](int x, int y) {
            return blur.at(x, y,
                           inputs.size() > 1 ? reference::sigma_at(inputs[1], widths.map_scale, x, y)
                                             : reference::sigma_at(widths.gaze, x, y));
          }};
}

}  // namespace glconv::blur
