#pragma once

#include "graph/flow.hpp"

namespace glconv::graph {

/// One program for these values, which are in order and of one size. The arithmetic on numbers and statistics
/// that they need is repeated in it.
Task lowered(const Flow& flow, std::span<const int> members, std::vector<int> outputs, bool in_shaders);

/// Whether every program that needs the value computes it for itself.
inline bool is_repeated(const Value& value) {
  return value.extent == Extent::number ||
         (value.extent == Extent::statistic && value.operation->is_arithmetic());
}

}  // namespace glconv::graph
