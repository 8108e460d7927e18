#include "ops/conv/cpu/fft/tiling.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "ops/conv/cpu/fft/axis.hpp"
#include "ops/conv/cpu/row_reader.hpp"

namespace glconv::conv {
namespace {

int passes(int length) {
  int count = 0;
  for (; length > fft_leaf; length /= fft_radix(length)) ++count;
  return count;
}

double pair_seconds(const Spec& spec, const Costs& costs, Size tile) {
  const double values = static_cast<double>(tile.area()) * row_lanes(spec);
  // Sums that are rounded to integers seldom need a proof.
  const double proving = is_integer(spec.output.type) ? 1 : 1.15;
  return proving * transform_seconds(spec, costs, tile) + values * 4.5 * costs.transfer +
         2 * tile.height * costs.row;
}

/// One kernel's way back from a shared transform.
double return_seconds(const Spec& spec, const Costs& costs, const Tiling& tiling) {
  // Its spectrum comes from memory, once for a few pairs.
  const auto bytes = static_cast<double>(2 * tiling.tile.area() * size_of(spec.arithmetic));
  const double fetching = bytes * 0.07e-9 / static_cast<double>(std::min<std::int64_t>(tiling.pairs(), 8));
  const double written =
      static_cast<double>(tiling.output.area()) * row_lanes(spec) / static_cast<double>(tiling.pairs());
  // All rows go back, and mostly just the columns that are kept.
  const double share = 0.25 + 0.4 * tiling.step.width / tiling.tile.width;
  return share * transform_seconds(spec, costs, tiling.tile) + fetching + written * costs.transfer +
         tiling.tile.height * costs.row;
}

Tiling tiling_with(const Spec& spec, const Costs& costs, Size output, Size tile, int kernels) {
  Tiling tiling{output, tile, {tile.width - spec.taps.width() + 1, tile.height - spec.taps.height() + 1}};
  const auto tasks = static_cast<double>(tiling.pairs()) * kernels;
  double each = pair_seconds(spec, costs, tile);
  if (kernels > 1) each = each / kernels + return_seconds(spec, costs, tiling);
  tiling.threads = static_cast<int>(std::min<double>(costs.threads_for(tasks * each), tasks));
  tiling.seconds = Costs::seconds_for(tasks, each, tiling.threads);
  return tiling;
}

/// Tile lengths that hold the kernel, up to one that holds the whole output or many kernels.
std::vector<int> tile_lengths(std::int64_t taps, std::int64_t output) {
  const std::int64_t enough = taps - 1 + std::min(output, std::max<std::int64_t>(8 * taps, 256));
  std::vector<int> lengths;
  for (std::int64_t power = fft_leaf; power < 1 << 26; power *= 2) {
    for (const std::int64_t length : {power, power / 4 * 5, power / 2 * 3}) {
      if (length < taps || length % fft_leaf != 0) continue;
      lengths.push_back(static_cast<int>(length));
      if (length >= enough) return lengths;
    }
  }
  return lengths;
}

}  // namespace

double transform_seconds(const Spec& spec, const Costs& costs, Size tile) {
  constexpr double cached_bytes = 512 << 10;
  const auto area = static_cast<double>(tile.area());
  const double bytes = 2 * area * (row_lanes(spec) + 1) * static_cast<double>(size_of(spec.arithmetic));
  const double products = 100 + 9.5 * (passes(tile.width) + passes(tile.height)) +
                          16 * std::log2(std::max(bytes / cached_bytes, 1.0));
  return area * row_lanes(spec) * products * costs.product;
}

Rect Tiling::part(std::int64_t index) const {
  const int across = ceil_div(output.width, step.width);
  if (index / across * step.height >= output.height) return {};
  const int x = static_cast<int>(index % across) * step.width;
  const int y = static_cast<int>(index / across) * step.height;
  return {x, y, std::min(step.width, output.width - x), std::min(step.height, output.height - y)};
}

std::int64_t Tiling::pairs() const {
  const Size parts{ceil_div(output.width, step.width), ceil_div(output.height, step.height)};
  return ceil_div<std::int64_t>(parts.area(), 2);
}

Tiling tiling_with(const Spec& spec, Size output, Size tile, int kernels) {
  return tiling_with(spec, Costs(spec, output), output, tile, kernels);
}

Tiling choose_tiling(const Spec& spec, Size output, int kernels) {
  constexpr double most_values = 1 << 27;
  const Costs costs(spec, output);
  const std::vector<int> widths = tile_lengths(spec.taps.width(), output.width);
  Tiling best{output, {}, {}, 1, INFINITY};
  for (const int height : tile_lengths(spec.taps.height(), output.height)) {
    for (const int width : widths) {
      if (1.0 * width * height * row_lanes(spec) > most_values) break;
      const Tiling tiling = tiling_with(spec, costs, output, {width, height}, kernels);
      if (tiling.seconds < best.seconds) best = tiling;
    }
  }
  return best;
}

}  // namespace glconv::conv
