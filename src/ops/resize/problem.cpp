#include "ops/resize/problem.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "ops/probe_images.hpp"
#include "ops/resize/cpu/variants.hpp"
#include "ops/resize/gl/variants.hpp"
#include "ops/resize/taps.hpp"
#include "reference/resize.hpp"

namespace glconv::resize {
namespace {

class Problem final : public tuner::Problem {
 public:
  Problem(const Spec& spec, const Place& place) : spec_(spec), place_(place) {}

  std::string key() const override {
    const auto octave = [](int from, int to) { return std::ilogb(static_cast<double>(to) / from); };
    return fmt::format("resize of {} to {} by {}{}, octaves {} and {}, class {}", to_string(spec_.input),
                       to_string(spec_.output), to_string(spec_.method), spec_.antialias ? "" : " unwidened",
                       octave(place_.input.width, place_.output.width),
                       octave(place_.input.height, place_.output.height),
                       std::max(tuner::size_class(place_.input), tuner::size_class(place_.output)));
  }

  std::vector<tuner::Variant> cpu_variants() const override { return resize::cpu_variants(spec_, place_); }
  std::vector<tuner::Variant> shader_variants(gl::Context& context) const override {
    return resize::shader_variants(context, spec_, place_);
  }

  /// A verdict holds for all sizes, so these take every path: both orders, long sums, halves and a copy.
  std::vector<tuner::Probe> probes() const override {
    const Format format = spec_.input;
    std::vector<tuner::Probe> probes;
    const auto add = [&](const char* name, Image image, Size output) {
      const Size size = image.size();
      if (spec_.method == Method::pyramid_down) output = halved(size);
      if (spec_.method == Method::pyramid_up)
        output = {2 * size.width - output.width % 2, 2 * size.height - output.height % 2};
      probes.push_back(probe(name, std::move(image), output));
    };
    add("shrunk noise", full_range_noise({603, 21}, format, 1), {223, 8});
    add("enlarged noise", full_range_noise({97, 7}, format, 2), {290, 11});
    add("halved noise", full_range_noise({150, 6}, format, 6), {75, 3});
    add("a copy", full_range_noise({21, 5}, format, 3), {21, 5});
    add("a wide image", full_range_noise({4200, 2}, format, 4), {1, 3});
    add("a tall flat field", flat_image({5, 250}, format, awkward_levels(format.type)[1]), {6, 2});
    Image bright = flat_image({45, 12}, format, 3);
    set_pixel(bright, 21, 6, std::min(1e9, highest_value(format.type)));
    add("a bright pixel", std::move(bright), {30, 9});
    if (is_integer(format.type)) return probes;

    Image non_finite = full_range_noise({45, 18}, format, 5);
    set_pixel(non_finite, 10, 4, NAN);
    set_pixel(non_finite, 34, 13, INFINITY);
    // At these ratios, some weights inside the filter are zero.
    add("NaN and Inf, shrunk", non_finite, {15, 6});
    add("NaN and Inf, enlarged", non_finite, {15, 54});
    return probes;
  }

  tuner::Probe workload() const override {
    return probe("noise", noise_image(place_.input, spec_.input), place_.output);
  }

 private:
  tuner::Probe probe(std::string name, Image image, Size output) const {
    tuner::Probe made{std::move(name), {}, {}};
    made.outputs.push_back(expect(spec_, image, Place::whole(image.size(), output)));
    made.inputs.push_back(std::move(image));
    return made;
  }

  Spec spec_;
  Place place_;
};

}  // namespace

std::unique_ptr<tuner::Problem> make_problem(const Spec& spec, Size input, Size output) {
  check_sizes(spec.method, input, output);
  return std::make_unique<Problem>(spec, Place::whole(input, output));
}

tuner::Expectation expect(const Spec& spec, ImageView input, const Place& place) {
  const Size taps{across(spec, place).axis.most_taps(), down(spec, place).axis.most_taps()};
  const auto most_pixels = std::clamp<std::int64_t>(200'000 / taps.area(), 16, 2000);
  return {place.output_window.size(), spec.input.with(spec.output), most_pixels, [&](int x, int y) {
            return answers_at(spec, input, place, {x, y});
          }};
}

std::vector<reference::Answer> answers_at(const Spec& spec, ImageView input, const Place& place,
                                          glm::ivec2 pixel) {
  return reference::resized_at(spec, input, place, pixel.x, pixel.y);
}

}  // namespace glconv::resize
