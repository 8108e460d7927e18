#include "core/kernels/psf.hpp"

#include <algorithm>
#include <cfloat>

#include "core/fail.hpp"

namespace glconv {

Kernel normalized_psf(const Kernel& psf) {
  if (psf.abs_sum() == 0) fail<InvalidArgument>("the PSF is empty: all its values are 0");
  if (psf.sum() <= FLT_EPSILON * psf.abs_sum()) {
    fail<InvalidArgument>(
        "the PSF sums to {:.3g}, but light needs a positive sum; was too much background subtracted?",
        psf.sum() < -FLT_EPSILON * psf.abs_sum() ? psf.sum() : 0.0);
  }
  return psf.normalized();
}

Kernel without_negatives(const Kernel& normalized) {
  std::vector<double> weights = normalized.weights();
  if (std::ranges::min(weights) >= 0) return normalized;
  for (double& weight : weights) weight = std::max(weight, 0.0);
  return Kernel(normalized.size(), std::move(weights)).normalized();
}

}  // namespace glconv
