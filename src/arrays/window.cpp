#include "arrays/window.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ops/conv/operation.hpp"
#include "ops/rank/operation.hpp"

namespace glconv::arrays {
namespace {

Side side_along(const Window& window, int index) {
  return index < 0 ? Side{.factor = {1.0}} : window.sides[index];
}

Kernel kernel_for(const Window& window, Placing placing, Side x, Side y, Side z) {
  if (window.weights.empty()) {
    for (Side* side : {&x, &y, &z}) side->factor.resize(side->length, 1.0);
    return Kernel::separable(std::move(y.factor), std::move(x.factor), std::move(z.factor));
  }
  const auto step = [&](int index) {
    std::size_t later = 1;
    for (int i = index + 1; i < std::ssize(window.sides); ++i) later *= window.sides[i].length;
    return later;
  };
  const std::array steps = {step(placing[0]), step(placing[1]), step(placing[2])};
  std::vector<double> weights;
  weights.reserve(window.weights.size());
  for (int k = 0; k < z.length; ++k) {
    for (int j = 0; j < y.length; ++j) {
      for (int i = 0; i < x.length; ++i)
        weights.push_back(window.weights[i * steps[0] + j * steps[1] + k * steps[2]]);
    }
  }
  return {{x.length, y.length, z.length}, std::move(weights)};
}

}  // namespace

bool are_usable_weights(std::span<const double> weights) {
  constexpr double largest = 1e28;
  return std::ranges::all_of(weights, [](double weight) { return std::abs(weight) <= largest; });
}

bool are_equal(Border a, Border b) {
  return a.mode == b.mode && std::bit_cast<std::uint64_t>(a.value) == std::bit_cast<std::uint64_t>(b.value);
}

bool operator==(const Window& a, const Window& b) {
  return a.rank == b.rank && a.shape == b.shape && a.missing == b.missing && are_equal(a.border, b.border) &&
         a.scale == b.scale && a.sides == b.sides && a.weights == b.weights;
}

ops::OperationPtr operation_for(const Window& window, Placing placing) {
  Side x = side_along(window, placing[0]);
  Side y = side_along(window, placing[1]);
  Side z = side_along(window, placing[2]);
  const glm::ivec3 anchor(x.anchor, y.anchor, z.anchor);
  Kernel kernel = kernel_for(window, placing, std::move(x), std::move(y), std::move(z));
  if (window.rank)
    return rank::operation_for({Footprint(kernel).anchored_at(anchor), window.border, window.missing},
                               *window.rank);
  return conv::operation_for(std::move(kernel), {.border = window.border,
                                                 .shape = window.shape,
                                                 .color = ColorMode::each,
                                                 .correlate = true,
                                                 .anchor = glm::ivec2(anchor),
                                                 .scale = window.scale,
                                                 .missing = window.missing,
                                                 .anchor_plane = anchor.z});
}

}  // namespace glconv::arrays
