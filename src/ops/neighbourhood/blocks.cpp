#include "ops/neighbourhood/blocks.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <glm/ext/vector_double3.hpp>

#include "core/numbers.hpp"
#include "core/program.hpp"

namespace glconv::neighbourhood {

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

RowSource::RowSource(ImageView image, int first, int pixels, BorderMode border, int value_bytes,
                     const std::byte* outside, Convert convert)
    : image_(image),
      border_(border),
      value_bytes_(value_bytes),
      outside_(outside),
      convert_(convert),
      left_(std::clamp(0, first, first + pixels)) {
  const int right = std::clamp(image.width(), first, first + pixels);
  const auto place = [&](int x) { return std::ptrdiff_t{x - first} * image.channels(); };
  begin_ = place(left_);
  end_ = place(right);
  values_ = place(first + pixels);
  if (border == BorderMode::constant) return;
  repeats_.reserve(values_ - (end_ - begin_));
  for (const auto& [from, until] : {std::pair(first, left_), std::pair(right, first + pixels)}) {
    for (int x = from; x < until; ++x) {
      const int shown = program::bordered(x, image.width(), border);
      if (shown < left_ || shown >= right) {
        distant_.push_back({place(x), shown});
        continue;
      }
      for (int c = 0; c < image.channels(); ++c) repeats_.push_back({place(x) + c, place(shown) + c});
    }
  }
}

template <std::size_t Bytes>
void RowSource::read_values(int y, int z, std::byte* to) const {
  const auto fill = [to, outside = outside_](std::ptrdiff_t begin, std::ptrdiff_t end) {
    for (std::ptrdiff_t i = begin; i < end; ++i) std::memcpy(to + i * Bytes, outside, Bytes);
  };
  y = program::bordered(y, image_.height(), border_);
  z = program::bordered(z, image_.depth(), border_);
  if (y < 0 || z < 0) return fill(0, values_);
  const ImageView plane = image_.plane(z);
  convert_(plane.address(left_, y), to + begin_ * Bytes, end_ - begin_);
  if (border_ == BorderMode::constant) {
    fill(0, begin_);
    fill(end_, values_);
  }
  for (const Copy copy : repeats_) std::memcpy(to + copy.to * Bytes, to + copy.from * Bytes, Bytes);
  for (const Copy copy : distant_)
    convert_(plane.address(static_cast<int>(copy.from), y), to + copy.to * Bytes, image_.channels());
}

/// A call of memcpy for each pixel of the border would take longer than the rest of the row.
void RowSource::read(int y, int z, std::byte* to) const {
  switch (value_bytes_) {
    case 1: return read_values<1>(y, z, to);
    case 2: return read_values<2>(y, z, to);
    case 4: return read_values<4>(y, z, to);
    default: return read_values<8>(y, z, to);
  }
}

}  // namespace glconv::neighbourhood
