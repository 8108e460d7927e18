#pragma once

#include <memory>

#include "graph/executor.hpp"

namespace glconv::arrays {

/// Runs an operation on host images of one format. Until a GPU or a tuned plan might pay, it goes straight to
/// a CPU solver, since the executor's planning would take longer than the work.
class PieceRunner {
 public:
  PieceRunner(const Device& device, ops::OperationPtr operation)
      : device_(device), operation_(std::move(operation)) {}

  /// Plans for images of about this size, if it has not. Returns the seconds that one should take.
  double plan(ImageView input, MutableView output);
  bool is_direct() const { return solver_ != nullptr; }
  const ops::OperationPtr& operation() const { return operation_; }
  /// After plan(). They may have any strides, but do not overlap.
  void run(ImageView input, MutableView output);

 private:
  void choose(const tuner::Problem& problem, double runs);

  const Device& device_;
  ops::OperationPtr operation_;

  Size planned_for_;
  int channels_ = 0;
  double seconds_ = 0;
  /// How much longer it runs so, before a way that takes more setting up is looked for.
  double seconds_until_review_ = INFINITY;
  std::unique_ptr<tuner::Solver> solver_;
  std::unique_ptr<graph::Executor> executor_;
};

}  // namespace glconv::arrays
