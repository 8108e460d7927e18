#pragma once

#include <string>
#include <vector>

#include "tune/expectation.hpp"
#include "tune/solver.hpp"

namespace glconv::gl {
class Context;
}

namespace glconv::tuner {

/// Inputs, and what the reference makes of them.
struct Probe {
  std::string name;
  std::vector<Image> inputs;
  std::vector<Expectation> outputs;
  /// Whether the operands are laid out as regions of wider images, each from another column.
  bool in_regions = false;
};

/// All that the tuner knows of an operation.
class Problem {
 public:
  virtual ~Problem() = default;

  /// Equal for problems that should share a remembered plan.
  virtual std::string key() const = 0;

  /// The variants, and the solvers that they build, may outlive the problem.
  virtual std::vector<Variant> cpu_variants() const = 0;
  virtual std::vector<Variant> shader_variants(gl::Context& context) const = 0;

  /// The CPU variants that may be the quickest, for a job too short to weigh them all.
  virtual std::vector<Variant> likely_cpu_variants() const { return cpu_variants(); }

  /// Equal for problems that the CPU solves with the same vector code. Empty where each has its own.
  virtual std::string cpu_class() const { return {}; }
  /// A small problem of that class, on which this CPU variant is validated for all of them.
  virtual std::unique_ptr<Problem> specimen(std::string_view /*variant*/) const { return nullptr; }

  /// Small inputs that show up wrong variants.
  virtual std::vector<Probe> probes() const = 0;
  /// Inputs of the real size, for timing.
  virtual Probe workload() const = 0;
};

/// Images of one class share a plan. There are four, from thumbnails to more than a megapixel.
int size_class(Size size);

}  // namespace glconv::tuner
