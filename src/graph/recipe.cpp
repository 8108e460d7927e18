#include "graph/recipe.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include <fmt/format.h>

#include "core/fail.hpp"
#include "glconv/pixel.hpp"
#include "graph/fusion.hpp"
#include "graph/itinerary.hpp"
#include "graph/lattice.hpp"
#include "graph/lengths.hpp"
#include "graph/lineage.hpp"
#include "graph/missing_mode.hpp"
#include "graph/names.hpp"
#include "graph/printer.hpp"
#include "graph/wiener_stages.hpp"

namespace glconv::graph {
namespace {

std::vector<Format> formats_of(std::span<const Layout> layouts) {
  std::vector<Format> formats(layouts.size());
  std::ranges::transform(layouts, formats.begin(), &Layout::format);
  return formats;
}

PixelSize times(PixelSize size, Size cell) {
  size.x.value *= cell.width;
  size.y.value *= cell.height;
  return size;
}

[[noreturn]] void refuse_name(std::string_view what, std::string_view name,
                              std::span<const std::string> names) {
  const std::vector<std::string_view> choices(names.begin(), names.end());
  fail<InvalidArgument>("the pipeline has no {} '{}'{}", what, name, suggestion(name, choices));
}

}  // namespace

Recipe::Recipe(const Recipe& other)
    : intermediate_type(other.intermediate_type),
      outputs_(other.outputs_),
      parameters_(other.parameters_),
      values_(other.values_),
      light_(other.light_),
      missing_(other.missing_),
      output_type_(other.output_type_),
      pixel_size_(other.pixel_size_),
      cell_(other.cell_) {}

void Recipe::replace(std::vector<Step::Output> outputs) {
  outputs_ = std::move(outputs);
  graph_.reset();
  shapes_ = {};
}

void Recipe::append(const Step& step) {
  if (outputs_.size() > 1) fail<InvalidArgument>("no step can follow one that has several outputs");
  with_missing_mode(step.outputs(), missing_);
  auto parameters = parameters_;
  for (const Node& node : in_order(step.outputs())) {
    const Node::State& own = node.state();
    if (own.kind != NodeKind::parameter) continue;
    const Node::State& known = parameters.try_emplace(own.name, node).first->second.state();
    if (known.value != own.value || known.low != own.low || known.high != own.high)
      fail<InvalidArgument>("two parameters are called {}, but differ in their values or bounds", own.name);
  }
  parameters_ = std::move(parameters);
  replace(with_input(step.outputs(), "in", outputs_.front().node));
}

void Recipe::bind(std::string_view input, SideImage image) {
  const std::span names = std::span(graph().inputs()).subspan(1);
  if (std::ranges::count(names, input) == 0) refuse_name("further input", input, names);
  const Node held =
      Node::State::changed(Node(std::move(image)), [&](Node::State& state) { state.name = input; });
  replace(with_input(outputs_, input, held));
}

void Recipe::keep_output(std::string_view name) {
  const auto found = std::ranges::find(outputs_, name, &Step::Output::name);
  if (found == outputs_.end()) refuse_name("output", name, output_names());
  replace({*found});
}

void Recipe::move_to(const Lattice& lattice, std::span<const Size> others) {
  const Graph& whole = graph();
  const auto size_of_input = [&](const std::string& name) {
    const auto place =
        static_cast<std::size_t>(std::ranges::find(whole.inputs(), name) - whole.inputs().begin());
    return place == 0 || place > others.size() ? lattice.picture : others[place - 1];
  };
  const PixelSize step = times(pixel_size_, lattice.cell);
  replace(on_lattice(
      outputs_, lattice, size_of_input, [&](const Node::State& one) { return whole.value_of(one); },
      whole.is_resolved() ? &step : nullptr));
  cell_ = lattice.cell;
}

void Recipe::set(std::string_view parameter, double value) {
  graph().set(parameter, value);
  values_.insert_or_assign(std::string(parameter), value);
}

void Recipe::set_light(const Light& light) {
  light_ = light;
  replace(outputs_);
}

void Recipe::set_missing(Missing mode) {
  with_missing_mode(outputs_, mode);
  missing_ = mode;
  replace(outputs_);
}

void Recipe::set_output_type(PixelType type) {
  output_type_ = type;
  shapes_ = {};
}

bool Recipe::set_pixel_size(const PixelSize& size) {
  if (std::exchange(pixel_size_, size) == size) return false;
  if (std::ranges::none_of(in_order(outputs_), [](const Node& node) { return has_lengths(node.state()); }))
    return false;
  replace(outputs_);
  return true;
}

std::vector<std::string> Recipe::output_names() const {
  std::vector<std::string> names(outputs_.size());
  std::ranges::transform(outputs_, names.begin(), &Step::Output::name);
  return names;
}

bool Recipe::is_statistic(std::size_t output) const {
  if (output >= outputs_.size()) fail<InvalidArgument>("the pipeline has no output {}", output);
  // A node's own extent does not tell, since its step took `in` for an image.
  std::unordered_set<const Node::State*> images;
  const auto is_image = [&](const Node& node) { return images.contains(&node.state()); };
  for (const Node& node : in_order(std::span(&outputs_[output], 1))) {
    const Node::State& own = node.state();
    if (own.extent == Extent::image && (own.images.empty() || std::ranges::any_of(own.images, is_image)))
      images.insert(&own);
  }
  return !is_image(outputs_[output].node);
}

std::vector<Step::Output> Recipe::all_steps() const {
  std::vector<Step::Output> outputs = with_missing_mode(outputs_, missing_);
  if (!light_.is_linear) return outputs;
  outputs = with_input(outputs, "in", steps::decode_srgb(light_.white).outputs().front().node);
  // A statistic, such as a count, is no light to be shown.
  for (Step::Output& output : outputs) {
    if (output.node.state().extent == Extent::image)
      output.node = with_input(steps::encode_srgb(light_.white).outputs(), "in", output.node).front().node;
  }
  return outputs;
}

Graph& Recipe::graph() {
  if (!graph_) {
    Graph made(with_wiener_stages(all_steps()), times(pixel_size_, cell_));
    for (const auto& [name, value] : values_) {
      if (std::ranges::count(made.parameters(), name, &PipelineParameter::name) > 0) made.set(name, value);
    }
    graph_ = std::move(made);
  }
  graph_->refresh();
  return *graph_;
}

std::string Recipe::text() {
  const std::lock_guard lock(mutex_);
  std::vector<Step::Output> outputs = all_steps();
  for (Step::Output& output : outputs) {
    if (output_type_) output.node = call("convert", {output.node, std::string(to_string(*output_type_))});
  }
  const Graph& whole = graph();
  return formula_for(outputs, [&](const Node::State& one) { return whole.value_of(one); });
}

std::vector<Layout> Recipe::operands_for(std::span<const Layout> inputs) {
  const std::vector<std::string>& names = graph_->inputs();
  if (inputs.size() != names.size())
    fail<InvalidArgument>("the pipeline takes the inputs {}, but was given {}", fmt::join(names, ", "),
                          inputs.size());
  std::vector<Layout> operands(inputs.begin(), inputs.end());
  for (const SideImage& held : graph_->held_images()) operands.push_back({held.size(), held.format()});
  return operands;
}

Flow Recipe::flow_for(std::span<const Layout> operands, std::vector<ops::Interval>& ranges) {
  const std::vector<Format> formats = formats_of(operands);
  std::vector<PixelType> types;
  for (const ResultType& result : graph_->result_types(formats)) {
    types.push_back(output_type_.value_or(result.type));
    ranges.push_back(result.range);
  }
  return graph_->flow(formats, types, intermediate_type);
}

const Recipe::Shapes& Recipe::shapes_for(std::span<const Layout> inputs) {
  const int revision = graph().revision();
  if (shapes_.revision == revision && inputs.size() == graph_->inputs().size() &&
      std::ranges::equal(inputs, std::span(shapes_.operands).first(inputs.size()))) {
    return shapes_;
  }
  Shapes shapes{operands_for(inputs), {}, {}, revision};
  const Flow flow = flow_for(shapes.operands, shapes.ranges);
  const std::vector<Size> sizes = sizes_of(flow, shapes.operands);
  for (const int output : flow.outputs) shapes.outputs.push_back({sizes[output], flow.values[output].format});
  return shapes_ = std::move(shapes);
}

std::vector<Layout> Recipe::output_layouts(std::span<const Layout> inputs) {
  const std::lock_guard lock(mutex_);
  return shapes_for(inputs).outputs;
}

Lineage Recipe::lineage(std::span<const Layout> inputs) {
  const std::lock_guard lock(mutex_);
  const Flow flow = graph().untyped_flow();
  return lineage_of(flow, sizes_of(flow, operands_for(inputs)));
}

Size Recipe::output_size(Size input) {
  const std::lock_guard lock(mutex_);
  graph();
  const Layout layout{input, {}};
  const Flow flow = graph_->untyped_flow();
  return sizes_of(flow, operands_for({&layout, 1}))[flow.outputs.front()];
}

Format Recipe::output_format(Format input) {
  const std::lock_guard lock(mutex_);
  graph();
  const Layout layout{{}, input};
  std::vector<ops::Interval> ranges;
  const Flow flow = flow_for(operands_for({&layout, 1}), ranges);
  return flow.values[flow.outputs.front()].format;
}

std::vector<Need> Recipe::needs(Rect region, std::span<const Layout> inputs) {
  const std::lock_guard lock(mutex_);
  const Flow flow = without_fusion(graph().untyped_flow());
  const Itinerary itinerary(flow, sizes_of(flow, operands_for(inputs)), region);
  std::vector<Need> needs;
  for (int input = 0; input < std::ssize(inputs); ++input) {
    for (const Rect rect : itinerary.needed[input]) needs.push_back({input, rect});
  }
  return needs;
}

}  // namespace glconv::graph
