#include "pipeline/chain.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "gl/transfer.hpp"
#include "pipeline/operands.hpp"

namespace glconv::pipeline {
namespace {

bool same_problem(const Stage& a, const Stage& b) {
  return a.step == b.step && a.input == b.input && a.output == b.output;
}

bool offers_a_named_variant(const Stage& stage, gl::Context* side, const PlanOptions& options) {
  const tuner::VariantFilter filter(options.variants);
  const std::unique_ptr<tuner::Problem> problem = stage.problem();
  const auto named = [&](const tuner::Variant& variant) { return filter.admits(variant.name); };
  return std::ranges::any_of(problem->cpu_variants(), named) ||
         (side != nullptr && std::ranges::any_of(problem->shader_variants(*side), named));
}

/// Names that are meant for steps of another kind, such as a convolution's, leave this step a free choice.
PlanOptions options_for(const Stage& stage, std::span<const Stage> all, gl::Context* side,
                        PlanOptions options) {
  const auto offers = [&](const Stage& one) { return offers_a_named_variant(one, side, options); };
  if (!options.variants.empty() && all.size() > 1 && !offers(stage) && std::ranges::any_of(all, offers)) {
    options.variants.clear();
  }
  return options;
}

}  // namespace

void Chain::plan(std::span<const Stage> stages, const PlanOptions& options) {
  wait_for_posted_runs();
  warm_size_ = {};
  links_.resize(stages.size());
  reports_.resize(stages.size());
  for (std::size_t i = 0; i < stages.size(); ++i) {
    if (same_problem(links_[i].stage, stages[i])) continue;
    tuner::Plan plan = tuner::make_plan(device_, side_, *stages[i].problem(),
                                        options_for(stages[i], stages, side_, options));
    const bool on_gl = plan.storage != Storage::host;
    uses_gl_ |= on_gl;
    reports_[i] = {plan.variant, device_.info(on_gl ? device_.opened_context() : nullptr), plan.remembered,
                   plan.fallback, stages[i].step->has_reference()};
    // A live kernel's programs, and what is known of them, outlast its weights.
    std::shared_ptr<SpotCheck> spot_check =
        links_[i].plan.record == plan.record ? links_[i].spot_check : nullptr;
    if (!spot_check && on_gl && stages[i].step->reach())
      spot_check = std::make_shared<SpotCheck>(*device_.opened_context(), plan);
    links_[i] = {.stage = stages[i], .plan = std::move(plan), .spot_check = std::move(spot_check)};
  }
  if (context_ != device_.opened_context()) {
    context_ = device_.opened_context();
    stores_ = {gl::Store(context_), gl::Store(context_)};
  }
}

bool Chain::stays_in_buffers() const {
  return std::ranges::all_of(links_, [](const Link& link) { return link.plan.storage == Storage::buffer; });
}

void Chain::run(const Surface& input, const Surface& output, bool verify) {
  if (!uses_gl_) return run_links(input, output, verify);
  context_->run([&] { run_links(input, output, verify); });
}

void Chain::conclude() {
  for (const Link& link : links_) {
    if (link.spot_check && (link.spot_check->is_under_way() || link.spot_check->has_failed()))
      link.spot_check->conclude();
  }
}

void Chain::start(const Surface& input, const Surface& output, bool verify) {
  if (!uses_gl_) return run_links(input, output, verify);
  for (const Link& link : links_) {
    if (link.spot_check && link.spot_check->has_failed()) link.spot_check->conclude();
  }
  const auto job = [this, input, output, verify] {
    run_links(input, output, verify);
    for (const Link& link : links_) {
      if (link.spot_check) link.spot_check->defer();
    }
  };
  // A software renderer does its work in the call, so there is nothing to gain.
  const bool plain = !verify && !context_->caps().software() && is_plain_run(input, output);
  if (plain && input.size() == warm_size_) {
    has_posted_ = true;
    return context_->post(job);
  }
  context_->run(job);
  if (plain) warm_size_ = input.size();
}

bool Chain::is_discredited() const {
  return std::ranges::any_of(
      links_, [](const Link& link) { return link.spot_check && link.spot_check->was_reported(); });
}

bool Chain::is_plain_run(const Surface& input, const Surface& output) const {
  return std::ranges::all_of(links_, [](const Link& link) { return link.spot_check != nullptr; }) &&
         suits(input, links_.front().plan.storage) && suits(output, links_.back().plan.storage) &&
         !may_overlap(input, output);
}

void Chain::wait_for_posted_runs() {
  if (std::exchange(has_posted_, false)) context_->clean_up([] {});
}

void Chain::run_links(Surface input, const Surface& output, bool verify) {
  next_store_ = 0;
  for (Link& link : links_) {
    const Storage storage = link.plan.storage;
    if (!suits(input, storage)) {
      const Surface moved = spare(storage, input.size(), input.format());
      gl::copy(context_, input, moved);
      input = moved;
    }
    place_side_images(link);
    link.inputs.front() = input;
    const bool in_output =
        &link == &links_.back() && suits(output, storage) &&
        std::ranges::none_of(link.inputs, [&](const Surface& read) { return may_overlap(read, output); });
    const Surface result = in_output ? output
                                     : spare(storage, link.stage.step->output_size(input.size()),
                                             input.format().with(link.stage.output));
    link.stage.step->prepare(*link.plan.solver);
    link.plan.solver->run(link.inputs, {&result, 1});
    if (verify) check(link, result);
    if (link.spot_check) link.spot_check->follow(link.stage.step, input, result);
    if (in_output) return;
    input = result;
  }
  gl::copy(context_, input, output);
}

/// A host image never changes, so it is moved once; a device image is moved on every call, if it has to be.
void Chain::place_side_images(Link& link) {
  const std::span<const SideImage> images = link.stage.step->side_images();
  link.inputs.resize(1 + images.size());
  while (link.side_stores.size() < images.size()) link.side_stores.emplace_back(context_);
  for (std::size_t i = 0; i < images.size(); ++i) {
    const DeviceImage* shared = images[i].device();
    if (shared == nullptr && !link.inputs[1 + i].size().empty()) continue;
    Surface surface = shared != nullptr ? surface_on(device_, *shared) : images[i].host()->view();
    if (!suits(surface, link.plan.storage)) {
      const Surface moved = link.side_stores[i].shape(link.plan.storage, surface.size(), surface.format());
      gl::copy(context_, surface, moved);
      surface = moved;
    }
    link.inputs[1 + i] = surface;
  }
}

/// The two stores take turns, so this never gives out what the last call did.
Surface Chain::spare(Storage storage, Size size, Format format) {
  return stores_[next_store_++ % stores_.size()].shape(storage, size, format);
}

void Chain::check(const Link& link, const Surface& output) const {
  std::vector<Image> inputs;
  inputs.reserve(link.inputs.size());
  for (const Surface& input : link.inputs) inputs.push_back(host_copy(context_, input));
  const auto expected = link.stage.step->expect(inputs, output.format().type);
  const tuner::Verdict verdict = expected ? expected->check(host_copy(context_, output)) : tuner::Verdict();
  if (!verdict.passed()) fail("{} disagrees with the reference: {}", link.plan.variant, verdict.fault);
}

}  // namespace glconv::pipeline
