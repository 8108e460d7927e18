#include "arrays/piece_runner.hpp"

#include <algorithm>
#include <cmath>

#include "cpu/copy.hpp"
#include "cpu/scratch.hpp"
#include "tune/specimen.hpp"

namespace glconv::arrays {
namespace {

/// No GPU repays its transfers in a shorter run, or its opening in less work.
constexpr double shortest_run_for_a_gpu = 0.5e-3;
constexpr double least_work_for_a_gpu = 20e-3;

bool are_alike(Size a, Size b) {
  const auto is_near = [](int x, int y) { return x / 2 <= y && y / 2 <= x && (x == 1) == (y == 1); };
  return is_near(a.width, b.width) && is_near(a.height, b.height) && is_near(a.depth, b.depth);
}

}  // namespace

double PieceRunner::plan(ImageView input, MutableView output) {
  const bool is_new = input.channels() != channels_ || !are_alike(input.size(), planned_for_);
  if (!is_new && seconds_until_review_ > 0) return seconds_;
  const ops::Call call{{{input.format(), input.size()}}, {{output.format(), output.size()}}};
  choose(*operation_->problem(call), is_new ? 1 : INFINITY);
  planned_for_ = input.size();
  channels_ = input.channels();
  return seconds_;
}

void PieceRunner::choose(const tuner::Problem& problem, double runs) {
  const std::vector<tuner::Variant> variants = problem.likely_cpu_variants();
  const tuner::Variant& chosen = *std::ranges::min_element(variants, {}, [&](const tuner::Variant& variant) {
    return variant.estimate + variant.build_estimate / runs;
  });
  const tuner::Variant& quickest = *std::ranges::min_element(variants, {}, &tuner::Variant::estimate);
  seconds_ = chosen.estimate;
  const bool is_short = quickest.estimate < shortest_run_for_a_gpu;
  const bool is_direct =
      (is_short || runs * seconds_ < least_work_for_a_gpu) && tuner::passes_in_class(problem, chosen);
  solver_ = is_direct ? chosen.build() : nullptr;
  seconds_until_review_ = is_direct && !is_short ? least_work_for_a_gpu : INFINITY;
  if (is_direct && quickest.estimate < seconds_)
    seconds_until_review_ = quickest.build_estimate * seconds_ / (seconds_ - quickest.estimate);
}

void PieceRunner::run(ImageView input, MutableView output) {
  if (!solver_) {
    if (!executor_) executor_ = std::make_unique<graph::Executor>(device_, PlanOptions());
    const Surface from(input);
    const Surface to(output);
    return executor_->run([&] { return operation_; }, {}, {&from, 1}, {&to, 1}, {}, true);
  }
  seconds_until_review_ -= seconds_;
  const auto packed = [](ImageView view, cpu::Scratch& memory) {
    if (view.has_packed_rows()) return Surface(view);
    memory = cpu::Scratch(view.size().volume() * view.format().pixel_bytes());
    return Surface(MutableView(memory.data(), view.size(), view.format()));
  };
  cpu::Scratch packed_input;
  cpu::Scratch packed_output;
  const Surface from = packed(input, packed_input);
  const Surface to = packed(output, packed_output);
  if (!input.has_packed_rows()) cpu::copy(input, from.host());
  solver_->run({&from, 1}, {&to, 1});
  if (!output.has_packed_rows()) cpu::copy(to.host(), output);
}

}  // namespace glconv::arrays
