#pragma once

#include "ops/conv/cpu/fft/proof.hpp"

namespace glconv::conv {

/// Shares of a pair's sums, as a coarse map suggests them. They only decide what is tried first.
struct Forecast {
  /// Those that are not 0.
  double non_zero = 1;
  /// Those that one transform in the spec's arithmetic would leave in doubt.
  double doubtful = 0;
  /// Of the values, the least share that is not 0.
  double filled = 0;
};

template <class T>
class Forecaster {
 public:
  explicit Forecaster(const ProofBasis& basis);

  /// What the pairs are to be measured in.
  Size cell() const { return cell_; }
  Forecast forecast(const Gauge<T>& gauge, const Proof<T>& proof) const;

 private:
  double likely_bound(const Gauge<T>& gauge, int lane) const;

  const ProofBasis& basis_;
  TransformError error_;
  Size cell_;
  double witness_weight_ = 0;
};

}  // namespace glconv::conv
