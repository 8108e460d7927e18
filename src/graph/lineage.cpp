#include "graph/lineage.hpp"

#include <cmath>

namespace glconv::graph {
namespace {

Placement::Line chained(Placement::Line first, Placement::Line second) {
  // Shrinking and enlarging again gives a scale of 1, but for rounding.
  const double scale = first.scale * second.scale;
  return {std::abs(scale - 1) < 1e-12 ? 1 : scale, second(first.shift)};
}

bool keeps_levels(const ops::Operation& operation) {
  const std::optional<LinearStep> linear = operation.linear();
  if (!linear) return operation.keeps_levels();
  return linear->offset == 0 && std::abs(linear->taps.sum() - 1) <= 1e-9 * linear->taps.abs_sum();
}

/// It follows the first of its images that lies on the input. Reading the input at other places is a warp.
std::optional<Placement> placement_of(const Value& value, Size size, std::span<const Size> sizes,
                                      std::span<const Lineage> earlier) {
  for (int i = 0; i < std::ssize(value.inputs) && value.extent == Extent::image; ++i) {
    const std::optional<Placement>& before = earlier[value.inputs[i]].placement;
    if (!before) continue;
    if (value.operation->use(i) == ops::Use::table) break;
    const Placement own = i == 0 ? value.operation->placement(sizes[value.inputs[i]], size) : Placement();
    return Placement{chained(before->x, own.x), chained(before->y, own.y)};
  }
  return std::nullopt;
}

}  // namespace

Lineage lineage_of(const Flow& flow, std::span<const Size> sizes) {
  std::vector<Lineage> all = {{}};
  for (const Value& value : std::span(flow.values).subspan(1)) {
    Lineage own{std::nullopt, false};
    if (value.operation) {
      own = {placement_of(value, sizes[all.size()], sizes, all),
             all[value.inputs.front()].keeps_levels && keeps_levels(*value.operation),
             value.operation->gives_statistic() || !value.operation->has_reference() ||
                 value.operation->recurrence() != nullptr};
      for (const int input : pixel_inputs(value)) own.takes_whole_images |= all[input].takes_whole_images;
    }
    all.push_back(own);
  }
  return all[flow.outputs.front()];
}

}  // namespace glconv::graph
