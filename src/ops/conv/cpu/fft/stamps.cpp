#include "ops/conv/cpu/fft/stamps.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace glconv::conv {
namespace {

/// A cluster's reach, and a widest vector.
constexpr int margin = cluster_span + 16;
/// A float sum of 128 equal terms is off by under 4e-6, and a cluster may have 64.
constexpr std::size_t longest_sum = 64;
constexpr std::size_t most_groups = 32 * longest_sum;

/// For each sum that a cluster of this many columns reaches, in Costs::product.
double cluster_products(double columns) { return 1.15 * cluster_rows * columns + 4; }

}  // namespace

double least_stamp_seconds(double points, Size taps, int lanes, const Costs& costs) {
  return points * static_cast<double>(taps.area()) * lanes * costs.product;
}

template <class T>
Stamps<T>::Stamps(const Kernel& taps, int lanes) : size_(taps.size()), lanes_(lanes) {
  stamp_.reshape(size_.height + 2 * cluster_rows,
                 std::ptrdiff_t{size_.width} * lanes + 2 * std::ptrdiff_t{margin});
  for (int y = 0; y < size_.height; ++y) {
    T* row = stamp_.row(cluster_rows + size_.height - 1 - y) + margin;
    for (int x = size_.width - 1; x >= 0; --x, row += lanes) *row = taps.at(x, y);
  }
}

template <class T>
double Stamps<T>::gather(const TilePair<T>& tiles, const Marks& non_zero, const Extents& kept,
                         const Costs& costs) {
  kept_ = kept;
  groups_.clear();
  std::vector<std::uint64_t> words;
  for (int band = 0; band < tiles.lines() / cluster_rows; ++band) {
    const int tile = band % 2;
    const int top = band / 2 * cluster_rows;
    const std::size_t before = groups_.size();
    non_zero.overlay(tile, top, cluster_rows, words);
    for (int word = 0; word < std::ssize(words); ++word) {
      for (std::uint64_t bits = words[word]; bits != 0; bits &= bits - 1) {
        const int index = 64 * word + std::countr_zero(bits);
        if (groups_.size() == before || index >= groups_.back().first + cluster_span)
          groups_.push_back({tile, top, index, {}});
        Cluster<T>& cluster = groups_.back().cluster;
        for (int row = 0; row < cluster_rows; ++row)
          cluster.columns[cluster.count][row] = tiles.row(tile, top + row)[index];
        cluster.places[cluster.count++] = index - groups_.back().first;
      }
    }
    if (groups_.size() > most_groups) return INFINITY;
  }
  double seconds = 0;
  for (const Group& group : groups_) {
    const Rect reach = reach_of(group);
    seconds += (reach.width + 7.0) * reach.height * cluster_products(group.cluster.count) * costs.product +
               costs.row;
  }
  return seconds;
}

template <class T>
void Stamps<T>::apply(const TilePair<T>& sums) {
  sums.clear();
  for (std::size_t first = 0; first < groups_.size(); first += longest_sum) {
    const auto some = std::span(groups_).subspan(first, std::min(longest_sum, groups_.size() - first));
    if (first > 0 && subtotals_.size() != sums.size()) {
      subtotals_.reshape(sums.size(), lanes_);
      subtotals_.clear();
    }
    for (const Group& group : some) add(group, first == 0 ? sums : subtotals_);
    if (first == 0) continue;
    for (int line = 2 * reach_of(some.front()).y; line < 2 * (some.back().top + cluster_rows); ++line) {
      pixel_loops_.add_scaled(sums.line(line), subtotals_.line(line), sums.line_values(), 1);
      std::fill_n(subtotals_.line(line), sums.line_values(), T{0});
    }
  }
}

template <class T>
glm::ivec2 Stamps<T>::corner_of(const Group& group) const {
  return {group.first - (size_.width - 1) * lanes_, group.top - size_.height + 1};
}

template <class T>
Rect Stamps<T>::reach_of(const Group& group) const {
  const glm::ivec2 corner = corner_of(group);
  const Size kept = kept_[group.tile];
  const int x = std::max(corner.x, 0);
  const int y = std::max(corner.y, 0);
  const int last = group.first + group.cluster.places[group.cluster.count - 1];
  return {x, y, std::min(last + 1, kept.width * lanes_) - x,
          std::min(group.top + cluster_rows, kept.height) - y};
}

template <class T>
void Stamps<T>::add(const Group& group, const TilePair<T>& sums) const {
  const glm::ivec2 corner = corner_of(group);
  const Rect reach = reach_of(group);
  loops_.add_cluster(group.cluster,
                     stamp_.row(cluster_rows + reach.y - corner.y) + margin + reach.x - corner.x,
                     stamp_.pitch(), sums.row(group.tile, reach.y) + reach.x, 2 * sums.pitch(), reach.size());
}

template class Stamps<float>;
template class Stamps<double>;

}  // namespace glconv::conv
