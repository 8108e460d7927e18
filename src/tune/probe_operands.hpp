#pragma once

#include <deque>

#include "gl/store.hpp"
#include "tune/problem.hpp"

namespace glconv::tuner {

/// A probe's operands, laid out in one storage for solvers to run on.
class ProbeOperands {
 public:
  /// `context` may be null for host storage.
  ProbeOperands(gl::Context* context, Storage storage, const Probe& probe);

  /// Runs once, into poisoned outputs, and checks them.
  Verdict validate(Solver& solver);
  /// Runs this many times and waits for the end.
  void run(Solver& solver, int times);
  void poison();
  Verdict check() const;
  /// Moves the inputs to the storage and the outputs back.
  void transfer();

 private:
  gl::Context* context_;
  const Probe& probe_;
  std::deque<gl::Store> stores_;
  std::vector<Surface> inputs_;
  std::vector<Surface> outputs_;
  std::vector<Image> poisons_;
  mutable std::vector<Image> results_;
};

}  // namespace glconv::tuner
