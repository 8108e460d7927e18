#include "graph/itinerary.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/tiling.hpp"

namespace glconv::graph {
namespace {

/// Rectangles that overlap or lie side by side become one.
void add(std::vector<Rect>& rects, Rect rect) {
  const auto is_near = [&](Rect other) {
    return !intersection(rect, other).size().empty() ||
           bounds(rect, other).size().volume() == rect.size().volume() + other.size().volume();
  };
  for (auto near = std::ranges::find_if(rects, is_near); near != rects.end();
       near = std::ranges::find_if(rects, is_near)) {
    rect = bounds(rect, *near);
    rects.erase(near);
  }
  rects.push_back(rect);
}

/// An operand's last plane stands for those that it lacks. So one plane goes with all, and a fused task can
/// work on volumes of different depths.
void deepen(ops::Operand& operand, Size whole, Rect planes) {
  operand.whole = whole;
  const int first = std::min(planes.z, whole.depth - 1);
  operand.window = operand.window.in_planes(first, std::min(planes.depth, whole.depth - first));
}

Visit visit_for(const Flow& flow, int index, std::span<const Size> sizes, Rect wanted, bool is_whole) {
  const Task& task = flow.tasks[index];
  const bool spans = task.operation->spans_planes();
  const auto seen = [&](int value) { return spans ? sizes[value] : sizes[value].plane(); };
  ops::Call call;
  for (const int input : task.inputs) call.inputs.push_back({flow.values[input].format, seen(input)});
  for (const int output : task.outputs)
    call.outputs.push_back({flow.values[output].format, seen(output), spans ? wanted : wanted.in_planes(0)});
  if (!is_whole) task.operation->choose_windows(call);
  Visit visit{index, std::move(call), wanted};
  if (spans) return visit;
  visit.runs = wanted.depth;
  for (std::size_t i = 0; i < task.inputs.size(); ++i)
    deepen(visit.operands.inputs[i], sizes[task.inputs[i]], wanted);
  for (std::size_t i = 0; i < task.outputs.size(); ++i)
    deepen(visit.operands.outputs[i], sizes[task.outputs[i]], wanted);
  return visit;
}

}  // namespace

Itinerary::Itinerary(const Flow& flow, std::span<const Size> sizes, std::optional<Rect> region)
    : needed(flow.values.size()), last_reader(flow.values.size(), -1) {
  for (const int output : flow.outputs) {
    const Size size = sizes[output];
    if (region && size != sizes[flow.outputs.front()])
      fail<InvalidArgument>("a region needs outputs of one size");
    if (region && region->size().empty()) fail<InvalidArgument>("the region is empty");
    if (region) check_inside(*region, size);
    needed[output] = {region.value_or(Rect::all_of(size))};
  }
  for (auto index = static_cast<int>(flow.tasks.size()); index-- > 0;) {
    const Task& task = flow.tasks[index];
    std::vector<Rect> places;
    for (const int output : task.outputs) {
      for (const Rect rect : needed[output]) add(places, rect);
    }
    for (const Rect wanted : places) {
      Visit visit = visit_for(flow, index, sizes, wanted, !region);
      for (std::size_t i = 0; i < task.inputs.size(); ++i) {
        const ops::Operand& input = visit.operands.inputs[i];
        for_wrapped_pieces(input.whole, input.window,
                           [&](Rect inside, Rect) { add(needed[task.inputs[i]], inside); });
      }
      visits.push_back(std::move(visit));
    }
  }
  std::ranges::reverse(visits);
  for (int i = 0; i < std::ssize(visits); ++i) {
    for (const int input : flow.tasks[visits[i].task].inputs) last_reader[input] = i;
  }
}

}  // namespace glconv::graph
