#include "ops/conv/cpu/fft/marks.hpp"

#include <algorithm>
#include <map>

#include "ops/conv/cpu/fft/check_loops.hpp"
#include "ops/conv/cpu/reached_sums.hpp"

namespace glconv::conv {
namespace {

/// Zeros after the last line, for or_shifted() to read.
constexpr int spare_words = 9;

}  // namespace

Marks::Marks(Size tile, int lanes)
    : lanes_(lanes),
      lines_(2 * tile.height),
      pitch_(ceil_div(tile.width * lanes, 64)),
      words_(static_cast<std::size_t>(lines_) * pitch_ + spare_words) {}

void Marks::fill(const Extents& extents) {
  assign(extents, [](int, int count, std::uint64_t* words) {
    for (; count >= 64; count -= 64) *words++ = ~std::uint64_t{0};
    if (count > 0) *words = (std::uint64_t{1} << count) - 1;
  });
}

void Marks::add(const Marks& other) { add_shifted(other, 0, 0); }

void Marks::remove(const Marks& other) {
  std::ranges::transform(words_, other.words_, words_.begin(),
                         [](auto own, auto gone) { return own & ~gone; });
}

void Marks::intersect(const Marks& other) {
  std::ranges::transform(words_, other.words_, words_.begin(), std::bit_and());
}

// Bits that move in from the next line land right of all the sums that a tile gives.
void Marks::add_shifted(const Marks& other, int x, int y) {
  or_shifted(words_.data(), other.words_.data(), std::ssize(words_) - spare_words,
             std::ptrdiff_t{2} * y * pitch_ * 64 + std::ptrdiff_t{x} * lanes_);
}

bool Marks::any() const {
  return std::ranges::any_of(words_, [](std::uint64_t word) { return word != 0; });
}

std::int64_t Marks::count() const { return count_bits(words_.data(), std::ssize(words_)); }

void Marks::overlay(int tile, int top, int height, std::vector<std::uint64_t>& words) const {
  words.assign(pitch_, 0);
  for (int y = top; y < top + height; ++y)
    std::transform(words.begin(), words.end(), line(2 * y + tile), words.begin(), std::bit_or());
}

Footprint::Footprint(const Kernel& taps) {
  const TapRuns runs(taps);
  // The latest rectangle between each two columns.
  std::map<std::pair<int, int>, std::size_t> latest;
  for (int y = 0; y < taps.height(); ++y) {
    for (const Run run : runs.of(Taps::non_zero).row(y)) {
      std::size_t& index = latest.try_emplace({run.first, run.end}, rectangles_.size()).first->second;
      if (index == rectangles_.size() || rectangles_[index].y + rectangles_[index].height != y) {
        index = rectangles_.size();
        rectangles_.push_back({run.first, y, run.end - run.first, 0});
      }
      ++rectangles_[index].height;
      area_ += run.end - run.first;
    }
  }
  std::ranges::sort(rectangles_, {}, &Rect::width);
}

// Each step can double the length that a mark has been drawn out to.
void Footprint::spread(Marks& values, Marks& sums, Marks& spare) const {
  constexpr int lowest_worth_doubling = 5;
  sums.clear();
  int width = 1;
  for (const Rect& rectangle : rectangles_) {
    for (int step = 0; (step = std::min(width, rectangle.width - width)) > 0; width += step)
      values.add_shifted(values, step, 0);
    if (rectangle.height < lowest_worth_doubling) {
      for (int y = 0; y < rectangle.height; ++y) sums.add_shifted(values, rectangle.x, rectangle.y + y);
      continue;
    }
    spare = values;
    for (int height = 1, step = 0; (step = std::min(height, rectangle.height - height)) > 0; height += step)
      spare.add_shifted(spare, 0, step);
    sums.add_shifted(spare, rectangle.x, rectangle.y);
  }
}

}  // namespace glconv::conv
