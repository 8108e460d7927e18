#include "ops/conv/missing/parts.hpp"

#include <algorithm>
#include <cmath>

#include "core/program.hpp"

namespace glconv::conv::missing {

volume::SpecPtr as_volume(const Spec& spec) {
  auto whole = std::make_shared<volume::Spec>();
  whole->taps = spec.taps;
  whole->weights = spec.weights;
  whole->plane = spec;
  return whole;
}

volume::SpecPtr spreading(const volume::Spec& spec) {
  auto part = std::make_shared<volume::Spec>(spec);
  part->plane.missing = Missing::spread;
  return part;
}

double summand_of(Summand summand, double value) {
  if (summand == Summand::values) return value;
  if (std::isnan(value)) return 0;
  return summand == Summand::known_flags ? 1 : value;
}

volume::SpecPtr sum_of(Summand summand, const volume::Spec& spec, int lanes) {
  auto part = std::make_shared<volume::Spec>(spec);
  Spec& plane = part->plane;
  plane.missing = Missing::spread;
  plane.summand = summand;
  plane.scale = 1;
  plane.offset = 0;
  plane.fused.store = {};
  plane.output = {plane.arithmetic, lanes};
  return part;
}

void run_part(tuner::Solver& part, const volume::Solver& whole, const Surface& input, const Surface& output) {
  if (whole.spec().taps.depth() > 1) static_cast<volume::Solver&>(part).set_first_plane(whole.first_plane());
  part.run({&input, 1}, {&output, 1});
}

int plane_under_anchor(const volume::Solver& solver, int plane, int input_depth) {
  return program::bordered(plane + solver.first_plane() + solver.spec().anchor_plane, input_depth,
                           solver.spec().plane.border.mode);
}

const tuner::Variant& counterpart(const std::vector<tuner::Variant>& variants, const tuner::Variant& wanted) {
  return *std::ranges::min_element(variants, {}, [&](const tuner::Variant& variant) {
    return std::tuple(std::isinf(variant.estimate), variant.storage != wanted.storage,
                      variant.name != wanted.name, variant.estimate);
  });
}

}  // namespace glconv::conv::missing
