#include "ops/conv/bank/groups.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>
#include <glm/common.hpp>

#include "ops/conv/error_budget.hpp"

namespace glconv::conv {
namespace {

glm::ivec2 reach_of(const Spec& spec) {
  return glm::ivec2(spec.taps.width(), spec.taps.height()) - spec.origin;
}

Spec with_taps(const Spec& spec, Kernel taps, glm::ivec2 origin) {
  Spec changed = spec;
  changed.taps = std::move(taps);
  changed.terms.clear();
  changed.origin = changed.anchor = origin;
  return changed;
}

Spec frame_around(const Spec& a, const Spec& b) {
  const glm::ivec2 origin = glm::max(a.origin, b.origin);
  const glm::ivec2 size = origin + glm::max(reach_of(a), reach_of(b));
  return with_taps(a, Kernel::separable(std::vector(size.y, 1.0 / size.y), std::vector(size.x, 1.0 / size.x)),
                   origin);
}

}  // namespace

// The largest kernels come first, and those of one size go together to the group where they add least.
Grouping group_kernels(std::span<const SpecPtr> specs, FunctionRef<double(const Spec&, int)> shared,
                       FunctionRef<double(int)> alone) {
  Grouping grouping;
  std::map<std::tuple<std::int64_t, int, ColorMode>, std::vector<int>> by_size;
  for (int i = 0; i < std::ssize(specs); ++i) {
    const Spec& spec = *specs[i];
    if (spectrum_fits(spec)) {
      by_size[{-spec.taps.size().area(), spec.taps.width(), spec.color}].push_back(i);
    } else {
      grouping.loners.push_back(i);
    }
  }
  for (const auto& [size, alike] : by_size) {
    const Spec& first = *specs[alike.front()];
    const auto count = static_cast<int>(alike.size());
    Group fresh{frame_around(first, first), {}};
    Group* best = &fresh;
    double least = shared(fresh.frame, count);
    for (Group& group : grouping.groups) {
      if (group.frame.color != first.color) continue;
      const int together = count + static_cast<int>(group.members.size());
      const double added = shared(frame_around(group.frame, first), together) - group.seconds;
      if (added < least) least = added, best = &group;
    }
    const std::size_t before = best->members.size();
    for (const int index : alike) {
      if (least / count < alone(index)) {
        best->members.push_back(index);
      } else {
        grouping.loners.push_back(index);
      }
    }
    if (best->members.size() == before) continue;
    best->frame = frame_around(best->frame, first);
    best->seconds = shared(best->frame, static_cast<int>(best->members.size()));
    if (best == &fresh) grouping.groups.push_back(std::move(fresh));
  }
  return grouping;
}

std::vector<SpecPtr> pick(std::span<const SpecPtr> specs, std::span<const int> indices) {
  std::vector<SpecPtr> picked;
  picked.reserve(indices.size());
  for (const int index : indices) picked.push_back(specs[index]);
  return picked;
}

Spec framed(const Spec& spec, const Spec& frame) {
  const Size size = frame.taps.size();
  const glm::ivec2 corner = frame.origin - spec.origin;
  std::vector<double> weights(size.area());
  for (int y = 0; y < spec.taps.height(); ++y) {
    for (int x = 0; x < spec.taps.width(); ++x)
      weights[static_cast<std::size_t>(corner.y + y) * size.width + corner.x + x] = spec.taps.at(x, y);
  }
  Spec wider = with_taps(spec, {size, std::move(weights)}, frame.origin);
  wider.has_zero_taps |= size != spec.taps.size();
  return wider;
}

std::string kernel_class(const Spec& spec) {
  const auto side = static_cast<unsigned>(std::max(spec.taps.width(), spec.taps.height()));
  return fmt::format("below {} {}{}{}", std::bit_ceil(side + 1), to_string(spec.color),
                     spec.weights.whole ? " whole" : "", spec.weights.non_negative ? "" : " signed");
}

std::string kernel_classes(std::span<const SpecPtr> specs) {
  std::set<std::string> classes;
  for (const SpecPtr& spec : specs) classes.insert(kernel_class(*spec));
  return fmt::to_string(fmt::join(classes, ", "));
}

}  // namespace glconv::conv
