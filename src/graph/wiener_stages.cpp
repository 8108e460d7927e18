#include "graph/wiener_stages.hpp"

#include "ops/deconv/wiener.hpp"

namespace glconv::graph {
namespace {

using State = Node::State;

ops::Arguments first_arguments(const State& call) {
  return arguments_of(call, [](const State& parameter) { return parameter.value; });
}

Node filled(const Node& image, const Node& wiener, const ops::Definition& mean) {
  const Node means = State::changed(wiener, [&](State& state) {
    state.definition = &mean;
    state.images = {image};
    state.operation = mean.make(first_arguments(state));
  });
  return nodes::where(call("isnan", {image}), means, image);
}

}  // namespace

std::vector<Step::Output> with_wiener_stages(std::vector<Step::Output> outputs) {
  return rewritten(std::move(outputs), [](const Node&, const Node& node) {
    const State& own = node.state();
    if (own.kind != NodeKind::call || own.definition->info.name != "wiener") return node;
    const Missing missing = parse_missing(first_arguments(own).word("missing"));
    if (missing == Missing::spread) return node;
    const Node& image = own.images.front();
    const Node whole = filled(filled(image, node, deconv::near_mean()), node, deconv::far_mean());
    const Node sharp = State::changed(node, [&](State& state) { state.images = {whole}; });
    return missing == Missing::keep ? nodes::where(call("isnan", {image}), image, sharp) : sharp;
  });
}

}  // namespace glconv::graph
