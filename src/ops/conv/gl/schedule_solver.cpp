#include "ops/conv/gl/schedule_solver.hpp"

#include <set>
#include <tuple>

#include "core/fail.hpp"
#include "ops/compute_support.hpp"
#include "ops/conv/gl/repair.hpp"
#include "ops/conv/gl/shifted_solver.hpp"

namespace glconv::conv {
namespace {

class ScheduleSolver final : public ShiftedSolver {
 public:
  ScheduleSolver(gl::Context& context, SpecPtr spec, const Schedule& schedule)
      : context_(context), spec_(std::move(spec)) {
    if (needs_repair(schedule)) repair_.emplace(*spec_, context.caps(), schedule.front().on_volumes);
    for (const Pass& pass : schedule) {
      passes_.emplace_back(pass, repair_ ? LoadStore::Flags::raises : LoadStore::Flags::none, context.caps());
    }
    for (BuiltPass& pass : passes_) all_.push_back(&pass);
    for (BuiltPass& pass : repair_ ? repair_->passes() : std::span<BuiltPass>()) all_.push_back(&pass);
  }

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    context_.run([&] {
      prefetch();
      const Operands operands{inputs[0], outputs[0],
                              repair_ ? repair_->lower_flags(context_, outputs[0].size()) : 0, shift};
      for (BuiltPass& pass : passes_) pass.run(context_, operands);
      if (repair_) repair_->run(context_, operands);
    });
  }

  void prefetch() override {
    context_.run([&] {
      for (BuiltPass* pass : all_) pass->prepare(context_);
    });
  }

  std::string identity() const override {
    std::string digests;
    for (const BuiltPass* pass : all_) digests += digest(pass->source().text);
    return digests;
  }

  std::string listing() const override {
    std::string text;
    for (const BuiltPass* pass : all_) text += pass->source().text + pass->driver_log() + "\n";
    return text;
  }

 private:
  gl::Context& context_;
  SpecPtr spec_;
  std::vector<BuiltPass> passes_;
  std::optional<Repair> repair_;
  std::vector<BuiltPass*> all_;
};

void check_applies(const Schedule& schedule, const gl::Capabilities& caps) {
  const Spec& spec = *schedule.front().stencil.spec;
  if (schedule.front().method->storage() == Storage::texture) {
    if (spec.arithmetic == PixelType::f64) fail<Unsupported>("fragment shaders of GL 3.3 have no float64");
    if (needs_repair(schedule)) fail<Unsupported>("its factors would spread a NaN to zero weights");
    return;
  }
  require_compute(caps, spec.arithmetic);
}

}  // namespace

tuner::Variant schedule_variant(std::string name, gl::Context& context, const SpecPtr& spec, Size input,
                                Schedule schedule) {
  const gl::Capabilities& caps = context.caps();
  tuner::Variant variant{.name = std::move(name), .storage = schedule.front().method->storage(), .build = {}};
  try {
    check_applies(schedule, caps);
    gl::check_fits(caps, variant.storage, input, spec->input);
    // Slices and terms that are alike share a program.
    std::set<std::tuple<double, bool, bool, bool>> programs;
    for (const Pass& pass : schedule) {
      const gl::Work work = pass.method->work(pass.stencil, caps);
      const gl::Workload workload = workload_of(pass, input);
      gl::check_fits(caps, variant.storage, workload.size, workload.target);
      gl::check_budget(work, spec->arithmetic, caps);
      variant.estimate += gl::run_seconds(work, workload, caps);
      if (programs
              .emplace(work.code_length, pass.source == Slot::input, pass.target == Slot::output,
                       pass.carry.has_value())
              .second)
        variant.build_estimate += gl::compile_seconds(work, caps);
    }
    if (needs_repair(schedule)) {
      variant.estimate += Repair::seconds(*spec, input, 0, caps);
      variant.build_estimate += Repair::build_seconds(*spec, caps);
    }
  } catch (const Unsupported& error) {
    return tuner::unsupported(variant.name, variant.storage, error.what());
  }
  variant.build = [&context, spec, passes = std::move(schedule)] {
    return std::make_unique<ScheduleSolver>(context, spec, passes);
  };
  return variant;
}

}  // namespace glconv::conv
