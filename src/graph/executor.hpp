#pragma once

#include <list>

#include "graph/route.hpp"

namespace glconv::graph {

/// Runs jobs on a device, and keeps the routes of the last few kinds. Pipelines, products, stereo and the
/// pixel operations all run through one of these. One thread at a time may use it.
class Executor {
 public:
  Executor(Device device, PlanOptions options) : device_(std::move(device)), options_(std::move(options)) {}
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  const Device& device() const { return device_; }
  const PlanOptions& options() const { return options_; }

  /// With outputs on a GL device, returns once the work is started.
  void run(const Job& job);
  /// The same for a single operation on whole images, which `make` is asked for when there is no plan yet.
  void run(FunctionRef<ops::OperationPtr()> make, const Job::Key& key, std::span<const Surface> inputs,
           std::span<const Surface> outputs, std::span<const double> numbers = {}, bool spans_planes = false);
  /// For single operations.
  void verify(bool on) { verify_ = on; }
  /// Lets the last job's kind move to a GPU at its next run, or never.
  void pay_in_advance() { newest_first_.front().pay_in_advance(); }
  void forget_routes() { newest_first_.clear(); }

  /// Of the last job, which did not throw.
  const std::vector<StepReport>& reports() const { return newest_first_.front().reports(); }
  /// The first of those, or an empty one.
  const StepReport& first_report() const;

 private:
  void run_once(const Job& job);

  Device device_;
  PlanOptions options_;
  bool verify_ = false;
  std::list<Route> newest_first_;
  std::vector<Layout> operands_;
  std::vector<Patch> inputs_;
};

}  // namespace glconv::graph
