#pragma once

#include <functional>

#include "gl/context.hpp"
#include "tune/problem.hpp"

namespace glconv::test {

/// A variant that applies, built, for driving a problem with no pipeline above it.
struct Built {
  std::string name;
  Storage storage = Storage::host;
  gl::Context* context = nullptr;
  std::unique_ptr<tuner::Solver> solver;

  /// Runs it on a copy of the input in its storage. The output starts as `result`.
  Image run(ImageView input, Image result) const;
  /// What is wrong with its output. Empty if nothing is.
  std::string fault(ImageView input, const tuner::Expectation& expected) const;
  /// The same over all of a problem's probes.
  std::string fault(const std::vector<tuner::Probe>& probes) const;
};

/// Of the CPU's variants and GL's, those that apply and that the names or globs admit.
std::vector<Built> build_variants(const tuner::Problem& problem, const std::string& names = {});

/// Runs the check on each instruction set that this CPU has.
void on_every_target(const std::function<void()>& check);

}  // namespace glconv::test
