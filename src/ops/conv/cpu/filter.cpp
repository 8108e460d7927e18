#include "ops/conv/cpu/filter.hpp"

#include <algorithm>
#include <array>

#include "core/interruption.hpp"
#include "core/numbers.hpp"

namespace glconv::conv {
namespace {

/// A float sum of this many equal terms is off by under 4e-6.
constexpr int longest_sum = 128;
constexpr std::size_t blocks_per_group = 64;

/// Where part `index` starts, if `length` is cut into `parts` even ones.
int cut(int length, int parts, int index) { return static_cast<int>(std::int64_t{length} * index / parts); }

/// The rows of a wide block are read once per column, so they have to stay in the first-level cache.
int bands_of(Size size) { return ceil_div(size.height, size.width == 1 ? longest_sum / 2 : longest_sum / 4); }

/// Covers the non-zero weights in a band of whole rows by runs down the columns, and joins equal neighbours.
std::vector<Rect> blocks_in(Rect band, std::span<const double> weights) {
  std::vector<Rect> blocks;
  // The block that the last run from each row went into.
  std::vector<int> latest(band.height, -1);
  for (int x = 0; x < band.width; ++x) {
    const auto counts = [&](int y) {
      return y < band.height && weights[static_cast<std::size_t>(band.y + y) * band.width + x] != 0;
    };
    for (int y = 0, end = 0; y < band.height; y = end + 1) {
      for (end = y; counts(end);) ++end;
      if (end == y) continue;
      Rect* const left = latest[y] >= 0 ? &blocks[latest[y]] : nullptr;
      if (left != nullptr && left->x + left->width == x && left->height == end - y &&
          (left->width + 1) * left->height <= longest_sum) {
        ++left->width;
      } else {
        latest[y] = static_cast<int>(blocks.size());
        blocks.push_back({x, band.y + y, 1, end - y});
      }
    }
  }
  return blocks;
}

}  // namespace

template <class T>
Filter<T>::Filter(Size size, std::span<const double> weights) {
  const int down = bands_of(size);
  const int across = ceil_div(size.width, longest_sum / ceil_div(size.height, down));
  weights_.reserve(weights.size());
  for (int part = 0; part < down * across; ++part) {
    TapBlock<T> block{.x = cut(size.width, across, part % across),
                      .y = cut(size.height, down, part / across)};
    block.width = cut(size.width, across, part % across + 1) - block.x;
    block.height = cut(size.height, down, part / across + 1) - block.y;
    add_block(block, weights, size.width, 0);
  }
}

template <class T>
Filter<T> Filter<T>::without_zeros(Size size, std::span<const double> weights) {
  Filter filter;
  filter.weights_.reserve(weights.size());
  const int down = bands_of(size);
  for (int z = 0; z < size.depth; ++z) {
    const std::span plane = weights.subspan(z * size.area(), size.area());
    for (int band = 0; band < down; ++band) {
      const int top = cut(size.height, down, band);
      for (const Rect block : blocks_in({0, top, size.width, cut(size.height, down, band + 1) - top}, plane))
        filter.add_block({block.x, block.y, block.width, block.height}, plane, size.width,
                         z * (size.height + batch_rows - 1));
    }
  }
  return filter;
}

template <class T>
void Filter<T>::add_block(TapBlock<T> block, std::span<const double> weights, int width, int rows_before) {
  block.weights = weights_.data() + weights_.size();
  for (int x = block.x; x < block.x + block.width; ++x) {
    for (int y = block.y; y < block.y + block.height; ++y)
      weights_.push_back(weights[static_cast<std::size_t>(y) * width + x]);
  }
  block.y += rows_before;
  blocks_.push_back(block);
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
  // Under fewer taps, the tasks are short enough to wait for.
  if (weights_.size() > std::size_t{2} * longest_sum) stop_if_interrupted();
  if (blocks_.empty() && !add) std::fill_n(batch.sums, batch_rows * batch.pitch, T{0});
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
