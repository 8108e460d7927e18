#include "graph/runner.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "gl/transfer.hpp"
#include "graph/loop.hpp"
#include "graph/operands.hpp"

namespace glconv::graph {
namespace {

bool offers_a_named_variant(const tuner::Problem& problem, gl::Context* context, const PlanOptions& options) {
  const tuner::VariantFilter filter(options.variants);
  const auto named = [&](const tuner::Variant& variant) { return filter.admits(variant.name); };
  return std::ranges::any_of(problem.cpu_variants(), named) ||
         (context != nullptr && std::ranges::any_of(problem.shader_variants(*context), named));
}

std::vector<Format> all_formats(const ops::Call& call) {
  std::vector<Format> formats = ops::formats_of(call.inputs);
  for (const ops::Operand& output : call.outputs) formats.push_back(output.format);
  return formats;
}

/// Makes tall images of the volumes, if the operation cannot tell those from their planes.
bool stack_planes(const ops::Operation& operation, std::span<Surface> volumes) {
  const std::optional<Reach> reach = operation.reach();
  const auto stacks = [&](const Surface& volume) {
    return volume.size() == volumes.front().size() && volume.stacked();
  };
  if (!reach || reach->above != 0 || reach->below != 0 || !std::ranges::all_of(volumes, stacks)) return false;
  for (Surface& volume : volumes) volume = *volume.stacked();
  return true;
}

}  // namespace

void Runner::set_flow(Flow flow) {
  wait_for_posted_runs();
  flow_ = std::move(flow);
  has_loop_ = std::ranges::any_of(flow_.tasks,
                                  [](const Task& task) { return task.operation->recurrence() != nullptr; });
  is_planned_ = false;
}

bool Runner::is_laid_out_for(const Job& job) const {
  return is_planned_ && job.region == region_ && job.output_size == output_size_ &&
         std::ranges::equal(job.operands, operands_);
}

void Runner::lay_out(const Job& job) {
  if (is_laid_out_for(job)) return;
  wait_for_posted_runs();
  itinerary_ = Itinerary(flow_, sizes_of(flow_, job.operands, job.output_size), job.region);
  operands_.assign(job.operands.begin(), job.operands.end());
  region_ = job.region;
  output_size_ = job.output_size;
  is_warm_ = false;
  for (Visit& visit : itinerary_.visits) visit.call.numbers.assign(job.numbers.begin(), job.numbers.end());
  if (!is_planned_) plan();
}

void Runner::plan() {
  std::vector<const Visit*> largest(flow_.tasks.size());
  for (const Visit& visit : itinerary_.visits) {
    if (largest[visit.task] == nullptr ||
        visit.wanted.size().volume() > largest[visit.task]->wanted.size().volume())
      largest[visit.task] = &visit;
  }
  // Names that are meant for tasks of another kind, such as a convolution's, leave a task a free choice.
  std::vector<bool> is_named(flow_.tasks.size(), true);
  for (std::size_t i = 0; !options_.variants.empty() && flow_.tasks.size() > 1 && i < flow_.tasks.size(); ++i)
    is_named[i] = flow_.tasks[i].operation->recurrence() != nullptr ||
                  offers_a_named_variant(*flow_.tasks[i].operation->problem(largest[i]->call),
                                         planning_context_, options_);
  const bool any_is_named = std::ranges::count(is_named, true) > 0;

  links_.resize(flow_.tasks.size());
  for (std::size_t i = 0; i < links_.size(); ++i) {
    PlanOptions options = options_;
    if (any_is_named && !is_named[i]) options.variants.clear();
    plan(links_[i], flow_.tasks[i], largest[i]->call, options);
    uses_gl_ |= links_[i].plan.storage != Storage::host;
  }
  collect_reports();
  if (context_ != device_.opened_context()) {
    context_ = device_.opened_context();
    workspace_ = Workspace(context_);
  }
  is_planned_ = true;
}

void Runner::collect_reports() {
  reports_.clear();
  for (std::size_t i = 0; i < links_.size(); ++i) {
    const tuner::Plan& made = links_[i].plan;
    if (links_[i].loop != nullptr) {
      std::ranges::copy(links_[i].loop->reports(), std::back_inserter(reports_));
      continue;
    }
    gl::Context* const context = made.storage != Storage::host ? device_.opened_context() : nullptr;
    reports_.insert(reports_.end(), flow_.tasks[i].steps,
                    {made.variant, device_.info(context), made.remembered, made.fallback,
                     links_[i].operation->has_reference()});
  }
}

void Runner::plan(Link& link, const Task& task, const ops::Call& call, const PlanOptions& options) {
  std::vector<Format> formats = all_formats(call);
  const bool is_new = !link.operation || link.operation->plan_identity() != task.operation->plan_identity() ||
                      link.formats != formats;
  if (is_new && task.operation->recurrence() != nullptr) {
    auto loop = std::make_unique<Loop>(device_, planning_context_, options, task.operation);
    link = {.operation = task.operation,
            .formats = std::move(formats),
            .plan = {},
            .spot_check = nullptr,
            .loop = loop.get()};
    link.plan.storage = loop->storage();
    link.plan.solver = std::move(loop);
  } else if (is_new) {
    tuner::Plan plan = tuner::make_plan(device_, planning_context_, *task.operation->problem(call), options);
    const bool is_checked = plan.storage != Storage::host && task.operation->answers_for_pixels();
    link.spot_check = is_checked ? spot_check_for(link, plan) : nullptr;
    link.plan = std::move(plan);
    link.loop = nullptr;
    link.formats = std::move(formats);
  }
  link.operation = task.operation;
}

std::shared_ptr<SpotCheck> Runner::spot_check_for(Link& link, const tuner::Plan& plan) {
  constexpr std::size_t most_records = 128;
  if (link.spot_checks.size() == most_records) link.spot_checks.clear();
  std::shared_ptr<SpotCheck>& check = link.spot_checks[plan.record];
  if (!check) check = std::make_shared<SpotCheck>(*device_.opened_context(), plan);
  return check;
}

void Runner::run(const Job& job, bool leaves_downloads) {
  lay_out(job);
  if (has_loop_) {
    execute(job, false);
    return collect_reports();
  }
  if (!uses_gl_) return execute(job, false);
  context_->run([&] { execute(job, leaves_downloads); });
}

void Runner::conclude() {
  for (const Link& link : links_) {
    if (link.spot_check && (link.spot_check->is_under_way() || link.spot_check->has_failed()))
      link.spot_check->conclude();
  }
}

void Runner::start(const Job& job) {
  if (has_loop_) {
    run(job);
    return conclude();
  }
  lay_out(job);
  if (!uses_gl_) return execute(job, false);
  for (const Link& link : links_) {
    if (link.spot_check && link.spot_check->has_failed()) link.spot_check->conclude();
  }
  const auto run_and_defer = [this](const Job& own) {
    execute(own, false);
    for (const Link& link : links_) {
      if (link.spot_check) link.spot_check->defer();
    }
  };
  if (!is_warm_ || !may_post(job)) {
    context_->run([&] { run_and_defer(job); });
    is_warm_ = true;
    return;
  }
  has_posted_ = true;
  context_->post([run_and_defer, own = job, inputs = std::vector(job.inputs.begin(), job.inputs.end()),
                  outputs = std::vector(job.outputs.begin(), job.outputs.end()),
                  numbers = std::vector(job.numbers.begin(), job.numbers.end())]() mutable {
    own.inputs = inputs;
    own.outputs = outputs;
    own.numbers = numbers;
    run_and_defer(own);
  });
}

// A software renderer does its work in the call, so there is nothing to gain.
bool Runner::may_post(const Job& job) const {
  const auto is_settled = [](const Link& link) {
    return link.plan.storage != Storage::host && !link.operation->has_live_values();
  };
  const auto stays = [&](const Patch& input) {
    return input.pixels.storage() != Storage::host || flow_.values[input.value].is_fixed;
  };
  return !job.verify && !context_->caps().software() && std::ranges::all_of(links_, is_settled) &&
         std::ranges::all_of(job.inputs, stays);
}

bool Runner::is_discredited() const {
  return std::ranges::any_of(
      links_, [](const Link& link) { return link.spot_check && link.spot_check->was_reported(); });
}

void Runner::wait_for_posted_runs() {
  if (std::exchange(has_posted_, false)) context_->clean_up([] {});
}

void Runner::execute(const Job& job, bool leaves_downloads) {
  workspace_.start(flow_.values.size(), job.inputs);
  for (int index = 0; index < std::ssize(itinerary_.visits); ++index) {
    const auto run_visit = [&] { visit(job, index); };
    const bool enters_context =
        has_loop_ && uses_gl_ && links_[itinerary_.visits[index].task].loop == nullptr;
    enters_context ? context_->run(run_visit) : run_visit();
  }
  for (std::size_t i = 0; i < job.outputs.size(); ++i) {
    const Surface& output = job.outputs[i];
    const Surface result =
        workspace_.part(flow_.outputs[i], job.region.value_or(Rect::all_of(output.size())));
    if (coincide(result, output)) continue;
    leaves_downloads ? gl::start_copy(*context_, result, output) : gl::copy(context_, result, output);
  }
}

Storage Runner::storage_for(const ops::Operand& operand, const Link& link) const {
  if (link.plan.storage != Storage::texture || operand.window.depth == 1) return link.plan.storage;
  return context_->native_storage() == Storage::buffer ? Storage::buffer : Storage::host;
}

void Runner::visit(const Job& job, int index) {
  Visit& visit = itinerary_.visits[index];
  const Task& task = flow_.tasks[visit.task];
  const Link& link = links_[visit.task];
  const bool takes_regions = task.operation->takes_regions();
  visit.call.numbers.assign(job.numbers.begin(), job.numbers.end());
  visit.call.plane = job.first_plane + visit.wanted.z;

  inputs_.clear();
  for (std::size_t i = 0; i < task.inputs.size(); ++i) {
    const ops::Operand& operand = visit.operands.inputs[i];
    inputs_.push_back(workspace_.window(task.inputs[i], operand, storage_for(operand, link), takes_regions,
                                        flow_.values[task.inputs[i]].is_fixed));
  }
  outputs_.clear();
  for (std::size_t i = 0; i < task.outputs.size(); ++i) {
    const int value = task.outputs[i];
    const auto place = std::ranges::find(flow_.outputs, value) - flow_.outputs.begin();
    const ops::Operand& operand = visit.operands.outputs[i];
    const Storage storage = storage_for(operand, link);
    const Rect wanted = task.operation->spans_planes()
                            ? visit.wanted
                            : visit.wanted.in_planes(operand.window.z, operand.window.depth);
    const bool is_direct = place < std::ssize(job.outputs) && operand.window == wanted &&
                           wanted == job.region.value_or(wanted) &&
                           suits(job.outputs[place], storage, takes_regions) &&
                           may_write(job, index, job.outputs[place]);
    outputs_.push_back(is_direct ? job.outputs[place] : workspace_.make(value, operand, wanted, storage));
    if (is_direct) workspace_.adopt(value, wanted, outputs_.back());
  }

  if (visit.runs > 1) {
    solve_planes(job, visit);
  } else {
    solve(job, link, visit.call, task.operation->spans_planes() ? visit.wanted : visit.wanted.in_planes(0),
          inputs_, outputs_);
  }

  workspace_.release(-1);
  for (const int input : task.inputs) {
    if (itinerary_.last_reader[input] == index && std::ranges::count(flow_.outputs, input) == 0)
      workspace_.release(input);
  }
}

void Runner::solve(const Job& job, const Link& link, const ops::Call& call, Rect wanted,
                   std::span<const Surface> inputs, std::span<const Surface> outputs) {
  if (link.loop != nullptr) link.loop->follow(job);
  // The answers come first, since the run may overwrite an input.
  std::vector<tuner::Expectation> expected;
  if (job.verify && link.loop == nullptr) {
    std::vector<Image> images;
    for (const Surface& input : inputs) images.push_back(host_copy(context_, input));
    expected = link.operation->expect(images, call);
  }
  link.operation->prepare(*link.plan.solver, call);
  link.plan.solver->run(inputs, outputs);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const tuner::Verdict verdict = expected[i].check(host_copy(context_, outputs[i]));
    if (!verdict.passed()) fail("{} disagrees with the reference: {}", link.plan.variant, verdict.fault);
  }
  if (link.spot_check) link.spot_check->follow(link.operation, call, wanted, inputs, outputs);
}

