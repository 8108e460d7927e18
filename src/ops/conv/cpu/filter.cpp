#include "ops/conv/cpu/filter.hpp"

#include <algorithm>
#include <array>

#include "core/numbers.hpp"

namespace glconv::conv {
namespace {

/// A float sum of this many equal terms is off by under 4e-6.
constexpr int longest_sum = 128;
constexpr std::size_t blocks_per_group = 64;

/// Where part `index` starts, if `length` is cut into `parts` even ones.
int cut(int length, int parts, int index) { return static_cast<int>(std::int64_t{length} * index / parts); }

}  // namespace

template <class T>
Filter<T>::Filter(Size size, std::span<const double> weights) {
  // The rows of a wide block are read once per column, so they have to stay in the first-level cache.
  const int down = ceil_div(size.height, size.width == 1 ? longest_sum / 2 : longest_sum / 4);
  const int across = ceil_div(size.width, longest_sum / ceil_div(size.height, down));
  weights_.reserve(weights.size());
  for (int part = 0; part < down * across; ++part) {
    TapBlock<T> block{.x = cut(size.width, across, part % across),
                      .y = cut(size.height, down, part / across)};
    block.width = cut(size.width, across, part % across + 1) - block.x;
    block.height = cut(size.height, down, part / across + 1) - block.y;
    block.weights = weights_.data() + weights_.size();
    for (int x = block.x; x < block.x + block.width; ++x) {
      for (int y = block.y; y < block.y + block.height; ++y) {
        weights_.push_back(weights[static_cast<std::size_t>(y) * size.width + x]);
      }
    }
    blocks_.push_back(block);
  }
}

template <class T>
void Filter<T>::apply(const T* const* rows, const Batch<T>& batch, bool add, T* spare) const {
  const auto sum_group = [&](std::size_t first, Batch<T> into, bool onto) {
    for (std::size_t i = first; i < std::min(first + blocks_per_group, blocks_.size()); ++i) {
      const SumBlock<T> sum = blocks_[i].height == 1 ? loops_.single_row : loops_.any_block;
      sum(rows, blocks_[i], into, onto || i != first);
      into.ahead = {};
    }
  };
  sum_group(0, batch, add);
  for (std::size_t first = blocks_per_group; first < blocks_.size(); first += blocks_per_group) {
    sum_group(first, {spare, batch.pitch, batch.pixels, batch.lanes}, false);
    std::array<const T*, batch_rows> group{};
    for (int row = 0; row < batch_rows; ++row) group[row] = spare + row * batch.pitch;
    const T one = 1;
    loops_.any_block(group.data(), {.width = 1, .height = 1, .weights = &one}, batch, true);
  }
}

template <class T>
bool Filter<T>::has_zeros() const {
  return std::ranges::find(weights_, T{0}) != weights_.end();
}

template class Filter<float>;
template class Filter<double>;

}  // namespace glconv::conv
