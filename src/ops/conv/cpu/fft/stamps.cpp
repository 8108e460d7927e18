#include "ops/conv/cpu/fft/stamps.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace glconv::conv {
namespace {

/// A cluster's reach, and a widest vector.
constexpr int margin = cluster_span + 16;
/// A float sum of this many equal terms is off by under 4e-6.
constexpr std::size_t longest_sum = 96;
constexpr int most_subtotals = 48;

double seconds_for(double points, double clusters, Size taps, int lanes, const Costs& costs) {
  const double values = 1.0 * taps.height * (taps.width * lanes + 12);
  return values * (1.6 * points + 4 * clusters) * costs.product + clusters * costs.row;
}

}  // namespace

double stamp_seconds(const Marks& points, Size taps, int lanes, const Costs& costs) {
  const auto count = static_cast<double>(points.count());
  const auto clusters = static_cast<double>(points.count_runs());
  return clusters + count / cluster_span > longest_sum * most_subtotals
             ? INFINITY
             : seconds_for(count, clusters, taps, lanes, costs);
}

double least_stamp_seconds(double points, Size taps, int lanes, const Costs& costs) {
  return seconds_for(points, points / cluster_span, taps, lanes, costs);
}

template <class T>
Stamps<T>::Stamps(const Kernel& taps, int lanes) : size_(taps.size()), lanes_(lanes) {
  stamp_.reshape(size_.height, std::ptrdiff_t{size_.width} * lanes + 2 * std::ptrdiff_t{margin});
  for (int y = 0; y < size_.height; ++y) {
    T* row = stamp_.row(size_.height - 1 - y) + margin;
    for (int x = size_.width - 1; x >= 0; --x, row += lanes) *row = taps.at(x, y);
  }
}

template <class T>
void Stamps<T>::apply(const TilePair<T>& tiles, const Marks& points, const Extents& kept) {
  groups_.clear();
  points.for_each([&](int line, int index) {
    if (groups_.empty() || groups_.back().line != line || index >= groups_.back().first + cluster_span)
      groups_.push_back({line, index, {}});
    Cluster<T>& cluster = groups_.back().cluster;
    cluster.places[cluster.count] = index - groups_.back().first;
    cluster.values[cluster.count++] = std::exchange(tiles.line(line)[index], T{0});
  });
  for (std::size_t first = 0; first < groups_.size(); first += longest_sum) {
    const auto some = std::span(groups_).subspan(first, std::min(longest_sum, groups_.size() - first));
    if (first > 0) subtotals_.reshape(tiles.size(), lanes_);
    for (const Group& group : some) add(group, kept[group.line % 2], first == 0 ? tiles : subtotals_);
    if (first == 0) continue;
    for (int line = std::max(some.front().line - 2 * size_.height, 0); line <= some.back().line; ++line) {
      pixel_loops_.add_scaled(tiles.line(line), subtotals_.line(line), tiles.line_values(), 1);
      std::fill_n(subtotals_.line(line), tiles.line_values(), T{0});
    }
  }
}

template <class T>
void Stamps<T>::add(const Group& group, Size kept, const TilePair<T>& sums) const {
  const Cluster<T>& cluster = group.cluster;
  const int left = group.first - (size_.width - 1) * lanes_;
  const int top = group.line / 2 - size_.height + 1;
  const int x = std::max(left, 0);
  const int y = std::max(top, 0);
  const Size size{std::min(group.first + cluster.places[cluster.count - 1] + 1, kept.width * lanes_) - x,
                  std::min(top + size_.height, kept.height) - y};
  if (size.empty()) return;
  loops_.add_cluster(cluster, stamp_.row(y - top) + margin + x - left, stamp_.pitch(),
                     sums.row(group.line % 2, y) + x, 2 * sums.pitch(), size);
}

template class Stamps<float>;
template class Stamps<double>;

}  // namespace glconv::conv
