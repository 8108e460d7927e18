#include "graph/executor.hpp"

#include <algorithm>
#include <numeric>

#include "core/fail.hpp"
#include "core/interruption.hpp"

namespace glconv::graph {

// Host images are still there to be worked on again, after a wrong result or a reset.
void Executor::run(const Job& job) {
  for (bool was_reset = false;;) {
    try {
      return run_once(job);
    } catch (const WrongResult&) {
      newest_first_.pop_front();
      if (!is_on_host(job)) throw;
    } catch (const Interrupted&) {
      // A solver may have been stopped while it set itself up.
      newest_first_.clear();
      throw;
    } catch (const gl::ContextLost&) {
      newest_first_.clear();
      if (!is_on_host(job) || !device_.state().chooses_per_job() || std::exchange(was_reset, true)) throw;
    }
  }
}

void Executor::run_once(const Job& job) {
  constexpr std::size_t most_routes = 12;
  const auto known =
      std::ranges::find_if(newest_first_, [&](const Route& route) { return route.serves(job); });
  if (known != newest_first_.end()) {
    newest_first_.splice(newest_first_.begin(), newest_first_, known);
    try {
      if (!known->is_outdated()) return known->run(job);
    } catch (const Unsupported&) {
      // It was planned for smaller images, and these are beyond its variants' limits.
    }
    newest_first_.pop_front();
  }
  if (newest_first_.size() == most_routes) newest_first_.pop_back();
  newest_first_.emplace_front(device_.state(), options_, job).run(job);
}

void Executor::run(FunctionRef<ops::OperationPtr()> make, const Job::Key& key,
                   std::span<const Surface> inputs, std::span<const Surface> outputs,
                   std::span<const double> numbers, bool spans_planes) {
  operands_.clear();
  inputs_.clear();
  for (const Surface& input : inputs) {
    const Size size = input.size();
    if (!spans_planes && size.depth != 1 && size.depth != outputs.front().size().depth)
      fail<InvalidArgument>("an input has {} planes, but the output has {}", size.depth,
                            outputs.front().size().depth);
    inputs_.push_back({static_cast<int>(operands_.size()), Rect::all_of(size), input});
    operands_.push_back({size, input.format()});
  }
  const auto describe = [&](std::span<const Format> operands, std::span<const Format> results, bool) {
    Flow flow{{}, static_cast<int>(operands.size()), std::vector<int>(results.size())};
    for (const std::span<const Format> formats : {operands, results}) {
      for (const Format format : formats) flow.values.push_back({format});
    }
    std::iota(flow.outputs.begin(), flow.outputs.end(), flow.operands);
    flow.tasks.push_back({make(), std::vector<int>(operands.size()), flow.outputs});
    std::iota(flow.tasks.front().inputs.begin(), flow.tasks.front().inputs.end(), 0);
    return flow;
  };
  run({.operands = operands_,
       .given_operands = static_cast<int>(inputs.size()),
       .inputs = inputs_,
       .outputs = outputs,
       .output_size = outputs.front().size(),
       .numbers = numbers,
       .key = key,
       .describe = describe,
       .verify = verify_});
}

const StepReport& Executor::first_report() const {
  static const StepReport none;
  return newest_first_.empty() || reports().empty() ? none : reports().front();
}

}  // namespace glconv::graph
