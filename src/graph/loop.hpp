#pragma once

#include <list>
#include <optional>

#include "graph/graph.hpp"
#include "graph/runner.hpp"
#include "ops/recurrence.hpp"
#include "tune/placement.hpp"

namespace glconv::graph {

/// Runs a recurrence's formulas on one side, with a runner for each. It has to be called from outside
/// Context::run(), so that progress is reported on the user's thread.
class Loop final : public tuner::Solver {
 public:
  /// The operation has a recurrence. A null context is the CPU.
  Loop(detail::DeviceState& device, gl::Context* context, const PlanOptions& options,
       ops::OperationPtr operation);

  /// For the next run.
  void follow(const Job& job) {
    verify_ = job.verify;
    progress_ = job.progress;
  }
  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override;
  std::string identity() const override { return {}; }

  /// Where it wants its operands.
  Storage storage() const;
  /// Of the formula that repeats.
  const std::vector<StepReport>& reports() const { return reports_; }

 private:
  struct Stage {
    Stage(const Step& step, const PlanOptions& plan) : formula(step), options(plan), graph(step.outputs()) {}

    const Step& formula;
    const PlanOptions& options;
    Graph graph;
    std::optional<Runner> runner;
    int revision = -1;
  };
  /// An image by its name, and room for the one that replaces it.
  struct Named {
    explicit Named(gl::Context* context) : stores{gl::Store(context), gl::Store(context)} {}

    std::array<gl::Store, 2> stores;
    int turn = 0;
    Surface pixels;
  };

  Named& named(const std::string& name) { return images_.try_emplace(name, context_).first->second; }
  /// Its outputs are kept by their names, unless there is a `result`.
  void run_stage(Stage& stage, const ops::Recurrence::Numbers& numbers, const Surface* result = nullptr);
  /// Frees what only the stages before `next` need.
  void free_before(std::list<Stage>::iterator next);

  detail::DeviceState& device_;
  gl::Context* context_;
  ops::OperationPtr operation_;
  /// Named variants are meant for the formula that repeats.
  PlanOptions free_choice_;
  PlanOptions options_;
  std::list<Stage> stages_;
  std::map<std::string, Named> images_;
  std::vector<StepReport> reports_;
  bool verify_ = false;
  Progress progress_;
};

/// Adds the problems of a flow's visits, each so many times over. A loop's are those of its repeats.
void add_problems(const Flow& flow, Itinerary& itinerary, std::span<const double> numbers, bool in_shaders,
                  tuner::Posed& posed, double times = 1);

}  // namespace glconv::graph
