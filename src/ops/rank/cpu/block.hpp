#pragma once

#include <memory>

#include "cpu/buffer.hpp"
#include "ops/rank/spec.hpp"

// Values are compared as keys: integers that have their order. Those of 8 and 16 bits are unsigned, and those
// of 32 and 64 signed. NaN becomes the highest key or the lowest, which no number has.
namespace glconv::rank {

/// Loops work on so many bytes at once, on every processor.
constexpr int group_bytes = 64;

/// Keys, with channels interleaved. Rows are aligned, and have room for a group more.
struct Block {
  std::byte* data = nullptr;
  /// The bytes to the next pixel, row and plane.
  std::ptrdiff_t pixel = 0;
  std::ptrdiff_t row = 0;
  std::ptrdiff_t plane = 0;

  std::ptrdiff_t offset(glm::ivec3 place) const { return place.x * pixel + place.y * row + place.z * plane; }
  std::byte* at(glm::ivec3 place) const { return data + offset(place); }
  Block from(glm::ivec3 place) const { return {at(place), pixel, row, plane}; }

  static Block in(cpu::Buffer<std::byte>& memory, Size size, std::ptrdiff_t pixel_bytes) {
    memory.reshape(size.height * size.depth, size.width * pixel_bytes + group_bytes);
    return {memory.row(), pixel_bytes, memory.pitch(), memory.pitch() * size.height};
  }
};

/// One thread's way from the keys of a block's source to those of its result.
class Method {
 public:
  virtual ~Method() = default;

  /// It may write over the source. If it `skips_gaps`, the highest key does not count, and stands for no
  /// result.
  virtual void run(Block source, Block result, Size size, bool skips_gaps) = 0;
};

/// A method, and the blocks that suit it.
struct Approach {
  std::function<std::unique_ptr<Method>()> make;
  /// Given the output's size.
  std::function<Size(Size)> block;
  /// It may compute on to a multiple of this.
  Size step{1, 1};
  /// On one core, for each value of the output.
  double seconds = 0;
  /// Before the first block.
  double setup_seconds = 0;
};

inline int key_bytes(const Spec& spec) { return static_cast<int>(size_of(spec.values())); }
inline int pixel_bytes(const Spec& spec) { return key_bytes(spec) * spec.input.channels; }

/// The maximum, whatever the rank.
Approach by_passes(const SpecPtr& spec);
/// These throw Unsupported where they do not apply.
Approach by_network(const SpecPtr& spec);
Approach by_histogram(const SpecPtr& spec);
Approach by_sorting(const SpecPtr& spec);

bool has_compiled_network(const Spec& spec);

/// What the cost of a method is counted in.
constexpr double seconds_per_cycle = 0.27e-9;
/// For an instruction on a group, as a multiple of the time that it takes in one vector.
double vectors_per_group();

}  // namespace glconv::rank
