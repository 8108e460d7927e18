#pragma once

#include <cstddef>
#include <span>

#include "cpu/targets.hpp"
#include "ops/rank/cpu/block.hpp"

namespace glconv::rank {

/// The two keys of a mask.
struct Levels {
  std::int64_t low = 0;
  std::int64_t high = 0;
};

/// A mask is packed into bits band by band, so that the same offsets serve.
constexpr int packed_bands = 8;

/// How keys are combined: by their maximum, or as packed bits.
struct Combining {
  /// Each row of `to` gets what lies at the offsets from the same row of `from`, and if it `adds`, its own.
  /// It may be `from`, since no offset is negative.
  void (*gather)(Block from, std::span<const std::ptrdiff_t> offsets, Block to, Size size, bool adds);
  /// Each of `count` lines that lie `step` bytes apart gets the `length` lines from itself on, at a cost that
  /// does not depend on that (van Herk, 1992).
  void (*sweep)(std::byte* first, std::ptrdiff_t bytes, std::ptrdiff_t step, int count, int length);
};

struct MaximaLoops {
  Combining keys;
  Combining bits;
  /// False if there are more than two.
  bool (*find_levels)(Block keys, Size size, Levels& levels);
  /// Bit j stands for the row that lies j * band_rows further down. `size` is that of the keys.
  void (*pack)(Block keys, Size size, Levels levels, int band_rows, int packed_rows, Block bits);
  void (*unpack)(Block bits, Levels levels, int band_rows, Block keys, Size size);
};

MaximaLoops maxima_loops(int key_bytes);

}  // namespace glconv::rank
