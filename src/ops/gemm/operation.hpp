#pragma once

#include "ops/gemm/spec.hpp"
#include "ops/operation.hpp"

namespace glconv::matmul {

/// The numbers of a product's call.
inline std::array<double, 4> numbers_for(const Scalars& scalars) {
  return {scalars.alpha.real(), scalars.alpha.imag(), scalars.beta.real(), scalars.beta.imag()};
}

ops::OperationPtr product(const Spec& spec);

}  // namespace glconv::matmul
