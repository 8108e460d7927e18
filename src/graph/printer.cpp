#include "graph/printer.hpp"

#include <map>
#include <set>
#include <unordered_map>

#include <fmt/format.h>

#include "core/kernels/weights.hpp"
#include "graph/names.hpp"
#include "graph/operators.hpp"
#include "graph/tokens.hpp"
#include "ops/conv/live_kernel.hpp"
#include "ops/user/shader_state.hpp"

namespace glconv::graph {
namespace {

using State = Node::State;

struct Text {
  std::string text;
  Binding binding = Binding::value;
  int depth = 0;

  std::string binding_at_least(Binding least) const { return binding < least ? "(" + text + ")" : text; }
};

std::string number_text(double value) { return std::isnan(value) ? "nan" : fmt::format("{}", value); }

std::string row_text(std::span<const double> values) { return fmt::format("[{}]", fmt::join(values, " ")); }

std::string matrix_text(const Kernel& matrix) {
  if (!matrix.is_pair()) return kernels::to_literal(matrix);
  return fmt::format("outer({}, {}{})", row_text(matrix.column_factor()), row_text(matrix.row_factor()),
                     matrix.depth() > 1 ? ", " + row_text(matrix.pile_factor()) : "");
}

class Printer {
 public:
  Printer(std::span<const Step::Output> outputs, ParameterValues parameters)
      : outputs_(outputs), parameters_(parameters) {
    for (const Step::Output& output : outputs) ++uses_[&output.node.state()];
    for (const Node& node : nodes_) {
      const State& state = node.state();
      for (const Node& image : state.images) ++uses_[&image.state()];
      if (state.kind == NodeKind::input || state.kind == NodeKind::parameter) taken_.insert(state.name);
    }
  }

  std::string print() {
    for (const Step::Output& output : outputs_) taken_.insert(output.name);
    for (const Node& node : nodes_) texts_[&node.state()] = text_for(node.state());
    if (outputs_.size() == 1) return lines_ + texts_.at(&outputs_.front().node.state()).text + "\n";
    // An output may have the name of an input that a later one still needs.
    std::vector<std::string> values;
    for (const Step::Output& output : outputs_) {
      const Text& text = texts_.at(&output.node.state());
      values.push_back(overwrites_a_leaf() ? assigned(fresh_name("t"), text.text).text : text.text);
    }
    std::vector<std::string_view> names;
    for (const Step::Output& output : outputs_) {
      assigned(output.name, values[names.size()]);
      names.push_back(output.name);
    }
    return fmt::format("{}{}\n", lines_, fmt::join(names, ", "));
  }

 private:
  bool overwrites_a_leaf() const {
    return std::ranges::any_of(outputs_,
                               [&](const Step::Output& output) { return declared_.contains(output.name); });
  }

  std::string fresh_name(const std::string& wanted) {
    std::string name = wanted;
    for (int& count = counts_[wanted];
         name == "inf" || name == "nan" || name == "none" || !taken_.insert(name).second;)
      name = fmt::format("{}{}", wanted.substr(0, 90), ++count + 1);
    return name;
  }

  Text assigned(const std::string& name, std::string_view value) {
    lines_ += fmt::format("{} = {}\n", name, value);
    return {name};
  }

  /// Its variable may have another name, if its own is taken by a leaf of the other kind or by a constant.
  Text declared(const State& leaf, std::string_view function, const std::string& arguments) {
    if (const auto found = leaves_.find({leaf.kind, leaf.name}); found != leaves_.end()) return found->second;
    const bool keeps_name =
        leaf.name != "inf" && leaf.name != "nan" && leaf.name != "none" && declared_.insert(leaf.name).second;
    const std::string own = keeps_name ? "" : in_quotes(leaf.name) + (arguments.empty() ? "" : ", ");
    return leaves_[{leaf.kind, leaf.name}] = assigned(keeps_name ? leaf.name : fresh_name("t"),
                                                      fmt::format("{}({}{})", function, own, arguments));
  }

