#include "ops/resize/cpu/lookup.hpp"

#include <cmath>

namespace glconv::resize {

std::vector<int> first_values(const Taps& taps, int per_pixel) {
  std::vector<int> firsts;
  firsts.reserve(taps.spans.size() * per_pixel);
  for (const Span span : taps.spans) {
    for (int i = 0; i < per_pixel; ++i) firsts.push_back(span.first * per_pixel + i);
  }
  return firsts;
}

std::vector<Group> groups_of(std::span<const int> firsts, int lanes, int table) {
  std::vector<Group> groups;
  int highest = 0;
  for (const int first : firsts) {
    if (groups.empty() || groups.back().lanes == lanes ||
        std::max(highest, first) - std::min(groups.back().from, first) >= table) {
      groups.push_back({first, 0});
      highest = first;
    }
    highest = std::max(highest, first);
    groups.back() = {std::min(groups.back().from, first), groups.back().lanes + 1};
  }
  return groups;
}

template <class T>
Lookup<T>::Lookup(const Taps& all, int channel_count, int lanes) : channels(channel_count), taps(all.most) {
  const std::vector<int> firsts = first_values(all, channels);
  const auto table = [&](int vectors, int served) { return vectors * lanes - (served - 1) * channels; };

  // A table that serves more taps is loaded less often, but has room for fewer lanes.
  const std::span sample = std::span(firsts)
                               .subspan(firsts.size() / 2)
                               .first(std::min<std::size_t>(ceil_div<std::size_t>(firsts.size(), 2), 256));
  double least_cycles = INFINITY;
  for (int vectors = 1; vectors <= std::min(lanes, 2); ++vectors) {
    const double per_tap = vectors == 1 ? 0.6 : lanes * sizeof(T) == 64 ? 0.7 : 1.6;
    for (int served = 1; served <= taps && table(vectors, served) > 0; ++served) {
      const int tables = ceil_div(taps, served);
      if (served != ceil_div(taps, tables)) continue;
      const double cycles = static_cast<double>(groups_of(sample, lanes, table(vectors, served)).size()) *
                            (2 + tables * (0.5 + vectors) + taps * per_tap);
      if (cycles >= least_cycles) continue;
      least_cycles = cycles;
      wide = vectors == 2;
      taps_per_table = served;
    }
  }

  groups = groups_of(firsts, lanes, table(wide ? 2 : 1, taps_per_table));
  indices.reshape(1, std::ssize(groups) * lanes);
  weights.reshape(1, std::ssize(firsts) * taps + lanes);
  room = std::ssize(firsts) + lanes;
  Index* index = indices.row();
  T* weight = weights.row();
  int value = 0;
  for (const Group group : groups) {
    for (int lane = 0; lane < group.lanes; ++lane, ++value) {
      index[lane] = firsts[value] - group.from;
      const double* own = all.of(value / channels);
      for (int k = 0; k < taps; ++k) weight[k * group.lanes + lane] = static_cast<T>(own[k]);
    }
    index += lanes;
    weight += taps * group.lanes;
    room = std::max<std::ptrdiff_t>(room, group.from + taps * channels + 2 * lanes);
  }
}

template struct Lookup<float>;
template struct Lookup<double>;

}  // namespace glconv::resize
