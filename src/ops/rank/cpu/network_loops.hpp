#pragma once

#include <span>

#include "cpu/targets.hpp"
#include "ops/rank/cpu/block.hpp"
#include "ops/rank/network.hpp"

namespace glconv::rank {

/// The interpreter reads what it has just stored, for which wider vectors wait longer than they save.
constexpr int interpreted_vector_bytes = 32;

/// A network as the interpreter takes it. A slot is a group of keys, and is named by its offset in words of
/// eight bytes.
struct Script {
  struct Exchange {
    std::uint16_t a;
    std::uint16_t b;
    std::uint16_t low;
    std::uint16_t high;
  };
  /// Between a slot and an input or output, which lies so many bytes from the first.
  struct Move {
    std::ptrdiff_t offset;
    std::uint16_t slot;
  };
  /// Instructions of one kind.
  struct Run {
    Instruction::Kind kind;
    int count;
  };
  static constexpr int words_per_slot = group_bytes / 8;
  static constexpr int most_slots = 65536 / words_per_slot;

  std::vector<Run> runs;
  std::vector<Exchange> exchanges;
  std::vector<Move> moves;
};

/// One pile of a compiled network, all along a row.
struct PileRow {
  const std::byte* source;
  /// From one row of the inputs to the next, and to each place in it.
  std::ptrdiff_t source_step;
  const std::ptrdiff_t* row_offsets;
  std::byte* result;
  std::ptrdiff_t result_step;
  std::ptrdiff_t bytes;
};

constexpr int compiled_outputs = 4;
using CompiledMedian = void (*)(const PileRow& row);
/// For a box of so many rows of inputs, or null.
CompiledMedian compiled_median(int rows, int breadth, int key_bytes);

struct NetworkLoops {
  /// For one group of lanes.
  void (*interpret)(const Script& script, const std::byte* source, std::byte* result, std::byte* slots);
  /// Copies a group from each offset, and makes so many of each lane's gaps the lowest key that the value of
  /// this rank among all is the wanted one among the known.
  void (*balance)(const std::byte* source, std::span<const std::ptrdiff_t> offsets, int rank, std::byte* to);
  /// Whether there is a gap in the group at any of the offsets.
  bool (*finds_gap)(const std::byte* source, std::span<const std::ptrdiff_t> offsets);
};

NetworkLoops network_loops(int key_bytes);

}  // namespace glconv::rank
