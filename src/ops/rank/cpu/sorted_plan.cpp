#include "ops/rank/cpu/sorted_plan.hpp"

#include <algorithm>
#include <bit>

#include <glm/vector_relational.hpp>

#include "core/fail.hpp"
#include "ops/rank/cpu/sorted_tile.hpp"

namespace glconv::rank {
namespace {

using Box = SortedPlan::Box;

bool holds(const Footprint& footprint, Box box) {
  for (glm::ivec3 at = box.first; at.z < box.end.z; ++at.z) {
    for (at.y = box.first.y; at.y < box.end.y; ++at.y) {
      for (at.x = box.first.x; at.x < box.end.x; ++at.x) {
        if (!footprint.contains(at)) return false;
      }
    }
  }
  return true;
}

/// As far as the footprint goes, both ways along the axis.
Box grown(const Footprint& footprint, Box box, int axis) {
  const auto has_layer = [&](int place) {
    Box layer = box;
    layer.first[axis] = place;
    layer.end[axis] = place + 1;
    return holds(footprint, layer);
  };
  while (has_layer(box.first[axis] - 1)) --box.first[axis];
  while (has_layer(box.end[axis])) ++box.end[axis];
  return box;
}

std::vector<Box> boxes_in(const Footprint& footprint) {
  constexpr std::size_t most_boxes = 64;
  std::vector<Box> boxes;
  for (const Footprint::Chord chord : footprint.chords()) {
    const Box own{chord.first, chord.first + glm::ivec3(chord.length, 1, 1)};
    const auto covers = [&](Box box) {
      return glm::all(glm::lessThanEqual(box.first, own.first)) &&
             glm::all(glm::lessThanEqual(own.end, box.end));
    };
    if (std::ranges::any_of(boxes, covers)) continue;
    if (boxes.size() == most_boxes) return {};
    boxes.push_back(grown(footprint, grown(footprint, own, 1), 2));
  }
  return boxes;
}

bool can_sort(Size tile) {
  return SortedTile::words_for(tile) < SortedTile::no_word - SortedTile::first_word &&
         Packing(tile).shifts.z + std::bit_width(static_cast<unsigned>(tile.depth - 1)) <= 31;
}

/// A larger tile sorts each pixel fewer times, but has more ranks between those of a window, and leaves the
/// cache.
Size block_for(const Neighbourhood& around) {
  constexpr std::array times_by_axes = {1.0, 6.0, 3.0, 1.5};
  constexpr double cached_pixels = 1e5;
  const glm::ivec3 sides = sides_of(around.footprint.size());
  const int axes = std::min(sides.x - 1, 1) + std::min(sides.y - 1, 1) + std::min(sides.z - 1, 1);
  for (double times = times_by_axes.at(axes); times > 0.1; times *= 0.9) {
    glm::ivec3 block(1);
    for (int axis = 0; axis < 3; ++axis) block[axis] += static_cast<int>((sides[axis] - 1) * times);
    block.x = round_up(block.x, 16);
    const Size tile = around.source_size(size_with(block));
    if ((static_cast<double>(tile.volume()) < cached_pixels || times <= 1) && can_sort(tile))
      return size_with(block);
  }
  fail<Unsupported>("the footprint is too large");
}

}  // namespace

SortedPlan::SortedPlan(SpecPtr given)
    : spec(std::move(given)),
      block(block_for(spec->around)),
      boxes(boxes_in(spec->around.footprint)),
      edges{Edges(spec->around.footprint, 0), Edges(spec->around.footprint, 1),
            Edges(spec->around.footprint, 2)} {
  constexpr std::int64_t most_words_in_sets = 1 << 21;
  const auto edge_along = [&](int axis) {
    return sides_of(block)[axis] > 1 ? std::ssize(edges[axis].gained) : 0;
  };
  if (std::max(edge_along(1), edge_along(2)) > INT16_MAX) fail<Unsupported>("the footprint is too large");
  const Size tile = spec->around.source_size(block);
  if ((tile.width + tile.height + tile.depth) * SortedTile::words_for(tile) > most_words_in_sets)
    boxes.clear();

  const double sorts = static_cast<double>(tile.volume()) / static_cast<double>(block.volume());
  const auto edge = static_cast<double>(edge_along(1));
  const double look =
      boxes.empty() ? 300 : 45 + (tile.depth > 1 ? 14.0 : 9.0) * static_cast<double>(boxes.size());
  // In a single row, each output waits for the one before.
  const double steps = block.height * block.depth > 1 ? edge / 12 * vectors_per_group() : 70;
  seconds = (sorts * (10 + 5 * std::min(key_bytes(*spec), 6)) + look + steps) * seconds_per_cycle;
}

}  // namespace glconv::rank