void Runner::solve_planes(const Job& job, Visit& visit) {
  const Link& link = links_[visit.task];
  std::vector<Surface> volumes = inputs_;
  volumes.insert(volumes.end(), outputs_.begin(), outputs_.end());
  std::vector<Surface> planes = volumes;
  const std::span inputs = std::span(planes).first(inputs_.size());
  const std::span outputs = std::span(planes).subspan(inputs_.size());

  if (link.plan.storage != Storage::texture && stack_planes(*link.operation, planes)) {
    ops::Call tall = visit.call;
    for (auto* operands : {&tall.inputs, &tall.outputs}) {
      for (ops::Operand& operand : *operands) operand = {operand.format, planes.front().size()};
    }
    return solve(job, link, tall, tall.outputs.front().window, inputs, outputs);
  }

  // Textures hold no volumes, so each plane goes to one and back.
  const auto moves = [&](std::size_t i) { return volumes[i].storage() != link.plan.storage; };
  for (std::size_t i = 0; i < volumes.size(); ++i) {
    const ops::Operand plane{volumes[i].format(), volumes[i].size().plane()};
    if (moves(i)) planes[i] = workspace_.make(-1, plane, plane.window, link.plan.storage);
  }
  for (int z = 0; z < visit.runs; ++z, ++visit.call.plane) {
    const auto plane_of = [&](std::size_t i) {
      return volumes[i].plane(std::min(z, volumes[i].size().depth - 1));
    };
    for (std::size_t i = 0; i < volumes.size(); ++i) {
      if (!moves(i)) planes[i] = plane_of(i);
      if (moves(i) && i < inputs.size()) gl::copy(context_, plane_of(i), planes[i]);
    }
    Job own = job;
    own.progress = job.progress.part(1.0 * z / visit.runs, 1.0 / visit.runs);
    solve(own, link, visit.call, visit.wanted.in_planes(0), inputs, outputs);
    for (std::size_t i = inputs.size(); i < volumes.size(); ++i) {
      if (moves(i)) gl::copy(context_, planes[i], plane_of(i));
    }
  }
}

bool Runner::may_write(const Job& job, int index, const Surface& output) const {
  const auto is_read_later = [&](const Patch& input) {
    return itinerary_.last_reader[input.value] > index && may_overlap(input.pixels, output);
  };
  if (std::ranges::any_of(job.inputs, is_read_later)) return false;
  const ops::Operation& operation = *flow_.tasks[itinerary_.visits[index].task].operation;
  for (int i = 0; i < std::ssize(inputs_); ++i) {
    if (!may_overlap(inputs_[i], output)) continue;
    if (!operation.may_overwrite(i) || output.storage() == Storage::texture || !coincide(inputs_[i], output))
      return false;
  }
  return true;
}

}  // namespace glconv::graph
