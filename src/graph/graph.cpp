#include "graph/graph.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <unordered_map>

#include "core/accuracy.hpp"
#include "core/fail.hpp"
#include "graph/lengths.hpp"
#include "graph/names.hpp"
#include "ops/conv/live_kernel.hpp"
#include "ops/pixel/operation.hpp"

namespace glconv::graph {
namespace {

using State = Node::State;

const LiveKernel* live_kernel_of(const State& node) {
  for (const auto& [name, argument] : node.given) {
    if (const auto* live = std::get_if<LiveKernel>(&argument.value())) return live;
  }
  return nullptr;
}

bool depends_on(const State& node, std::string_view parameter) {
  std::vector<Node> numbers;
  for (const auto& [name, argument] : node.given) {
    const auto* number = std::get_if<Node>(&argument.value());
    if (number != nullptr && number->state().kind != NodeKind::constant) numbers.push_back(*number);
  }
  return !numbers.empty() && std::ranges::any_of(in_order(numbers), [&](const Node& part) {
    return part.state().kind == NodeKind::parameter && part.state().name == parameter;
  });
}

}  // namespace

Graph::Graph(std::span<const Step::Output> outputs, PixelSize pixel_size)
    : pixel_size_(std::move(pixel_size)) {
  const std::vector<Node> nodes = in_order(outputs);
  std::unordered_map<const State*, int> places;
  const auto append = [&](const Node& node) {
    vertices_.push_back({node, {}, node.state().operation});
    return static_cast<int>(vertices_.size()) - 1;
  };

  append(Node::input());
  for (const Node& node : nodes) {
    const State& state = node.state();
    if (state.kind == NodeKind::parameter) add_parameter(state);
    if (state.kind != NodeKind::input) continue;
    places[&state] = static_cast<int>(std::ranges::find(inputs_, state.name) - inputs_.begin());
    if (places[&state] < std::ssize(inputs_)) continue;
    inputs_.push_back(state.name);
    append(node);
  }
  for (const Node& node : nodes) {
    if (node.state().kind != NodeKind::held_image) continue;
    held_images_.push_back(*node.state().image);
    places[&node.state()] = append(node);
  }

  // By function, inputs, and a number's bits or name. Calls may yet differ in their other arguments.
  std::multimap<std::tuple<const void*, std::vector<int>, std::uint64_t, std::string>, int> alike;
  const auto is_same = [&](const auto& a, const auto& b) {
    const Argument::Value& other = b.second.value();
    const auto equals = [&]<class Type>(const Type& value) {
      if constexpr (std::is_same_v<Type, Node>)
        return places.at(&value.state()) == places.at(&std::get<Node>(other).state());
      if constexpr (std::is_same_v<Type, std::string> || std::is_same_v<Type, Kernel>)
        return value == std::get<Type>(other);
      return false;
    };
    return a.first == b.first && a.second.value().index() == other.index() &&
           std::visit(equals, a.second.value());
  };
  for (const Node& node : nodes) {
    const State& state = node.state();
    if (places.contains(&state)) continue;
    std::vector<int> inputs;
    for (const Node& image : state.images) inputs.push_back(places.at(&image.state()));
    std::tuple<const void*, std::vector<int>, std::uint64_t, std::string> key(
        state.definition, inputs, std::bit_cast<std::uint64_t>(state.value),
        state.kind == NodeKind::parameter ? state.name : "");
    const auto [first, end] = alike.equal_range(key);
    const auto twin = std::find_if(first, end, [&](const auto& entry) {
      return std::ranges::equal(state.given, vertices_[entry.second].node.state().given, is_same);
    });
    const int place = places[&state] = twin != end ? twin->second : append(node);
    if (twin != end) continue;
    vertices_[place].inputs = std::move(inputs);
    alike.emplace(std::move(key), place);
    if (live_kernel_of(state) != nullptr) with_live_kernels_.push_back(place);
  }
  for (const Step::Output& output : outputs) outputs_.push_back(places.at(&output.node.state()));
  resolve_lengths();
}

void Graph::resolve_lengths() {
  try {
    for (Vertex& vertex : vertices_) {
      if (has_lengths(vertex.node.state())) vertex.operation = made_anew(vertex);
    }
  } catch (const InvalidArgument& error) {
    unresolved_ = error.what();
  }
}

void Graph::require_resolved() const {
  if (!is_resolved()) throw InvalidArgument(unresolved_);
}

void Graph::add_parameter(const State& parameter) {
  if (std::ranges::count(parameters_, parameter.name, &PipelineParameter::name) > 0) return;
  parameters_.push_back({parameter.name, parameter.value, parameter.low, parameter.high});
  numbers_.push_back(parameter.value);
}

std::size_t Graph::place_of(std::string_view parameter) const {
  const auto found = std::ranges::find(parameters_, parameter, &PipelineParameter::name);
  if (found != parameters_.end()) return found - parameters_.begin();
  std::vector<std::string_view> names;
  for (const PipelineParameter& one : parameters_) names.push_back(one.name);
  fail<InvalidArgument>("the pipeline has no parameter '{}'{}", parameter, suggestion(parameter, names));
}

ops::OperationPtr Graph::made_anew(const Vertex& vertex) const {
  const State& node = vertex.node.state();
  ops::OperationPtr operation;
  blaming(node, [&] {
    operation = node.definition->make(arguments_of(
        node, [&](const State& one) { return value_of(one); }, is_resolved() ? &pixel_size_ : nullptr));
  });
  return operation;
}

void Graph::set(std::string_view parameter, double value) {
  const std::size_t place = place_of(parameter);
  PipelineParameter& own = parameters_[place];
  Node::parameter(own.name, value, own.low, own.high);
  if (value == own.value) return;
  numbers_[place] = value;
  std::vector<std::pair<Vertex*, ops::OperationPtr>> changes;
  try {
    for (Vertex& vertex : vertices_) {
      if (depends_on(vertex.node.state(), parameter)) changes.emplace_back(&vertex, made_anew(vertex));
    }
  } catch (const Error&) {
    numbers_[place] = own.value;
    throw;
  }
  const bool changes_arithmetic = program::needs_float64(value) != program::needs_float64(own.value);
  own.value = value;
  for (auto& [vertex, operation] : changes) vertex->operation = std::move(operation);
  revision_ += changes.empty() && !changes_arithmetic ? 0 : 1;
}

void Graph::refresh() {
  for (const int place : with_live_kernels_) {
    Vertex& vertex = vertices_[place];
    std::shared_ptr<const Kernel> weights = live_kernel_of(vertex.node.state())->state()->kernel();
    if (weights == vertex.weights) continue;
    vertex.operation = made_anew(vertex);
    vertex.weights = std::move(weights);
    ++revision_;
  }
}

std::vector<Value> Graph::typed(std::span<const Format> operands, std::optional<PixelType> least_arithmetic,
                                std::optional<PixelType> intermediate_type) const {
  require_resolved();
  std::vector<Value> values;
  // For each, the type of the input that it comes from, or of the last conversion on the way.
  std::vector<PixelType> nominal_types;
  std::vector<bool> comes_from_in;
  std::vector<Format> formats;
  for (const Vertex& vertex : vertices_) {
    const State& node = vertex.node.state();
    const std::size_t place = values.size();
    Value value{.format = place < operands.size() ? operands[place] : Format(),
                .extent = node.extent,
                .inputs = vertex.inputs,
                .node = &node};
    PixelType nominal = value.format.type;
    comes_from_in.push_back(
        place == 0 || std::ranges::any_of(vertex.inputs, [&](int input) { return comes_from_in[input]; }));
    value.number = node.value;
    value.is_fixed = node.image && node.image->host() != nullptr;
    if (node.kind == NodeKind::parameter) {
      value.parameter = static_cast<int>(place_of(node.name));
      value.number = numbers_[value.parameter];
    }
    if (node.kind == NodeKind::call) {
      const bool is_arithmetic = vertex.operation->is_arithmetic();
      formats.clear();
      PixelType type = least_arithmetic.value_or(PixelType::f32);
      for (const int input : vertex.inputs) {
        const bool counts = is_arithmetic
                                ? vertex.operation->use(static_cast<int>(formats.size())) != ops::Use::layout
                                : formats.empty();
        formats.push_back(values[input].format);
        if (counts) type = std::max(type, arithmetic_type(formats.back().type));
      }
      const auto rank = [&](int input) {
        return is_arithmetic ? std::pair<bool, Extent>(comes_from_in[input], values[input].extent)
                             : std::pair(false, Extent::number);
      };
      nominal = nominal_types[std::ranges::max(vertex.inputs, {}, rank)];
      value.operation = vertex.operation->for_format(formats.front().with(nominal));
      if (!value.operation) value.operation = vertex.operation;
      if (const auto exact = value.operation->exact_type(formats.front().type); exact && least_arithmetic)
        type = is_integer(*exact) ? *exact : std::max(type, *exact);
      if (intermediate_type && !is_arithmetic && node.extent == Extent::image) type = *intermediate_type;
      blaming(node, [&] {
        value.format = value.operation->format(formats).with(value.operation->result_type().value_or(type));
      });
      nominal = value.operation->result_type().value_or(nominal);
    }
    values.push_back(std::move(value));
    nominal_types.push_back(nominal);
  }
  return values;
}

Flow Graph::flow(std::span<const Format> operands, std::span<const PixelType> outputs,
                 std::optional<PixelType> intermediate_type) const {
  const bool is_wide = std::ranges::count(outputs, PixelType::f64) > 0 ||
                       std::ranges::any_of(numbers_, program::needs_float64);
  Flow flow{typed(operands, is_wide ? PixelType::f64 : PixelType::f32, intermediate_type),
            static_cast<int>(operands.size()),
            {},
            {},
            intermediate_type};
  std::vector<bool> is_read(flow.values.size());
  for (const Value& value : flow.values) {
    for (const int input : pixel_inputs(value)) is_read[input] = true;
  }
  // An operation writes the output's type itself, unless another needs its result unrounded.
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    const int place = outputs_[i];
    const Value& value = flow.values[place];
    const bool may_change_type = value.operation && !is_read[place] && !value.operation->result_type() &&
                                 !value.operation->gives_statistic();
    if (value.operation && std::ranges::count(outputs_, place) == 1 &&
        (may_change_type || value.format.type == outputs[i])) {
      flow.values[place].format.type = outputs[i];
      flow.outputs.push_back(place);
    } else {
      flow.outputs.push_back(static_cast<int>(flow.values.size()));
      flow.values.push_back({value.format.with(outputs[i]), Extent::image, pixel::plain_copy(), {place}});
    }
  }
  return flow;
}

