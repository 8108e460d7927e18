#pragma once

#include "graph/flow.hpp"

namespace glconv::graph {

/// What a value can be, and the type that it is given if the user names none.
struct ResultType {
  ops::Interval range;
  PixelType type;
};

/// For each of a flow's values, before any has an output's type.
std::vector<ResultType> result_types(std::span<const Value> values);

/// Whether every value fits this integer type, once it is rounded.
bool fits(ops::Interval range, PixelType type);

}  // namespace glconv::graph