  Text text_for(const State& node) {
    constexpr int deepest = 6;
    if (node.kind == NodeKind::constant)
      return {number_text(node.value), std::signbit(node.value) ? Binding::sign : Binding::value};
    if (node.kind == NodeKind::input) return node.name == "in" ? Text{"in"} : declared(node, "input", "");
    if (node.kind == NodeKind::parameter) {
      return declared(node, "parameter",
                      number_text(parameters_(node)) +
                          (std::isfinite(node.low) ? ", low=" + number_text(node.low) : "") +
                          (std::isfinite(node.high) ? ", high=" + number_text(node.high) : ""));
    }
    if (node.definition == nullptr)
      return assigned(fresh_name(node.name.empty() ? "image" : node.name), "input()");
    const Text text = call_text(node);
    const bool is_result = outputs_.size() == 1 && &outputs_.front().node.state() == &node;
    const bool needs_name = !is_result && (!node.name.empty() || uses_[&node] > 1 || text.depth > deepest);
    return needs_name ? assigned(fresh_name(node.name.empty() ? "t" : node.name), text.text) : text;
  }

  Text call_text(const State& node) const {
    const std::string_view function = node.definition->info.name;
    std::vector<const Text*> images;
    int depth = 0;
    for (const Node& image : node.images) {
      images.push_back(&texts_.at(&image.state()));
      depth = std::max(depth, images.back()->depth + 1);
    }
    if (const auto* found = std::ranges::find(operators, function, &Operator::function);
        found != operators.end()) {
      const Binding binding = found->binding;
      if (images.size() == 1)
        return {std::string(found->symbol) + images[0]->binding_at_least(Binding::power), binding, depth};
      const auto tighter = static_cast<Binding>(static_cast<int>(binding) + 1);
      const bool chains = binding != Binding::comparison && binding != Binding::power;
      return {fmt::format("{} {} {}", images[0]->binding_at_least(chains ? binding : tighter), found->symbol,
                          images[1]->binding_at_least(tighter)),
              binding, depth};
    }
    std::vector<std::string> arguments(images.size());
    std::ranges::transform(images, arguments.begin(), &Text::text);
    for (const auto& [name, argument] : node.given) arguments.push_back(argument_text(node, name, argument));
    return {fmt::format("{}({})", function, fmt::join(arguments, ", ")), Binding::value, depth};
  }

  std::string argument_text(const State& node, const std::string& name, const Argument& argument) const {
    const Argument::Value& value = argument.value();
    if (const auto* number = std::get_if<Node>(&value)) return name + "=" + texts_.at(&number->state()).text;
    if (const auto* text = std::get_if<std::string>(&value)) return name + "=" + in_quotes(*text);
    if (const auto* matrix = std::get_if<Kernel>(&value)) return name + "=" + matrix_text(*matrix);
    if (const auto* live = std::get_if<LiveKernel>(&value))
      return name + "=" + matrix_text(*live->state()->kernel());
    if (const auto* live = std::get_if<LiveGaze>(&value)) {
      const Gaze gaze = live->get();
      return fmt::format("x={}, y={}, radius={}, slope={}, max_sigma={}", gaze.x, gaze.y, gaze.radius,
                         gaze.slope, gaze.max_sigma);
    }
    const UserShader& shader = std::get<UserShader>(value);
    std::string text = name + "=" + in_quotes(std::string(trim(shader.state()->code())) + "\n");
    for (const ShaderParameter& uniform : shader.parameters()) {
      const bool is_given =
          std::ranges::count(node.given, uniform.name, &NamedArguments::value_type::first) > 0;
      if (is_given || uniform.value.empty()) continue;
      text +=
          fmt::format(", {}={}", uniform.name,
                      uniform.value.size() == 1 ? number_text(uniform.value[0]) : row_text(uniform.value));
    }
    return text;
  }

  std::span<const Step::Output> outputs_;
  ParameterValues parameters_;
  std::vector<Node> nodes_ = in_order(outputs_);
  std::unordered_map<const State*, int> uses_;
  std::unordered_map<const State*, Text> texts_;
  std::map<std::pair<NodeKind, std::string>, Text> leaves_;
  std::set<std::string> taken_;
  std::set<std::string> declared_;
  std::map<std::string, int> counts_;
  std::string lines_;
};

}  // namespace

std::string formula_for(std::span<const Step::Output> outputs, ParameterValues parameters) {
  return Printer(outputs, parameters).print();
}

}  // namespace glconv::graph
