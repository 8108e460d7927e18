#include "pipeline/chain.hpp"

#include <algorithm>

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
    links_[i] = {stages[i], std::move(plan)};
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
