#include "graph/loop.hpp"

#include <algorithm>

#include "core/values.hpp"
#include "graph/fusion.hpp"
#include "graph/operands.hpp"

namespace glconv::graph {
namespace {

/// Up to this many values, memory and plans are kept for the next run. Keeping them doubles the memory.
constexpr std::int64_t most_values_kept = 1 << 23;

Flow flow_for(const Graph& graph, std::span<const Layout> operands, std::span<const PixelType> outputs,
              bool in_shaders) {
  std::vector<Format> formats(operands.size());
  std::ranges::transform(operands, formats.begin(), &Layout::format);
  return with_fusion(graph.flow(formats, outputs, {}), in_shaders, true);
}

/// Statistics of the input need its range.
std::vector<PixelType> kept_types(const Step& formula, Format input) {
  std::vector<PixelType> types;
  for (const Step::Output& output : formula.outputs())
    types.push_back(output.node.state().extent == Extent::statistic ? arithmetic_type(input.type)
                                                                    : PixelType::f32);
  return types;
}

double greatest_in(ImageView statistic) {
  double greatest = -INFINITY;
  for (int z = 0; z < statistic.depth(); ++z) {
    for (int channel = 0; channel < statistic.channels(); ++channel)
      greatest = std::max(greatest, statistic.plane(z).at(0, 0, channel));
  }
  return greatest;
}

void add_repeats(const ops::Recurrence& recurrence, const ops::Operand& input, bool in_shaders,
                 tuner::Posed& posed, double times) {
  std::map<std::string, Layout> images = {{"in", {input.size(), input.format}}};
  const auto follow = [&](const Step& formula, double runs) {
    const Graph graph(formula.outputs());
    std::vector<Layout> operands;
    for (const std::string& name : graph.inputs()) operands.push_back(images.at(name));
    const Flow flow = flow_for(graph, operands, kept_types(formula, input.format), in_shaders);
    const std::vector<Size> sizes = sizes_of(flow, operands);
    for (std::size_t i = 0; i < flow.outputs.size(); ++i)
      images[formula.outputs()[i].name] = {sizes[flow.outputs[i]], flow.values[flow.outputs[i]].format};
    if (runs == 0) return;
    Itinerary itinerary(flow, sizes, {});
    add_problems(flow, itinerary, graph.numbers(), in_shaders, posed, runs);
  };
  for (const Step& formula : recurrence.before) follow(formula, 0);
  follow(recurrence.repeated, times * (recurrence.repeats + 1));
}

}  // namespace

void add_problems(const Flow& flow, Itinerary& itinerary, std::span<const double> numbers, bool in_shaders,
                  tuner::Posed& posed, double times) {
  for (Visit& visit : itinerary.visits) {
    const ops::Operation& operation = *flow.tasks[visit.task].operation;
    if (const ops::Recurrence* recurrence = operation.recurrence()) {
      add_repeats(*recurrence, visit.call.inputs.front(), in_shaders, posed, times * visit.runs);
      continue;
    }
    visit.call.numbers.assign(numbers.begin(), numbers.end());
    posed.problems.push_back(operation.problem(visit.call));
    posed.runs.push_back(times * visit.runs);
  }
}

Loop::Loop(detail::DeviceState& device, gl::Context* context, const PlanOptions& options,
           ops::OperationPtr operation)
    : device_(device),
      context_(context),
      operation_(std::move(operation)),
      free_choice_(options),
      options_(options) {
  free_choice_.variants.clear();
  const ops::Recurrence& recurrence = *operation_->recurrence();
  for (const Step& formula : recurrence.before) stages_.emplace_back(formula, free_choice_);
  stages_.emplace_back(recurrence.repeated, options_);
  stages_.emplace_back(recurrence.after, free_choice_);
}

Storage Loop::storage() const {
  return context_ != nullptr && context_->native_storage() == Storage::buffer ? Storage::buffer
                                                                              : Storage::host;
}

void Loop::free_before(std::list<Stage>::iterator next) {
  for (auto stage = stages_.begin(); stage != next; ++stage) stage->runner.reset();
  std::erase_if(images_, [&](const auto& image) {
    return std::none_of(next, stages_.end(), [&](const Stage& stage) {
      return std::ranges::count(stage.graph.inputs(), image.first) > 0;
    });
  });
}

void Loop::run_stage(Stage& stage, const ops::Recurrence::Numbers& numbers, const Surface* result) {
  for (const PipelineParameter& parameter : stage.graph.parameters())
    stage.graph.set(parameter.name, numbers.at(parameter.name));
  std::vector<Layout> operands;
  std::vector<Patch> inputs;
  for (const std::string& name : stage.graph.inputs()) {
    const Surface& pixels = images_.at(name).pixels;
    inputs.push_back({static_cast<int>(inputs.size()), Rect::all_of(pixels.size()), pixels});
    operands.push_back({pixels.size(), pixels.format()});
  }
  const std::vector<Step::Output>& names = stage.formula.outputs();
  if (!stage.runner || stage.revision != stage.graph.revision()) {
    if (!stage.runner) stage.runner.emplace(device_, context_, stage.options);
    std::vector<PixelType> types = kept_types(stage.formula, operands.front().format);
    if (result != nullptr) types = {result->format().type};
    stage.runner->set_flow(flow_for(stage.graph, operands, types, context_ != nullptr));
    stage.revision = stage.graph.revision();
  }

  const Flow& flow = stage.runner->flow();
  const std::vector<Size> sizes = sizes_of(flow, operands);
  std::vector<Surface> outputs;
  if (result != nullptr) outputs.push_back(*result);
  for (std::size_t i = 0; result == nullptr && i < names.size(); ++i) {
    Named& image = named(names[i].name);
    if (std::ranges::count(stage.graph.inputs(), names[i].name) > 0) image.turn = 1 - image.turn;
    const Size size = sizes[flow.outputs[i]];
    const bool stays =
        context_ != nullptr && size.depth == 1 && names[i].node.state().extent == Extent::image;
    const Storage where = stays ? context_->native_storage() : storage();
    image.pixels = image.stores[image.turn].shape(where, size, flow.values[flow.outputs[i]].format);
    outputs.push_back(image.pixels);
  }
  const auto describe = [&](std::span<const Format>, std::span<const Format>, bool) { return flow; };
  stage.runner->run({.operands = operands,
                     .given_operands = static_cast<int>(inputs.size()),
                     .inputs = inputs,
                     .outputs = outputs,
                     .numbers = stage.graph.numbers(),
                     .describe = describe,
                     .verify = verify_});
  stage.runner->conclude();
}

void Loop::run(std::span<const Surface> inputs, std::span<const Surface> outputs) {
  const ops::Recurrence& recurrence = *operation_->recurrence();
  named("in").pixels = inputs.front();
  const bool is_large = inputs.front().size().volume() * inputs.front().format().channels > most_values_kept;
  auto stage = stages_.begin();
  ops::Recurrence::Numbers measured;
  for (const Step& formula : recurrence.before) {
    const Step::Output& output = formula.outputs().front();
    const bool measures = output.node.state().extent == Extent::statistic;
    run_stage(*stage++, recurrence.numbers(measured, 0));
    if (measures) measured[output.name] = greatest_in(host_copy(context_, named(output.name).pixels));
    if (is_large) free_before(stage);
  }
  for (int repeat = 1; repeat <= recurrence.repeats; ++repeat) {
    // Or else the device's queue would take all repeats at once, and none could be called off.
    if (context_ != nullptr) context_->finish();
    progress_(repeat / (recurrence.repeats + 1.0));
    run_stage(*stage, recurrence.numbers(measured, repeat));
  }
  if (recurrence.repeats > 0) reports_ = stage->runner->reports();
  ++stage;
  if (is_large) free_before(stage);
  run_stage(*stage, recurrence.numbers(measured, 0), &outputs.front());
  if (recurrence.repeats == 0) reports_ = stage->runner->reports();
  if (is_large) free_before(stages_.end());
  progress_(1);
}

}  // namespace glconv::graph
