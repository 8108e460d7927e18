#pragma once

#include "ops/conv/spec.hpp"

namespace glconv::conv {

/// The magnitudes in one lane of a pair of tiles. Sums over both tiles are divided by the area of one.
struct Levels {
  double mean = 0;
  double rms = 0;
  double peak = 0;
};

/// A transform spreads its rounding errors over a whole pair of tiles. No sum is off by more than the root of
/// the summed squares of three levels, each times its factor here.
struct TransformError {
  TransformError(const Kernel& taps, PixelType transform);

  double bound(const Levels& input, double output_peak) const;

  double of_input_mean;
  double of_input_rms;
  double of_output_peak;
};

/// What it takes for a sum to keep the accuracy rule in spite of some error.
struct ErrorBudget {
  explicit ErrorBudget(const Spec& spec) : ErrorBudget(spec, spec.taps, spec.weights) {}
  /// For other taps than the spec's.
  ErrorBudget(const Spec& spec, const Kernel& taps, WeightKind kind);

  /// The error that is allowed for each unit of Σ|w| times the largest |x|, and of Σ w·|x|. The second is
  /// infinite for a kernel with negative weights.
  double of_peak;
  double of_sum;
  /// Σ|w|.
  double weight;
  double slack;
};

/// False where the types show that no transform's error can exceed the slack.
bool needs_proof(const Spec& spec);

/// Sums that have to be whole can be rounded if their error is below this.
constexpr double roundable_error = 0.49;

/// One weight, at its place in the taps.
struct Tap {
  int x = 0;
  int y = 0;
  double weight = 0;
};

/// The heaviest non-zero taps. The pixels under them give a lower bound for the rule's tolerance.
std::vector<Tap> witness_taps(const Kernel& taps, std::size_t most);

/// Whether the arithmetic has room for the kernel's spectrum, times a tile's.
bool spectrum_fits(const Kernel& taps, PixelType arithmetic);
inline bool spectrum_fits(const Spec& spec) { return spectrum_fits(spec.taps, spec.arithmetic); }

}  // namespace glconv::conv
