#pragma once

#include "core/values.hpp"
#include "graph/fusion.hpp"
#include "graph/graph.hpp"
#include "graph/itinerary.hpp"

namespace glconv::drivers {

/// What the first task of a formula poses to a GL device, if all inputs are like this.
inline std::unique_ptr<tuner::Problem> first_problem_of(std::string_view text, Layout input) {
  const Step step = Step::parse(text);
  const graph::Graph graph(step.outputs());
  const std::vector operands(graph.inputs().size(), input);
  const std::vector types(step.outputs().size(), arithmetic_type(input.format.type));
  const graph::Flow flow =
      graph::with_fusion(graph.flow(std::vector(operands.size(), input.format), types, {}), true, true);
  const graph::Itinerary itinerary(flow, graph::sizes_of(flow, operands), std::nullopt);
  return flow.tasks.front().operation->problem(itinerary.visits.front().call);
}

}  // namespace glconv::drivers
