#include "graph/missing_mode.hpp"

#include <algorithm>

#include "graph/node.hpp"

namespace glconv::graph {
namespace {

constexpr std::string_view name = "missing";

bool leaves_it_open(const Node::State& node) {
  if (node.kind != NodeKind::call ||
      std::ranges::count(node.definition->info.parameters, name, &ParameterInfo::name) == 0)
    return false;
  const auto given = std::ranges::find(node.given, name, &NamedArguments::value_type::first);
  if (given == node.given.end()) return true;
  const auto* word = std::get_if<std::string>(&given->second.value());
  return word != nullptr && *word == to_string(Missing::automatic);
}

void decide(Node::State& call, Missing mode) {
  const auto place_of = [&](std::string_view parameter) {
    return std::ranges::find(call.definition->info.parameters, parameter, &ParameterInfo::name);
  };
  std::erase_if(call.given, [](const auto& argument) { return argument.first == name; });
  const auto later = std::ranges::find_if(
      call.given, [&](const auto& argument) { return place_of(argument.first) > place_of(name); });
  call.given.emplace(later, name, std::string(to_string(mode)));
  blaming(call, [&] {
    call.operation = call.definition->make(
        arguments_of(call, [](const Node::State& parameter) { return parameter.value; }));
  });
}

}  // namespace

std::vector<Step::Output> with_missing_mode(std::vector<Step::Output> outputs, Missing mode) {
  if (mode == Missing::automatic) return outputs;
  return rewritten(std::move(outputs), [&](const Node&, const Node& node) {
    if (!leaves_it_open(node.state())) return node;
    return Node::State::changed(node, [&](Node::State& call) { decide(call, mode); });
  });
}

}  // namespace glconv::graph
