#include "ops/conv/specimen.hpp"

#include <cmath>

#include "glconv/kernels.hpp"
#include "ops/conv/probes.hpp"

namespace glconv::conv {
namespace {

Kernel kernel_for(std::string_view variant, int planes) {
  const std::vector<double> pile = planes > 1 ? std::vector{0.3, 0.6, 0.1} : std::vector{1.0};
  if (variant == "cpu/box") return kernels::box({87, 3});
  if (variant == "cpu/integer") return Kernel::separable({0.25, 0.5, 0.25}, {0.125, 0.5, 0.375});
  if (variant == "cpu/stencil") return {{0.1, -0.3, 0}, {0.45, 0.2, 0.3}, {0, 0.15, 0.25}};
  if (variant == "cpu/separable")
    return Kernel::separable({0.1, 0.2, 0.4, 0.3}, {0.2, 0, 0.45, 0.25, 0.1}, pile);
  if (variant != "cpu/low-rank") {
    std::vector<double> weights = kernels::random({5, 4, planes}).weights();
    weights[1] = 0;
    return {{5, 4, planes}, std::move(weights)};
  }
  constexpr int side = 5;
  std::vector<double> weights;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) weights.push_back(0.013 * (x + 1) / (y + 1) + 0.011 * (y + 1) / (x + 1));
  }
  return {{side, side}, std::move(weights)};
}

}  // namespace

std::string cpu_class_of(const Spec& spec) {
  const auto digit = [](auto choice) { return static_cast<char>('0' + static_cast<int>(choice)); };
  const auto form = [](const Tone& tone) {
    return 2 * static_cast<int>(tone.curve) + (tone.scales() ? 1 : 0);
  };
  return {'c',
          digit(spec.input.type),
          digit(spec.output.type),
          digit(spec.color),
          digit(spec.color == ColorMode::each ? 0 : spec.input.channels),
          digit(form(spec.fused.load)),
          digit(form(spec.fused.store)),
          digit(spec.missing)};
}

Specimen::Specimen(const Spec& spec, std::string_view variant, int planes)
    : kernel(kernel_for(variant, planes)),
      // Integers have gaps only where the border is one.
      options{.border = spec.reweights() && is_integer(spec.input.type) ? Border::constant(NAN)
                                                                        : Border{BorderMode::symmetric},
              .color = spec.color,
              .missing = spec.missing},
      input(spec.color == ColorMode::each && !spec.input.alpha ? Format{spec.input.type} : spec.input),
      size(planes > 1 ? Size{19, 5, 5} : Size{37, 7}) {}

std::vector<tuner::Probe> specimen_probes(
    Size size, const Spec& spec,
    FunctionRef<tuner::Probe(std::string name, Image input, double most_products)> probe) {
  constexpr double share_of_products = 0.006;
  std::vector<tuner::Probe> probes;
  for (TestImage& test :
       test_images({4 * size.width, size.height, size.depth}, size, spec.input, spec.reweights()))
    probes.push_back(
        probe(std::move(test.name), std::move(test.image), share_of_products * test.most_products));
  return probes;
}

}  // namespace glconv::conv
