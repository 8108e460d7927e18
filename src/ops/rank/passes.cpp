#include "ops/rank/passes.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/numbers.hpp"

namespace glconv::rank {
namespace {

/// Where runs of `covered` values have to start, so that together they cover `length`.
std::vector<glm::ivec3> starts_within(int length, int covered, int axis, glm::ivec3 first = {}) {
  std::vector<glm::ivec3> starts(ceil_div(length, covered), first);
  for (int i = 0; i < std::ssize(starts); ++i) starts[i][axis] += std::min(i * covered, length - covered);
  return starts;
}

class PassList {
 public:
  explicit PassList(const Footprint& footprint) : margin_(sides_of(footprint.size()) - 1) {}

  /// From a table that covers `covered` values along the axis to one that covers `length`.
  void grow(int axis, int covered, int length) {
    constexpr double most_growth = 6;
    for (auto left = std::ceil(std::log(1.0 * length / covered) / std::log(most_growth) - 1e-9); left > 0;
         --left) {
      const auto factor = static_cast<int>(std::ceil(std::pow(1.0 * length / covered, 1 / left) - 1e-9));
      const int longer = left == 1 ? length : std::min(factor * covered, length);
      margin_[axis] -= longer - covered;
      passes.push_back({Pass::Target::table, starts_within(longer, covered, axis), margin_});
      covered = longer;
    }
  }

  void take(glm::ivec3 offset, int most_offsets) {
    if (passes.empty() || passes.back().target == Pass::Target::table ||
        std::ssize(passes.back().offsets) == most_offsets)
      passes.push_back({has_result_ ? Pass::Target::more_of_result : Pass::Target::result, {}});
    passes.back().offsets.push_back(offset);
    has_result_ = true;
  }

  std::vector<Pass> passes;

 private:
  glm::ivec3 margin_;
  bool has_result_ = false;
};

}  // namespace

std::vector<Pass> passes_for(const Footprint& footprint, int most_offsets) {
  PassList list(footprint);
  if (footprint.is_box() && footprint.count() > 1) {
    for (const int axis : {2, 1, 0}) list.grow(axis, 1, sides_of(footprint.size())[axis]);
    list.passes.back().target = Pass::Target::result;
    return list.passes;
  }
  std::map<int, std::vector<glm::ivec3>> by_length;
  for (const auto& [first, length] : footprint.chords()) by_length[length].push_back(first);
  int covered = 1;
  for (const auto& [length, firsts] : by_length) {
    // A longer table costs as much as this many reads of it.
    constexpr int reads_for_a_pass = 8;
    if ((ceil_div(length, covered) - 1) * std::ssize(firsts) > reads_for_a_pass || length > 3 * covered) {
      list.grow(0, covered, length);
      covered = length;
    }
    for (const glm::ivec3 first : firsts) {
      for (const glm::ivec3 start : starts_within(length, covered, 0, first)) list.take(start, most_offsets);
    }
  }
  return list.passes;
}

double reads_of(const std::vector<Pass>& passes) {
  double reads = 0;
  for (const Pass& pass : passes) reads += 1 + static_cast<double>(pass.offsets.size());
  return reads;
}

}  // namespace glconv::rank
