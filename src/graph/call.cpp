// Matches arguments with the rows of the table of operations.
#include "graph/call.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/numbers.hpp"
#include "graph/lengths.hpp"
#include "graph/names.hpp"

namespace glconv {
namespace graph {
namespace {

using Kind = ParameterInfo::Kind;
using State = Node::State;

constexpr std::string_view may_be_absent = "none";

bool takes_image(const ParameterInfo& parameter) {
  return parameter.kind == Kind::image || parameter.kind == Kind::images;
}

constexpr auto first_value = [](const State& parameter) { return parameter.value; };

/// A row of numbers is a colour, or a table.
Node as_image(const ParameterInfo& parameter, const Argument& argument) {
  if (const auto* node = std::get_if<Node>(&argument.value())) return *node;
  const auto* matrix = std::get_if<Kernel>(&argument.value());
  if (matrix != nullptr && parameter.name == "table") return call("table", {*matrix});
  if (matrix == nullptr || matrix->size().volume() != matrix->width())
    fail<InvalidArgument>("{} has to be an image, a number, or one row with a number for each channel",
                          parameter.name);
  const std::vector<double> values = matrix->weights();
  return call("merge", {values.begin(), values.end()});
}

void check_kind(const ParameterInfo& parameter, const Argument& argument) {
  const Argument::Value& value = argument.value();
  const auto* node = std::get_if<Node>(&value);
  const bool is_number = node != nullptr && node->state().extent == Extent::number;
  const bool is_text = std::holds_alternative<std::string>(value);
  const auto* matrix = std::get_if<Kernel>(&value);
  const bool is_numbers = is_number || is_text || matrix != nullptr;
  const auto require = [&](bool holds, std::string_view wanted) {
    if (!holds)
      fail<InvalidArgument>("{} has to be {}{}", parameter.name, wanted,
                            node != nullptr && !is_number ? ", not an image" : "");
  };
  switch (parameter.kind) {
    case Kind::word: return require(is_number || is_text, "a word");
    case Kind::numbers:
      return require(is_numbers && (matrix == nullptr || matrix->depth() == 1), "a number or a matrix");
    case Kind::kernel:
      return require(is_numbers || (std::holds_alternative<LiveKernel>(value) && parameter.name == "kernel"),
                     "a kernel");
    case Kind::shader: return require(is_text || std::holds_alternative<UserShader>(value), "GLSL");
    case Kind::flag: return require(is_number, "true or false");
    default:
      return require(is_number || (std::holds_alternative<LiveGaze>(value) && parameter.name == "x"),
                     "a number");
  }
}

void check_range(const ParameterInfo& parameter, double value) {
  if (parameter.kind == Kind::integer && value != std::rint(value))
    fail<InvalidArgument>("{} has to be a whole number, not {}", parameter.name, value);
  const bool is_bounded = std::isfinite(parameter.low) || std::isfinite(parameter.high);
  if (is_bounded && !(value >= parameter.low && value <= parameter.high))
    fail<InvalidArgument>("{} has to lie between {:g} and {:g}, not at {}", parameter.name, parameter.low,
                          parameter.high, value);
}

ops::Arguments::Value default_of(const ParameterInfo& parameter) {
  if (parameter.kind == Kind::flag) return parameter.default_value == "true" ? 1.0 : 0.0;
  const std::optional<double> number = parse_number<double>(parameter.default_value);
  return number ? ops::Arguments::Value(*number) : std::string(parameter.default_value);
}

[[noreturn]] void refuse_name(const FunctionInfo& info, std::string_view name) {
  std::vector<std::string_view> names;
  for (const ParameterInfo& parameter : info.parameters) names.push_back(parameter.name);
  fail<InvalidArgument>("{} has no parameter '{}'{}", info.name, name, suggestion(name, names));
}

/// Sorts the arguments into the node's images and the others, both in the order of the parameters.
void bind(State& node, const std::vector<Argument>& positional, const NamedArguments& named) {
  const FunctionInfo& info = node.definition->info;
  const std::vector<const ParameterInfo*> places = parameters_for(*node.definition, positional);
  NamedArguments extra;
  for (const auto& [name, argument] : named) {
    if (std::ranges::count(info.parameters, name, &ParameterInfo::name) > 0) continue;
    if (!node.definition->takes_any_name) refuse_name(info, name);
    check_kind({name, Kind::numbers}, argument);
    extra.emplace_back(name, argument);
  }
  for (const ParameterInfo& parameter : info.parameters) {
    std::vector<const Argument*> found;
    for (std::size_t i = 0; i < positional.size(); ++i) {
      if (places[i] == &parameter) found.push_back(&positional[i]);
    }
    for (const auto& [name, argument] : named) {
      if (name == parameter.name) found.push_back(&argument);
    }
    if (found.size() > 1 && parameter.kind != Kind::images)
      fail<InvalidArgument>("{} is given {} twice", info.name, parameter.name);
    if (found.empty() && parameter.default_value.empty() && parameter.kind != Kind::images)
      fail<InvalidArgument>("{} lacks its {}; it is {}", info.name, parameter.name, info.signature());
    if (found.empty() && parameter.kind == Kind::image && parameter.default_value != may_be_absent)
      node.images.emplace_back(std::get<double>(default_of(parameter)));
    for (const Argument* argument : found) {
      if (takes_image(parameter)) {
        node.images.push_back(as_image(parameter, *argument));
        continue;
      }
      const auto* text = std::get_if<std::string>(&argument->value());
      if (text == nullptr || !is_length_for(*node.definition, parameter, *text))
        check_kind(parameter, *argument);
      const bool is_code = text != nullptr && parameter.kind == Kind::shader;
      node.given.emplace_back(parameter.name, is_code ? UserShader(*text) : *argument);
    }
  }
  node.given.insert(node.given.end(), extra.begin(), extra.end());
}

Extent extent_of(const State& node) {
  const ops::Operation& operation = *node.operation;
  Extent extent = Extent::number;
  for (int i = 0; i < std::ssize(node.images); ++i) {
    const Extent own = node.images[i].state().extent;
    const bool may_be_number = operation.is_arithmetic() && operation.use(i) == ops::Use::pixels;
    if (own == Extent::number && !may_be_number)
      fail<InvalidArgument>("{} needs an image, not a number", node.definition->info.name);
    extent = std::max(extent, operation.use(i) == ops::Use::table ? Extent::statistic : own);
  }
  return operation.is_arithmetic() ? extent : operation.gives_statistic() ? Extent::statistic : Extent::image;
}

bool is_single_constant(const State& node) {
  const auto is_constant = [](const Node& image) { return image.state().kind == NodeKind::constant; };
  return std::ranges::all_of(node.images, is_constant) &&
         node.operation->format(std::vector<Format>(node.images.size())).channels == 1;
}

}  // namespace

std::vector<const ParameterInfo*> parameters_for(const ops::Definition& definition,
                                                 const std::vector<Argument>& positional) {
  const std::vector<ParameterInfo>& parameters = definition.info.parameters;
  std::vector<const ParameterInfo*> places;
  auto next = parameters.begin();
  for (const Argument& argument : positional) {
    // What is no image passes over the images that may be left out.
    const auto* node = std::get_if<Node>(&argument.value());
    const auto is_passed = [&] {
      const bool is_last = next + 1 == parameters.end();
      if (next->kind == Kind::images) return node == nullptr && !is_last;
      return next->kind == Kind::image && next->default_value == may_be_absent &&
             (node == nullptr || node->state().extent == Extent::number);
    };
    while (next != parameters.end() && is_passed()) ++next;
    if (next == parameters.end())
      fail<InvalidArgument>("{} is given too many arguments; it is {}", definition.info.name,
                            definition.info.signature());
    places.push_back(&*next);
    if (next->kind != Kind::images) ++next;
  }
  return places;
}

const ops::Definition& definition_for(std::string_view function, const std::vector<Argument>& positional) {
  const bool has_second_image =
      positional.size() > 1 && !std::holds_alternative<std::string>(positional[1].value());
  const ops::Definition* found = nullptr;
  for (const ops::Definition& row : ops::table()) {
    if (row.info.name != function) continue;
    const bool takes_second_image = row.info.parameters.size() > 1 && takes_image(row.info.parameters[1]);
    if (found == nullptr || takes_second_image == has_second_image) found = &row;
  }
  if (found != nullptr) return *found;
  std::vector<std::string_view> names;
  for (const ops::Definition& row : ops::table()) names.push_back(row.info.name);
  fail<InvalidArgument>("there is no function '{}'{}", function, suggestion(function, names));
}

ops::Arguments arguments_of(const State& call, ParameterValues parameters, const PixelSize* pixel_size) {
  ops::Arguments arguments;
  arguments.images = static_cast<int>(call.images.size());
  for (const auto& [name, argument] : call.given) {
    const auto evaluated = [&]<class Value>(const Value& value) -> ops::Arguments::Value {
      if constexpr (std::is_same_v<Value, Node>) {
        arguments.may_change |= value.state().kind != NodeKind::constant;
        return evaluate(value, parameters);
      } else {
        return value;
      }
    };
    arguments.values.emplace_back(name, std::visit(evaluated, argument.value()));
  }
  for (const ParameterInfo& parameter : call.definition->info.parameters) {
    // A generator has its own defaults, and has to know what was given: fwhm cannot stand beside sigma.
    if (takes_image(parameter) || is_for_generator(*call.definition, parameter)) continue;
    if (const auto* number = arguments.get_if<double>(parameter.name)) check_range(parameter, *number);
    if (!arguments.has(parameter.name) && parameter.default_value != may_be_absent)
      arguments.values.emplace_back(parameter.name, default_of(parameter));
  }
  resolve_kernels(*call.definition, pixel_size, arguments);
  return arguments;
}

}  // namespace graph

Node call(std::string_view function, const std::vector<Argument>& positional, const NamedArguments& named) {
  auto node = std::make_shared<Node::State>();
  const ops::Definition& definition = graph::definition_for(function, positional);
  node->definition = &definition;
  graph::bind(*node, positional, named);
  const ops::Arguments arguments = graph::arguments_of(*node, graph::first_value);
  if (arguments.may_change && (definition.expand != nullptr || definition.image != nullptr))
    fail<InvalidArgument>("the arguments of {} shape the pipeline, so they cannot depend on a parameter",
                          function);
  if (graph::has_lengths(*node) && (definition.expand != nullptr || definition.image != nullptr))
    fail<InvalidArgument>("the arguments of {} shape the pipeline, so they cannot have units", function);
  if (definition.expand != nullptr) {
    if (std::optional<Node> expanded = definition.expand(node->images, arguments)) return *expanded;
  }
  if (definition.compose) {
    if (std::optional<Node> composed = definition.compose({node->images, node->given, arguments}))
      return *composed;
  }
  if (definition.image != nullptr) {
    node->kind = graph::NodeKind::held_image;
    node->extent = graph::Extent::image;
    node->image.emplace(definition.image(arguments));
    return Node(std::move(node));
  }
  node->kind = graph::NodeKind::call;
  node->operation = definition.make(arguments);
  node->extent = graph::extent_of(*node);
  const Node made(node);
  const bool folds =
      node->extent == graph::Extent::number && !arguments.may_change && graph::is_single_constant(*node);
  return folds ? Node(graph::evaluate(made, graph::first_value)) : made;
}

std::string FunctionInfo::signature() const {
  std::string text = std::string(name) + "(";
  for (const ParameterInfo& parameter : parameters) {
    if (&parameter != &parameters.front()) text += ", ";
    text += parameter.kind == ParameterInfo::Kind::images ? "..." : parameter.name;
    if (!parameter.default_value.empty()) text += fmt::format("={}", parameter.default_value);
  }
  return text + ")";
}

std::vector<FunctionInfo> functions() {
  std::vector<FunctionInfo> all;
  for (const ops::Definition& row : ops::table()) all.push_back(row.info);
  return all;
}

}  // namespace glconv