Flow Graph::untyped_flow() const {
  require_resolved();
  Flow flow{{}, static_cast<int>(inputs_.size() + held_images_.size()), outputs_};
  for (const Vertex& vertex : vertices_)
    flow.values.push_back({.format = {},
                           .extent = vertex.node.state().extent,
                           .operation = vertex.operation,
                           .inputs = vertex.inputs,
                           .node = &vertex.node.state()});
  return flow;
}

std::vector<ResultType> Graph::result_types(std::span<const Format> operands) const {
  const std::vector<ResultType> all = graph::result_types(typed(operands, {}, {}));
  std::vector<ResultType> results;
  results.reserve(outputs_.size());
  for (const int output : outputs_) results.push_back(all[output]);
  return results;
}

bool Graph::spans_planes() const {
  return std::ranges::any_of(
      vertices_, [](const Vertex& vertex) { return vertex.operation && vertex.operation->spans_planes(); });
}

bool Graph::depends_on_plane() const {
  return std::ranges::any_of(vertices_, [](const Vertex& vertex) {
    return vertex.operation && vertex.operation->depends_on_plane();
  });
}

std::optional<Reach> Graph::reach() const {
  require_resolved();
  if (inputs_.size() > 1 || !held_images_.empty()) return std::nullopt;
  std::vector<Reach> reaches;
  for (const Vertex& vertex : vertices_) {
    const std::optional<Reach> own = vertex.operation ? vertex.operation->reach() : Reach();
    if (!own) return std::nullopt;
    Reach before;
    for (const int input : vertex.inputs) before = ops::wider_of(before, reaches[input]);
    reaches.push_back(ops::sum_of(before, *own));
  }
  Reach all;
  for (const int output : outputs_) all = ops::wider_of(all, reaches[output]);
  return all;
}

std::optional<std::vector<LinearStep>> Graph::linear_steps() const {
  require_resolved();
  if (outputs_.size() != 1) return std::nullopt;
  std::vector<LinearStep> steps;
  for (int place = outputs_.front(); place != 0; place = vertices_[place].inputs.front()) {
    std::optional<LinearStep> linear =
        vertices_[place].operation ? vertices_[place].operation->linear() : std::nullopt;
    if (!linear) return std::nullopt;
    steps.push_back(std::move(*linear));
  }
  std::ranges::reverse(steps);
  return steps;
}

}  // namespace glconv::graph
