#include "ops/conv/volume/cpu/fft/plan.hpp"

#include <algorithm>
#include <cmath>

namespace glconv::conv::volume {
namespace {

/// Multiples of the leaf by 2s, 3s and 5s, from those that hold the kernel to one that holds all.
std::vector<int> tile_lengths(int taps, int output) {
  const int enough = taps - 1 + std::min(output, std::max(6 * taps, 192));
  std::vector<int> lengths;
  for (int leaves = ceil_div(taps, fft_leaf); lengths.empty() || lengths.back() < enough; ++leaves) {
    int rest = leaves;
    for (const int factor : {2, 3, 5}) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) lengths.push_back(leaves * fft_leaf);
  }
  return lengths;
}

double pile_bytes(const Spec& spec, Size tile) {
  return 2.0 * sizeof(double) * static_cast<double>(tile.area()) *
         (2 * spec.taps.depth() + batch_planes(spec));
}

/// The part of plane_seconds() that the planes before the first output take.
double forward_seconds(const Spec& spec, const Costs& costs, Size tile) {
  return (transform_seconds(spec.plane, costs, tile) / spec.plane.input.channels +
          4.5 * costs.transfer * static_cast<double>(tile.area())) /
             2 +
         2 * tile.height * costs.row;
}

/// Those within two of a corner that are not 0.
std::vector<Tap> corner_taps(const Kernel& plane) {
  std::vector<Tap> taps;
  for (int y = 0; y < plane.height(); ++y) {
    for (int x = 0; x < plane.width(); ++x) {
      const int distance = std::max(std::min(x, plane.width() - 1 - x), std::min(y, plane.height() - 1 - y));
      if (distance < 2 && plane.at(x, y) != 0) taps.push_back({x, y, plane.at(x, y)});
    }
  }
  return taps;
}

}  // namespace

int batch_planes(const Spec& spec) { return std::clamp(round_up(spec.taps.depth(), spectra_at_once), 8, 32); }

double plane_seconds(const Spec& spec, const Costs& costs, Size tile) {
  constexpr double cached_bytes = 16 << 20;
  const double fetching = 30 + 25 * std::clamp(std::log2(pile_bytes(spec, tile) / cached_bytes), 0.0, 3.0);
  return 2 * forward_seconds(spec, costs, tile) +
         static_cast<double>(tile.area()) * (4.6 * spec.taps.depth() + fetching) * costs.product;
}

std::vector<Pair> Piles::pairs() const {
  std::vector<Pair> all;
  for (int z = 0; z < depth; z += planes) {
    const auto part = [&](std::int64_t index) {
      return tiling.part(index).in_planes(z, std::min(planes, depth - z));
    };
    for (std::int64_t pair = 0; pair < tiling.pairs(); ++pair)
      all.push_back({part(2 * pair), part(2 * pair + 1)});
  }
  return all;
}

Piles cut_into_piles(const Spec& spec, Size output, std::optional<Size> tile) {
  constexpr double most_bytes = 2e9;
  const Size taps = spec.taps.size();
  const Costs costs(spec.plane, {output.width, output.height * output.depth});
  const std::vector<int> widths = tile ? std::vector{tile->width} : tile_lengths(taps.width, output.width);
  Piles best{{output.plane(), {}, {}, 1, INFINITY}};
  for (const int height : tile ? std::vector{tile->height} : tile_lengths(taps.height, output.height)) {
    for (const int width : widths) {
      Tiling tiling{output.plane(), {width, height}, {width - taps.width + 1, height - taps.height + 1}};
      const double room = most_bytes / pile_bytes(spec, tiling.tile);
      if (room < 1) break;
      const auto pairs = static_cast<double>(tiling.pairs());
      const double each = plane_seconds(spec, costs, tiling.tile);
      const int threads =
          static_cast<int>(std::min<double>(costs.threads_for(pairs * output.depth * each), room));
      for (const int cuts : {1, static_cast<int>(std::ceil(threads / pairs)), threads}) {
        const int planes = ceil_div(output.depth, cuts);
        const double tasks = pairs * ceil_div(output.depth, planes);
        const double lead = (taps.depth - 1) * forward_seconds(spec, costs, tiling.tile);
        tiling.threads = static_cast<int>(std::min<double>(threads, tasks));
        tiling.seconds =
            spec.plane.input.channels * Costs::seconds_for(tasks, lead + planes * each, tiling.threads);
        if (tiling.seconds < best.tiling.seconds) best = {tiling, output.depth, planes};
      }
    }
  }
  return best;
}

KernelPlan::KernelPlan(const Spec& own_spec, Size tile_size)
    : spec(own_spec),
      tile(tile_size),
      budget(spec.plane, spec.taps, spec.weights),
      lightest(smallest_non_zero(spec.taps.weights())) {
  constexpr std::size_t most_witnesses = 24;
  double heaviest = 0;
  for (int z = 0; z < spec.taps.depth(); ++z) {
    const Kernel& plane = planes.emplace_back(spec.taps.plane(z));
    tap_runs.emplace_back(plane);
    std::vector<Tap> own = witness_taps(plane, most_witnesses);
    double weight = 0;
    for (const Tap& tap : own) weight += std::abs(tap.weight);
    // Among equals, the one that is most often inside the volume.
    if (weight < heaviest || (weight == heaviest && z > spec.planes_before)) continue;
    heaviest = weight;
    witnesses = {{z, std::move(own)}};
  }
  for (const int z : {0, spec.taps.depth() - 1}) {
    std::vector<Tap> corners = corner_taps(planes[z]);
    if (!corners.empty()) witnesses.push_back({z, std::move(corners)});
  }
}

template <class T>
const KernelSpectra<T>& KernelPlan::spectra() const {
  auto& lazy = std::get<Lazy<KernelSpectra<T>>>(spectra_);
  std::call_once(lazy.once, [&] { lazy.value.emplace(spec.taps, tile); });
  return *lazy.value;
}

template const KernelSpectra<float>& KernelPlan::spectra() const;
template const KernelSpectra<double>& KernelPlan::spectra() const;

// The bits that a transform keeps are shared so that the two rests weigh about the same.
const KernelPlan::Split& KernelPlan::split() const {
  std::call_once(split_.once, [&] {
    constexpr int exact_bits = 44;
    const int value_bits = (exact_bits - std::ilogb(static_cast<double>(spec.taps.size().volume()))) / 2;
    const double quantum = std::ldexp(1.0, std::ilogb(budget.weight) + 1 - (exact_bits - value_bits));
    std::vector<double> leading = spec.taps.weights();
    std::vector<double> rest = leading;
    for (std::size_t i = 0; i < leading.size(); ++i)
      rest[i] -= leading[i] = std::rint(leading[i] / quantum) * quantum;
    split_.value.emplace(Split{quantum,
                               std::ldexp(1.0, -value_bits),
                               {Kernel(spec.taps.size(), std::move(leading)), tile},
                               {Kernel(spec.taps.size(), std::move(rest)), tile}});
  });
  return *split_.value;
}

}  // namespace glconv::conv::volume
