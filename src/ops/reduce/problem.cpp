#include "ops/reduce/problem.hpp"

#include "core/fail.hpp"
#include "ops/probe_images.hpp"
#include "ops/reduce/variants.hpp"
#include "reference/reduce.hpp"

namespace glconv::reduce {
namespace {

class Problem final : public tuner::Problem {
 public:
  Problem(const Spec& spec, Size size) : spec_(spec), size_(size) {}

  std::string key() const override {
    return fmt::format("{} class {}", describe(spec_), tuner::size_class(size_));
  }

  std::vector<tuner::Variant> cpu_variants() const override { return reduce::cpu_variants(spec_, size_); }
  std::vector<tuner::Variant> shader_variants(gl::Context& context) const override {
    return reduce::shader_variants(context, spec_, size_);
  }

  std::vector<tuner::Probe> probes() const override {
    constexpr Size small{45, 30};
    const Format format = spec_.input;
    const double highest = highest_value(format.type);
    std::vector<tuner::Probe> probes;
    probes.push_back(probe("noise", full_range_noise({263, 135}, format, 1)));
    probes.push_back(probe("one pixel", full_range_noise({1, 1}, format, 2)));
    probes.push_back(probe("a flat field", flat_image({3, 700}, format, awkward_levels(format.type)[1])));
    probes.push_back(probe("the highest value", flat_image(small, format, highest)));
    Image halves = flat_image({301, 18}, format, highest);
    copy_pixels(flat_image({301, 9}, format, lowest_value(format.type)),
                halves.view().region({0, 0, 301, 9}));
    set_pixel(halves, 300, 17, 0);
    probes.push_back(probe("halves that cancel", std::move(halves)));
    if (is_integer(format.type)) return probes;

    probes.push_back(probe("only NaN", flat_image(small, format, NAN)));
    for (const double odd : {NAN, INFINITY, -INFINITY}) {
      Image image = full_range_noise(small, format, 3);
      image.set(12, 10, 0, odd);
      probes.push_back(probe("NaN or Inf", std::move(image)));
    }
    return probes;
  }

  tuner::Probe workload() const override { return probe("noise", noise_image(size_, spec_.input)); }

 private:
  tuner::Probe probe(std::string name, Image image) const {
    tuner::Probe made{std::move(name), {}, {expect(spec_, image)}};
    made.inputs.push_back(std::move(image));
    return made;
  }

  Spec spec_;
  Size size_;
};

}  // namespace

std::string describe(const Spec& spec) {
  constexpr std::array names = {"minimum", "maximum", "sum", "mean"};
  return fmt::format("{} of {}{} in {}", names[static_cast<std::size_t>(spec.statistic)],
                     to_string(spec.input), spec.skips_nan ? " without NaN" : "", to_string(spec.output));
}

std::unique_ptr<tuner::Problem> make_problem(const Spec& spec, Size size) {
  if (size.empty()) fail<InvalidArgument>("an empty image has no minimum, maximum, sum or mean");
  if (spec.output != PixelType::f32 && spec.output != PixelType::f64)
    fail<InvalidArgument>("a statistic comes in f32 or f64, not {}", to_string(spec.output));
  return std::make_unique<Problem>(spec, size);
}

tuner::Expectation expect(const Spec& spec, ImageView image) {
  return {{1, 1}, spec.result(), 1, [&](int, int) { return reference::reduced(spec, image); }};
}

}  // namespace glconv::reduce
