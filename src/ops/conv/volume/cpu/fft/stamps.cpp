#include "ops/conv/volume/cpu/fft/stamps.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ops/conv/cpu/fft/check_loops.hpp"
#include "ops/conv/missing/parts.hpp"

namespace glconv::conv::volume {

bool Stamps::find_points(const Operands& operands, Rect block, double most) {
  const Size taps = spec_.taps.size();
  const int pixels = block.width + taps.width - 1;
  const CheckLoops<double> checks = check_loops();
  std::vector<std::uint64_t> words(ceil_div(pixels, 64));
  rows_.reshape(2, pixels);
  std::fill_n(rows_.row(1), pixels, std::numeric_limits<double>::min());
  const double outside = missing::summand_of(spec_.plane.summand, spec_.plane.border.value);
  points_.resize(block.depth + taps.depth - 1);
  for (int z = 0; z < std::ssize(points_); ++z) {
    points_[z].clear();
    if (!reader_.open(operands, block.z + z) && outside == 0) continue;
    for (int y = 0; y < block.height + taps.height - 1; ++y) {
      reader_.read(block.x, block.y + y, pixels, rows_.row());
      checks.mark_reaching(rows_.row(), rows_.row(1), pixels, words.data());
      for (int first = 0; first < pixels; first += 64) {
        for (std::uint64_t word = words[first / 64]; word != 0; word &= word - 1) {
          const int x = first + std::countr_zero(word);
          if (--most < 0 || !std::isfinite(rows_.row()[x])) return false;
          points_[z].push_back({x, y, rows_.row()[x]});
        }
      }
    }
  }
  return true;
}

void Stamps::stamp(const Point& point, int kernel_plane, Size extent) const {
  const Size taps = spec_.taps.size();
  const int left = point.x - taps.width + 1;
  const int first = std::max(left, 0);
  const int count = std::min(point.x + 1, extent.width) - first;
  for (int y = std::max(point.y - taps.height + 1, 0); y < std::min(point.y + 1, extent.height); ++y) {
    const std::ptrdiff_t row = std::ptrdiff_t{kernel_plane} * taps.height + point.y - y;
    loops_.add_scaled(rows_.row(y) + first, &weights_[row * taps.width + first - left], count, point.value);
  }
}

bool Stamps::run(const Operands& operands, Rect block, double most_seconds) {
  const Size taps = spec_.taps.size();
  const double point_seconds = 1.0 * taps.height * taps.depth * (4e-9 + 0.1e-9 * taps.width);
  // One float64 sum of more terms than this could break the rule for float64.
  constexpr double most_wide_terms = 800;
  const bool is_long =
      spec_.plane.arithmetic == PixelType::f64 && static_cast<double>(taps.volume()) > most_wide_terms;
  if (!find_points(operands, block,
                   std::min(most_seconds / point_seconds, is_long ? most_wide_terms : INFINITY)))
    return false;
  if (weights_.empty()) {
    weights_ = spec_.taps.weights();
    for (auto row = weights_.begin(); row != weights_.end(); row += taps.width)
      std::reverse(row, row + taps.width);
  }
  rows_.reshape(block.height, block.width);
  for (int z = 0; z < block.depth; ++z) {
    std::fill(rows_.row(), rows_.row(block.height), 0.0);
    for (int k = 0; k < taps.depth; ++k) {
      for (const Point& point : points_[z + k]) stamp(point, k, block.size());
    }
    writer_.open({}, operands.output.plane(block.z + z), block.width);
    for (int y = 0; y < block.height; ++y) writer_.write(block.x, block.y + y, block.width, rows_.row(y));
  }
  return true;
}

}  // namespace glconv::conv::volume
