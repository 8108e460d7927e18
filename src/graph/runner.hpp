#pragma once

#include "glconv/pipeline.hpp"
#include "graph/itinerary.hpp"
#include "graph/spot_check.hpp"
#include "graph/workspace.hpp"
#include "tune/tuner.hpp"

namespace glconv::graph {

class Loop;

/// Runs one flow on one side: it plans the tasks, and brings their operands to where they work. Once warm it
/// allocates nothing.
class Runner {
 public:
  /// It plans on the context or, if that is null, on the CPU.
  Runner(detail::DeviceState& device, gl::Context* context, const PlanOptions& options)
      : device_(device), planning_context_(context), options_(options) {}
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner() { wait_for_posted_runs(); }

  const Flow& flow() const { return flow_; }
  /// If so, it must not be run from inside Context::run().
  bool has_loop() const { return has_loop_; }
  /// Tasks that have not changed keep their plans.
  void set_flow(Flow flow);

  /// With `leaves_downloads`, host outputs may be filled as late as gl::Staging::drain().
  void run(const Job& job, bool leaves_downloads = false);
  /// Waits for the spot checks that run() has started, and throws WrongResult if one has failed.
  void conclude();
  /// As run(), for outputs on the device. A failed spot check is raised by the next wait or the next call.
  void start(const Job& job);
  /// Whether a plan has proved wrong, and the user knows.
  bool is_discredited() const;

  const std::vector<StepReport>& reports() const { return reports_; }

 private:
  struct Link {
    /// What the plan was made for.
    ops::OperationPtr operation;
    std::vector<Format> formats;
    tuner::Plan plan;
    std::shared_ptr<SpotCheck> spot_check;
    /// The plan's solver, if it is one.
    Loop* loop = nullptr;
    /// By record. A live kernel's programs, and what is known of them, outlast its weights.
    std::map<std::string, std::shared_ptr<SpotCheck>> spot_checks = {};
  };

  bool is_laid_out_for(const Job& job) const;
  /// Traces the itinerary and makes the plans, unless the last run's serve.
  void lay_out(const Job& job);
  void plan();
  void collect_reports();
  void plan(Link& link, const Task& task, const ops::Call& call, const PlanOptions& options);
  std::shared_ptr<SpotCheck> spot_check_for(Link& link, const tuner::Plan& plan);
  void execute(const Job& job, bool leaves_downloads);
  void visit(const Job& job, int index);
  /// Where an operand waits for its turn.
  Storage storage_for(const ops::Operand& operand, const Link& link) const;
  void solve(const Job& job, const Link& link, const ops::Call& call, Rect wanted,
             std::span<const Surface> inputs, std::span<const Surface> outputs);
  void solve_planes(const Job& job, Visit& visit);
  bool may_write(const Job& job, int index, const Surface& output) const;
  /// Whether nothing that the run reads or writes can change once its caller has returned.
  bool may_post(const Job& job) const;
  void wait_for_posted_runs();

  detail::DeviceState& device_;
  gl::Context* planning_context_;
  const PlanOptions& options_;
  /// The device's own, which a task or an operand may need even if the plans are for the CPU.
  gl::Context* context_ = nullptr;
  bool uses_gl_ = false;

  Flow flow_;
  bool has_loop_ = false;
  bool is_planned_ = false;
  std::vector<Link> links_;
  std::vector<StepReport> reports_;

  /// What the itinerary is for.
  std::vector<Layout> operands_;
  std::optional<Rect> region_;
  Size output_size_;
  Itinerary itinerary_;
  Workspace workspace_;
  std::vector<Surface> inputs_;
  std::vector<Surface> outputs_;
  /// Whether the itinerary has been run. It then cannot fail, so its caller need not wait to hear.
  bool is_warm_ = false;
  bool has_posted_ = false;
};

}  // namespace glconv::graph
