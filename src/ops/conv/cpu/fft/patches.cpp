#include "ops/conv/cpu/fft/patches.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "ops/conv/cpu/sums.hpp"

namespace glconv::conv {
namespace {

Rect around(Rect a, Rect b) {
  const int x = std::min(a.x, b.x);
  const int y = std::min(a.y, b.y);
  return {x, y, std::max(a.x + a.width, b.x + b.width) - x, std::max(a.y + a.height, b.y + b.height) - y};
}

void add(std::vector<Rect>& patches, Rect patch, const StripCosts& costs) {
  // Earlier ones lie too far up to be worth joining.
  constexpr std::ptrdiff_t most_tried = 8;
  for (auto other = patches.rbegin(); other != patches.rend() && other - patches.rbegin() < most_tried;
       ++other) {
    const Rect both = around(patch, *other);
    if (costs.seconds(both.size()) > costs.seconds(patch.size()) + costs.seconds(other->size())) continue;
    patches.erase(std::next(other).base());
    return add(patches, both, costs);
  }
  patches.push_back(patch);
}

/// Calls visit(first, end) for each run of pixels with marks, where a gap of a vector or less ends no run.
template <class Visit>
void for_each_run(std::span<const std::uint64_t> words, int lanes, const Visit& visit) {
  constexpr int gap = 16;
  int first = 0;
  int end = 0;
  for (int word = 0; word < std::ssize(words); ++word) {
    for (int part = 0; part < 64 && words[word] >> part != 0; part += gap) {
      const auto bits = static_cast<std::uint16_t>(words[word] >> part);
      if (bits == 0) continue;
      const int left = (64 * word + part + std::countr_zero(bits)) / lanes;
      if (end > 0 && left > end + gap) visit(first, std::exchange(end, 0));
      if (end == 0) first = left;
      end = (64 * word + part + gap - 1 - std::countl_zero(bits)) / lanes + 1;
    }
  }
  if (end > 0) visit(first, end);
}

}  // namespace

Patches cover(const Marks& sums, const Extents& kept, int lanes, const StripCosts& costs) {
  Patches patches;
  std::vector<std::uint64_t> band;
  for (const int tile : {0, 1}) {
    std::vector<Rect>& found = patches.of_tile[tile];
    for (int top = 0; top < kept[tile].height; top += batch_rows) {
      const int height = std::min(batch_rows, kept[tile].height - top);
      sums.overlay(tile, top, height, band);
      for_each_run(band, lanes, [&](int first, int end) {
        add(found, {first, top, end - first, height}, costs);
      });
    }
    double seconds = 0;
    for (const Rect patch : found) seconds += costs.seconds(patch.size());
    const double whole = found.empty() ? 0 : costs.seconds(kept[tile]);
    if (whole < seconds) found = {{0, 0, kept[tile].width, kept[tile].height}};
    patches.seconds += std::min(seconds, whole);
  }
  return patches;
}

Patches cover_all(const Extents& kept, const StripCosts& costs) {
  Patches patches;
  for (const int tile : {0, 1}) {
    if (kept[tile].empty()) continue;
    patches.of_tile[tile] = {{0, 0, kept[tile].width, kept[tile].height}};
    patches.seconds += costs.seconds(kept[tile]);
  }
  return patches;
}

}  // namespace glconv::conv
