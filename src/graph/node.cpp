#include "graph/node.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/fail.hpp"
#include "graph/names.hpp"

namespace glconv {

// A long chain would overflow the stack if each node destroyed the next.
Node::State::~State() {
  std::vector<Node> orphans = std::move(images);
  while (!orphans.empty()) {
    const Node last = std::move(orphans.back());
    orphans.pop_back();
    if (last.state_.use_count() == 1)
      orphans.insert(orphans.end(), last.state_->images.begin(), last.state_->images.end());
  }
}

Node Node::State::changed(const Node& node, FunctionRef<void(State&)> change) {
  auto state = std::make_shared<State>(node.state());
  change(*state);
  return Node(std::move(state));
}

Node::Node(double number) {
  auto state = std::make_shared<State>();
  state->value = number;
  state_ = std::move(state);
}

Node::Node(SideImage image) {
  if (image.size().empty()) fail<InvalidArgument>("the image is empty");
  auto state = std::make_shared<State>();
  state->kind = State::Kind::held_image;
  state->extent = graph::Extent::image;
  state->image = std::move(image);
  state_ = std::move(state);
}

Node Node::input(std::string name) {
  if (name != "in") graph::check_name(name);
  return State::changed(0.0, [&](State& state) {
    state.kind = State::Kind::input;
    state.extent = graph::Extent::image;
    state.name = name;
  });
}

Node Node::parameter(std::string name, double value, double low, double high) {
  graph::check_name(name);
  if (!std::isfinite(value)) fail<InvalidArgument>("the parameter {} must be finite, not {}", name, value);
  if (!(value >= low && value <= high))
    fail<InvalidArgument>("the parameter {} is a number from {} to {}, not {}", name, low, high, value);
  return State::changed(value, [&](State& state) {
    state.kind = State::Kind::parameter;
    state.name = name;
    state.low = low;
    state.high = high;
  });
}

namespace graph {
namespace {

void for_parts(const Node::State& node, FunctionRef<void(const Node&)> visit) {
  std::ranges::for_each(node.images, visit);
  for (const auto& [name, argument] : node.given) {
    if (const auto* number = std::get_if<Node>(&argument.value())) visit(*number);
  }
}

template <class Kind>
[[noreturn]] void rethrow_for(const Node::State& node, const Error& error) {
  fail<Kind>("{}{}{}: {}", node.place, node.place.empty() ? "" : ": ", node.definition->info.name,
             error.what());
}

}  // namespace

std::vector<Node> in_order(std::span<const Node> roots) {
  std::vector<Node> order;
  std::unordered_set<const Node::State*> opened;
  // With whether its parts are done.
  std::vector<std::pair<const Node*, bool>> stack;
  for (std::size_t i = roots.size(); i-- > 0;) stack.emplace_back(&roots[i], false);
  while (!stack.empty()) {
    const auto [node, is_ready] = stack.back();
    stack.pop_back();
    if (is_ready) order.push_back(*node);
    if (is_ready || !opened.insert(&node->state()).second) continue;
    stack.emplace_back(node, true);
    const auto first_part = std::ssize(stack);
    for_parts(node->state(), [&](const Node& part) { stack.emplace_back(&part, false); });
    std::reverse(stack.begin() + first_part, stack.end());
  }
  return order;
}

std::vector<Node> in_order(std::span<const Step::Output> outputs) {
  std::vector<Node> roots;
  for (const Step::Output& output : outputs) roots.push_back(output.node);
  return in_order(roots);
}

std::vector<Step::Output> rewritten(std::vector<Step::Output> outputs,
                                    FunctionRef<Node(const Node&, Node)> replace) {
  std::unordered_map<const Node::State*, Node> done;
  const std::vector<Node> nodes = in_order(outputs);
  for (const Node& node : nodes) {
    bool differs = false;
    for_parts(node.state(),
              [&](const Node& part) { differs |= &done.at(&part.state()).state() != &part.state(); });
    const auto update = [&](Node::State& state) {
      for (Node& image : state.images) image = done.at(&image.state());
      for (auto& [name, argument] : state.given) {
        if (const auto* number = std::get_if<Node>(&argument.value())) argument = done.at(&number->state());
      }
    };
    done.emplace(&node.state(), replace(node, differs ? Node::State::changed(node, update) : node));
  }
  for (Step::Output& output : outputs) output.node = done.at(&output.node.state());
  return outputs;
}

std::vector<Step::Output> with_input(std::vector<Step::Output> outputs, std::string_view name,
                                     const Node& node) {
  return rewritten(std::move(outputs), [&](const Node& original, const Node& updated) {
    return original.state().kind == NodeKind::input && original.state().name == name ? node : updated;
  });
}

double evaluate(const Node& number, ParameterValues parameters) {
  if (number.state().kind == NodeKind::constant) return number.state().value;
  fused::Builder builder;
  std::unordered_map<const Node::State*, fused::Pixel> pixels;
  for (const Node& node : in_order(std::span(&number, 1))) {
    const Node::State& state = node.state();
    std::vector<fused::Pixel> inputs;
    for (const Node& input : state.images) inputs.push_back(pixels.at(&input.state()));
    fused::Pixel& pixel = pixels[&state];
    pixel.channels = state.kind == NodeKind::call
                         ? state.operation->lower(builder, inputs, PixelType::f64)
                         : std::vector{builder.constant(state.kind == NodeKind::parameter ? parameters(state)
                                                                                          : state.value)};
    pixel.format.channels = static_cast<int>(pixel.channels.size());
  }
  const std::vector<fused::Term>& channels = pixels.at(&number.state()).channels;
  if (channels.size() != 1) fail<InvalidArgument>("it needs one number, not {}", channels.size());
  return channels.front().known().value_or(NAN);
}

void blaming(const Node::State& node, FunctionRef<void()> task) {
  // The messages of other operations say what they are about.
  if (node.place.empty() && !node.operation->is_arithmetic()) return task();
  try {
    task();
  } catch (const InvalidArgument& error) {
    rethrow_for<InvalidArgument>(node, error);
  } catch (const Error& error) {
    rethrow_for<Error>(node, error);
  }
}

}  // namespace graph
}  // namespace glconv
