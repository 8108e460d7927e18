#include "pipeline/runner.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "gl/transfer.hpp"

namespace glconv::pipeline {
namespace {

bool all_on_host(const Job& job) {
  const auto on_host = [](const Surface& surface) { return surface.storage() == Storage::host; };
  return std::ranges::all_of(job.inputs, on_host) && std::ranges::all_of(job.outputs, on_host);
}

/// A device that failed may have written over an input.
bool can_be_done_again(const Job& job) {
  return all_on_host(job) && std::ranges::none_of(job.inputs, [&](const Surface& input) {
           return std::ranges::any_of(job.outputs,
                                      [&](const Surface& output) { return may_overlap(input, output); });
         });
}

double total_bytes(const Job& job) {
  double bytes = 0;
  for (const auto operands : {job.inputs, job.outputs}) {
    for (const Surface& operand : operands) bytes += bytes_of(operand);
  }
  return bytes;
}

bool can_stay(const Job& job, const Surface& operand, Storage storage) {
  return suits(operand, storage) ||
         (job.takes_regions && storage == Storage::buffer && operand.storage() == storage);
}

}  // namespace

bool Runner::Planned::serves(const Job& job) const {
  if (key != job.key || on_host != all_on_host(job) ||
      formats.size() != job.inputs.size() + job.outputs.size()) {
    return false;
  }
  const std::span all(formats);
  return std::ranges::equal(all.first(job.inputs.size()), job.inputs, {}, {}, &Surface::format) &&
         std::ranges::equal(all.last(job.outputs.size()), job.outputs, {}, {}, &Surface::format);
}

const StepReport& Runner::last_run() const {
  static const StepReport none;
  return newest_first_.empty() ? none : newest_first_.front().report;
}

void Runner::run(const Job& job) {
  try {
    run_once(job);
  } catch (const gl::ContextLost&) {
    newest_first_.clear();
    if (!device_.state().chooses_per_job() || !can_be_done_again(job)) throw;
    run_once(job);
  }
}

void Runner::run_once(const Job& job) {
  const auto known = std::ranges::find_if(newest_first_, [&](const Planned& one) { return one.serves(job); });
  if (known != newest_first_.end()) {
    newest_first_.splice(newest_first_.begin(), newest_first_, known);
    try {
      if (!known->placement.is_outdated()) return run_newest(job);
    } catch (const Unsupported&) {
      // It was planned for smaller operands, and these are beyond its variant's limits.
    }
    newest_first_.pop_front();
  }
  constexpr std::size_t most_plans = 16;
  if (newest_first_.size() == most_plans) newest_first_.pop_back();
  newest_first_.push_front(plan(job));
  run_newest(job);
}

Runner::Planned Runner::plan(const Job& job) const {
  const std::unique_ptr<tuner::Problem> problem = job.problem();
  const bool on_host = all_on_host(job);
  Planned made{job.key,
               {},
               on_host,
               {device_.state(),
                {&problem, 1},
                options_,
                on_host ? std::optional(tuner::HostBytes{total_bytes(job)}) : std::nullopt}};
  for (const auto operands : {job.inputs, job.outputs}) {
    for (const Surface& operand : operands) made.formats.push_back(operand.format());
  }
  const double start = tuner::wall_clock();
  gl::Context* side = made.placement.context();
  made.plan = tuner::make_plan(device_.state(), side, *problem, options_);
  if (made.placement.follows_runs()) made.placement.note_planning(tuner::wall_clock() - start);
  made.report = {made.plan.variant, device_.state().info(made.plan.storage != Storage::host ? side : nullptr),
                 made.plan.remembered, made.plan.fallback};
  return made;
}

void Runner::run_newest(const Job& job) {
  tuner::Placement& placement = newest_first_.front().placement;
  if (!placement.follows_runs() || verify_) return execute(job);
  const double start = tuner::wall_clock();
  execute(job);
  placement.note_run(tuner::wall_clock() - start, total_bytes(job));
}

void Runner::execute(const Job& job) {
  const Planned& planned = newest_first_.front();
  const tuner::Plan& plan = planned.plan;
  if (context_ == nullptr && !(planned.on_host && plan.storage == Storage::host)) {
    context_ = device_.state().opened_context();
    stores_.clear();
  }
  while (stores_.size() < planned.formats.size()) stores_.emplace_back(context_);

  // The answers come first, since the run may overwrite an input.
  std::vector<tuner::Expectation> expected;
  if (verify_) {
    std::vector<Image> inputs;
    for (const Surface& input : job.inputs) inputs.push_back(host_copy(context_, input));
    expected = job.expect(inputs);
  }
  if (job.prepare) (*job.prepare)(*plan.solver);
  if (plan.storage == Storage::host) {
    solve(job, plan);
  } else {
    context_->run([&] { solve(job, plan); });
  }
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const tuner::Verdict verdict = expected[i].check(host_copy(context_, job.outputs[i]));
    if (!verdict.passed()) fail("{} disagrees with the reference: {}", plan.variant, verdict.fault);
  }
}

void Runner::solve(const Job& job, const tuner::Plan& plan) {
  const auto spare = [&](const Surface& like) {
    return stores_[inputs_.size() + outputs_.size()].shape(plan.storage, like.size(), like.format());
  };
  inputs_.clear();
  outputs_.clear();
  for (const Surface& input : job.inputs) {
    const bool stays = can_stay(job, input, plan.storage);
    inputs_.push_back(stays ? input : spare(input));
    if (!stays) gl::copy(context_, input, inputs_.back());
  }
  for (const Surface& output : job.outputs)
    outputs_.push_back(can_write(job, output, plan.storage) ? output : spare(output));
  plan.solver->run(inputs_, outputs_);
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    if (!coincide(outputs_[i], job.outputs[i])) gl::copy(context_, outputs_[i], job.outputs[i]);
  }
}

bool Runner::can_write(const Job& job, const Surface& output, Storage storage) const {
  const bool in_place = job.in_place && storage != Storage::texture;
  return can_stay(job, output, storage) && std::ranges::none_of(inputs_, [&](const Surface& input) {
           return may_overlap(input, output) && !(in_place && coincide(input, output));
         });
}

}  // namespace glconv::pipeline
