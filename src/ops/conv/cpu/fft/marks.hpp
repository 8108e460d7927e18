#pragma once

#include <cstdint>
#include <vector>

#include "glconv/kernel.hpp"
#include "ops/conv/cpu/fft/tile_pair.hpp"

namespace glconv::conv {

/// One bit for each value of a pair of tiles.
class Marks {
 public:
  Marks() = default;
  Marks(Size tile, int lanes);

  /// Marks just the values inside the extents.
  void fill(const Extents& extents);
  /// Leaves it to mark(line, count, words) to set the bits of each line's `count` values inside the extents.
  template <class Mark>
  void assign(const Extents& extents, const Mark& mark) {
    clear();
    for (const int tile : {0, 1}) {
      for (int index = tile; index < 2 * extents[tile].height; index += 2)
        mark(index, extents[tile].width * lanes_, line(index));
    }
  }
  void clear() { std::ranges::fill(words_, 0); }
  void add(const Marks& other);
  void remove(const Marks& other);
  void intersect(const Marks& other);
  /// Marks each value for which `other` has a mark this many pixels to the right and down.
  void add_shifted(const Marks& other, int x, int y);

  bool any() const;
  std::int64_t count() const;
  std::uint64_t* line(int index) { return words_.data() + std::ptrdiff_t{index} * pitch_; }
  const std::uint64_t* line(int index) const { return words_.data() + std::ptrdiff_t{index} * pitch_; }

  /// Fills `words` with the marks of `height` rows of one tile, laid over one another.
  void overlay(int tile, int top, int height, std::vector<std::uint64_t>& words) const;

 private:
  int lanes_ = 1;
  int lines_ = 0;
  int pitch_ = 0;
  std::vector<std::uint64_t> words_;
};

/// A kernel's non-zero taps, as rectangles.
class Footprint {
 public:
  explicit Footprint(const Kernel& taps);

  std::int64_t area() const { return area_; }
  /// Marks the sums in which a non-zero tap meets a marked value. It overwrites `values` and `spare`.
  void spread(Marks& values, Marks& sums, Marks& spare) const;

 private:
  /// The narrowest come first.
  std::vector<Rect> rectangles_;
  std::int64_t area_ = 0;
};

}  // namespace glconv::conv
