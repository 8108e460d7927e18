#include "graph/result_type.hpp"

#include <algorithm>
#include <limits>

namespace glconv::graph {
namespace {

using ops::Interval;

bool is_matrix(const Value& value) { return !value.operation && value.node->definition != nullptr; }

Interval range_of_leaf(const Value& value) {
  constexpr double largest = std::numeric_limits<double>::max();
  const Node::State& node = *value.node;
  if (node.kind == NodeKind::constant) return Interval::of(node.value);
  if (node.kind == NodeKind::parameter) return {std::max(node.low, -largest), std::min(node.high, largest)};
  if (!is_matrix(value)) return Interval::of(value.format.type);
  const Image& table = *node.image->host();
  Interval range{.is_whole = true};
  for (int x = 0; x < table.width(); ++x) {
    for (int channel = 0; channel < table.channels(); ++channel)
      range.include(Interval::of(table.at(x, 0, channel)));
  }
  return range;
}

/// The type that a value keeps if it fits.
struct Heritage {
  PixelType type;
  /// Whether arithmetic came into it since the last conversion.
  bool is_computed = false;
};

/// Arithmetic keeps the widest type of its images, so that none of them loses range or digits.
Heritage heritage_of(const Value& value, std::span<const Value> values, std::span<const Heritage> known) {
  if (!value.operation) return {value.format.type};
  if (const std::optional<PixelType> type = value.operation->result_type()) return {*type};
  if (!value.operation->is_arithmetic()) {
    // An image made from a statistic alone has the type that the statistic would have as a result.
    const Value& source = values[value.inputs.front()];
    if (value.extent == Extent::image && source.extent != Extent::image) return {source.format.type};
    return known[value.inputs.front()];
  }
  const auto width = [&](int input) {
    const bool counts = values[input].extent != Extent::number && !is_matrix(values[input]);
    return std::tuple(counts, !is_integer(known[input].type), highest_value(known[input].type));
  };
  return {known[std::ranges::max(value.inputs, {}, width)].type, true};
}

PixelType type_for(const Value& value, Heritage heritage, Interval range) {
  // Rounding would leave next to nothing of a fraction, an angle or unit noise.
  constexpr double fewest_levels = 16;
  // A mean of integers is seldom whole, and a single value saves no memory.
  if (value.extent != Extent::image) return value.format.type;
  if (!is_integer(heritage.type)) return heritage.type;
  const bool is_too_fine = heritage.is_computed && !range.is_whole && range.high - range.low < fewest_levels;
  if (fits(range, heritage.type) && !is_too_fine) return heritage.type;
  const bool is_exact = value.operation && value.operation->exact_type(heritage.type);
  return heritage.is_computed || is_exact ? value.format.type : PixelType::f32;
}

}  // namespace

bool fits(Interval range, PixelType type) {
  return !range.may_be_nan && range.low > lowest_value(type) - 0.5 && range.high < highest_value(type) + 0.5;
}

std::vector<ResultType> result_types(std::span<const Value> values) {
  std::vector<ResultType> results;
  std::vector<Heritage> heritages;
  for (const Value& value : values) {
    std::vector<Interval> inputs;
    std::vector<Format> formats;
    for (const int input : value.inputs) {
      inputs.push_back(results[input].range);
      formats.push_back(values[input].format);
    }
    const Interval range = value.operation ? value.operation->range(inputs, formats) : range_of_leaf(value);
    heritages.push_back(heritage_of(value, values, heritages));
    results.push_back({range, type_for(value, heritages.back(), range)});
  }
  return results;
}

}  // namespace glconv::graph
