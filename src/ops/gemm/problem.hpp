#pragma once

#include "ops/gemm/spec.hpp"
#include "reference/gemm.hpp"
#include "tune/problem.hpp"

namespace glconv::matmul {

/// Lengths of one class share a plan.
int length_class(int length);

reference::Product reference_for(const Spec& spec, const Scalars& scalars, std::span<const Image> inputs);

/// The reference's answers for as many elements as take about `most_products` real multiplications. With
/// `exact`, they allow no error.
tuner::Expectation expect(const Spec& spec, const Scalars& scalars, std::span<const Image> inputs,
                          double most_products, bool exact = false);

class Problem final : public tuner::Problem {
 public:
  Problem(const Spec& spec, GemmShape shape) : spec_(spec), shape_(shape) {}

  std::string key() const override;
  std::vector<tuner::Variant> cpu_variants() const override;
  std::vector<tuner::Variant> shader_variants(gl::Context& context) const override;
  std::vector<tuner::Probe> probes() const override;
  tuner::Probe workload() const override;

 private:
  Spec spec_;
  GemmShape shape_;
};

}  // namespace glconv::matmul
