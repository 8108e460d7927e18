#pragma once

#include <array>
#include <utility>

#include "ops/rank/cpu/network_loops.hpp"

namespace glconv::rank {

/// The network for the median of a box, as constants.
template <int Rows, int Breadth>
struct BakedNetwork {
  static constexpr Network made() {
    return network_for(box_pile(Rows, Breadth, compiled_outputs, Rows * Breadth / 2));
  }

  struct Baked {
    std::array<Instruction, std::size_t{20} * Rows * Breadth> instructions{};
    std::size_t count = 0;
    int slots = 0;
  };
  static constexpr Baked baked = [] {
    const Network network = made();
    Baked all{.count = network.instructions.size(), .slots = network.slots};
    std::ranges::copy(network.instructions, all.instructions.begin());
    return all;
  }();
};

}  // namespace glconv::rank
