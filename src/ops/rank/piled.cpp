#include "ops/rank/piled.hpp"

#include <cmath>

namespace glconv::rank {

Piled::Piled(const Footprint& footprint, int axis, int outputs, int rank) {
  const glm::ivec3 sides = sides_of(footprint.size());
  const int other = 3 - axis;
  step[axis] = 1;
  for (int i = 0; i < sides[other] * sides.x; ++i) {
    row_places.emplace_back(i % sides.x, 0, 0);
    row_places.back()[other] = i / sides.x;
  }
  pile = {{}, static_cast<int>(row_places.size()), outputs, rank};
  for (int input = 0; input < pile.breadth * sides[axis]; ++input) {
    if (footprint.contains(place_of(input))) pile.window.push_back(input);
  }
}

double exchanges_per_output(const Spec& spec, int axis, int outputs) {
  const auto sorting = [](double values) { return values * std::pow(std::log2(values + 1), 2) / 5.5; };
  const Footprint& footprint = spec.around.footprint;
  glm::ivec3 step(0);
  step[axis] = 1;
  // The values that each output is the first to see.
  const auto fresh = static_cast<double>(std::ranges::count_if(
      footprint.places(), [&](glm::ivec3 place) { return !footprint.contains(place + step); }));
  const double rows = footprint.count() / fresh;
  const double sharing = std::min<double>(outputs, rows);
  if (spec.is_extreme()) return (footprint.count() / sharing + fresh * std::log2(sharing)) / 2;
  const double alone = sorting(footprint.count()) * 0.85 / sharing;
  const double halvings = std::log2(sharing) * fresh * std::log2(fresh * sharing);
  return alone + halvings * (footprint.is_box() ? 0.55 : 1.1);
}

}  // namespace glconv::rank
