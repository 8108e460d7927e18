#pragma once

#include <memory>
#include <string>

#include "ops/conv/spec.hpp"
#include "tune/solver.hpp"

namespace glconv::conv {

/// What selects the code that reads, writes and sums, in every CPU variant.
std::string cpu_identity(const Spec& spec);

/// A SolverOf<float> or a SolverOf<double>, as the arithmetic demands.
template <template <class> class SolverOf, class... Args>
std::unique_ptr<tuner::Solver> make_solver_in(PixelType arithmetic, const Args&... args) {
  if (arithmetic == PixelType::f64) return std::make_unique<SolverOf<double>>(args...);
  return std::make_unique<SolverOf<float>>(args...);
}

template <template <class> class SolverOf, class... Args>
std::unique_ptr<tuner::Solver> make_solver(const SpecPtr& spec, const Args&... args) {
  return make_solver_in<SolverOf>(spec->arithmetic, spec, args...);
}

}  // namespace glconv::conv
