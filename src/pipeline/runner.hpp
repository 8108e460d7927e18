#pragma once

#include <array>
#include <list>
#include <optional>

#include "glconv/pipeline.hpp"
#include "pipeline/operands.hpp"
#include "tune/placement.hpp"
#include "tune/tuner.hpp"

namespace glconv::pipeline {

/// One call of an operation that is a single problem. It only borrows, so pass it straight to Runner::run().
struct Job {
  using Key = std::array<std::int64_t, 8>;
  using Expect = FunctionRef<std::vector<tuner::Expectation>(std::span<const Image> inputs)>;

  /// In any storage and with any strides. Outputs may overlap inputs.
  std::span<const Surface> inputs;
  std::span<const Surface> outputs;
  /// Calls share a plan if this, their operands' formats and their operands' side are equal. So it holds the
  /// size class, and whatever else solvers are built for.
  Key key = {};
  /// Asked only when there is no plan yet.
  FunctionRef<std::unique_ptr<tuner::Problem>()> problem;
  /// The reference's answer for each output. Asked only when verifying.
  Expect expect;
  /// Hands the solver the values that may change from call to call.
  std::optional<FunctionRef<void(tuner::Solver&)>> prepare = {};
  /// Whether host and buffer solvers can write an output that is the very same pixels as an input.
  bool in_place = false;
  /// Whether buffer solvers can work on any region where it is.
  bool takes_regions = false;
};

/// Plans jobs, brings their operands to where the plan works, and runs them. Once warm it allocates nothing.
/// One thread at a time may use it.
class Runner {
 public:
  Runner(Device device, PlanOptions options) : device_(std::move(device)), options_(std::move(options)) {}

  const Device& device() const { return device_; }
  const PlanOptions& options() const { return options_; }
  /// Compare every result with the reference, and throw where it is off.
  void verify(bool on) { verify_ = on; }

  /// With outputs on a GL device, returns once the work is started.
  void run(const Job& job);
  /// Empty before the first job.
  const StepReport& last_run() const;

 private:
  struct Planned {
    Job::Key key;
    std::vector<Format> formats;
    bool on_host;
    tuner::Placement placement;
    tuner::Plan plan = {};
    StepReport report = {};

    bool serves(const Job& job) const;
  };

  void run_once(const Job& job);
  Planned plan(const Job& job) const;
  void run_newest(const Job& job);
  void execute(const Job& job);
  void solve(const Job& job, const tuner::Plan& plan);
  bool can_write(const Job& job, const Surface& output, Storage storage) const;

  Device device_;
  PlanOptions options_;
  bool verify_ = false;
  std::list<Planned> newest_first_;
  gl::Context* context_ = nullptr;
  /// One for each operand.
  std::vector<gl::Store> stores_;
  std::vector<Surface> inputs_;
  std::vector<Surface> outputs_;
};

}  // namespace glconv::pipeline
