#include "ops/neighbourhood/blocks.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <glm/ext/vector_double3.hpp>

#include "core/numbers.hpp"
#include "core/program.hpp"

namespace glconv::neighbourhood {
namespace {

template <std::size_t Bytes>
void copy_values(const std::byte* from, std::ptrdiff_t step, std::byte* to, std::ptrdiff_t values) {
  for (std::ptrdiff_t i = 0; i < values; ++i) std::memcpy(to + i * Bytes, from + i * step * Bytes, Bytes);
}

/// A call of memcpy for each pixel of the border would take longer than the rest of the row.
void copy_values(const std::byte* from, int step, std::byte* to, std::ptrdiff_t values, int bytes) {
  switch (bytes) {
    case 1: return copy_values<1>(from, step, to, values);
    case 2: return copy_values<2>(from, step, to, values);
    case 4: return copy_values<4>(from, step, to, values);
    default: return copy_values<8>(from, step, to, values);
  }
}

}  // namespace

Size block_within(double bytes, Size output, Size footprint, int pixel_bytes) {
  // Starting a row takes as long as this many of its bytes.
  constexpr double row_start = 400;
  constexpr double most_margin = 0.2;
  const glm::dvec3 margins(sides_of(footprint) - 1);
  const glm::dvec3 losses = margins + glm::dvec3(row_start / pixel_bytes, 0.01, 0.01);
  glm::ivec3 block = sides_of(output);
  while ((block.x + margins.x) * (block.y + margins.y) * (block.z + margins.z) * pixel_bytes > bytes) {
    const auto loss = [&](int axis) { return block[axis] > 1 ? losses[axis] / block[axis] : INFINITY; };
    const int axis = std::min({0, 1, 2}, [&](int a, int b) { return loss(a) < loss(b); });
    if (loss(axis) > most_margin) break;
    block[axis] = ceil_div(block[axis], 2);
  }
  return size_with(block);
}

void for_blocks(Size output, Size most, Size step, int workers, FunctionRef<void(Rect, int)> task) {
  const glm::ivec3 sides = sides_of(output);
  glm::ivec3 counts = ceil_div(sides, sides_of(most));
  // With few blocks, a thread would be left waiting.
  const int longest = sides.z / counts.z > sides.y / counts.y ? 2 : sides.y / counts.y >= 16 ? 1 : 0;
  const int others = counts.x * counts.y * counts.z / counts[longest];
  while (counts[longest] * others % workers != 0 && counts[longest] * others < 8 * workers) ++counts[longest];
  const glm::ivec3 block = round_up(ceil_div(sides, counts), sides_of(step));
  counts = ceil_div(sides, block);
  parallel_tasks(counts.x * counts.y * counts.z, workers, [&](int index, int worker) {
    const glm::ivec3 at =
        block * glm::ivec3(index % counts.x, index / counts.x % counts.y, index / counts.x / counts.y);
    task({at.x, at.y, std::min(block.x, sides.x - at.x), std::min(block.y, sides.y - at.y), at.z,
          std::min(block.z, sides.z - at.z)},
         worker);
  });
}

int workers_for(double seconds) {
  constexpr double worth_a_thread = 8e-6;
  return static_cast<int>(std::clamp<double>(seconds / worth_a_thread, 1, thread_count()));
}

void RowSource::fill(std::byte* to, std::ptrdiff_t values) const {
  copy_values(outside_, 0, to, values, value_bytes_);
}

void RowSource::read(glm::ivec3 first, int pixels, std::byte* to) const {
  const std::ptrdiff_t channels = image_.channels();
  const int y = program::bordered(first.y, image_.height(), border_);
  const int z = program::bordered(first.z, image_.depth(), border_);
  if (y < 0 || z < 0) return fill(to, pixels * channels);
  const auto place = [&](int x) { return to + (x - first.x) * channels * value_bytes_; };
  const ImageView plane = image_.plane(z);
  const int end = first.x + pixels;
  const int left = std::clamp(0, first.x, end);
  const int right = std::clamp(image_.width(), first.x, end);
  convert_(plane.address(left, y), place(left), (right - left) * channels);
  for (const auto& [from, until] : {std::pair(first.x, left), std::pair(right, end)}) {
    if (border_ == BorderMode::constant) {
      fill(place(from), (until - from) * channels);
      continue;
    }
    for (int x = from; x < until; ++x) {
      const int shown = program::bordered(x, image_.width(), border_);
      if (shown >= left && shown < right) {
        copy_values(place(shown), 1, place(x), channels, value_bytes_);
      } else {
        convert_(plane.address(shown, y), place(x), channels);
      }
    }
  }
}

}  // namespace glconv::neighbourhood
