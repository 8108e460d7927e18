#pragma once

#include <deque>
#include <mutex>

#include "ops/conv/cpu/fft/tiling.hpp"
#include "ops/conv/cpu/reached_sums.hpp"
#include "ops/conv/volume/cpu/fft/pile.hpp"
#include "ops/conv/volume/spec.hpp"

namespace glconv::conv::volume {

/// Parts of the output that go through the transforms together, in the same planes. The second may be empty.
using Pair = std::array<Rect, 2>;

/// How an output is cut into pairs.
struct Piles {
  std::vector<Pair> pairs() const;

  /// Within a plane, but with the threads and the time for all.
  Tiling tiling;
  int depth = 0;
  /// Of one pair.
  int planes = 0;
};

/// The quickest with this tile, or with any. Its time is infinite if none fits into memory.
Piles cut_into_piles(const Spec& spec, Size output, std::optional<Size> tile = {});
/// What one thread takes for one plane of a pair.
double plane_seconds(const Spec& spec, const Costs& costs, Size tile);
/// How many planes are summed at once.
int batch_planes(const Spec& spec);

/// Taps in one plane of the kernel.
struct Witnesses {
  int plane = 0;
  std::vector<Tap> taps;
};

/// What all threads know of a kernel. Spectra are made when they are first needed.
class KernelPlan {
 public:
  /// Leading bits of the weights, whose sums with leading bits of the values can be rounded to exact.
  struct Split {
    /// What the leading weights are multiples of, and the same for values of up to 1.
    double weight_quantum;
    double value_quantum;
    KernelSpectra<double> leading;
    KernelSpectra<double> rest;
  };

  /// The spec has one channel.
  KernelPlan(const Spec& spec, Size tile);

  template <class T>
  const KernelSpectra<T>& spectra() const;
  const Split& split() const;

  const Spec& spec;
  const Size tile;
  const ErrorBudget budget;
  /// The least magnitude of a weight, but for 0.
  const double lightest;
  /// The heaviest taps of the heaviest plane. Then the corners, one of which lies within the volume wherever
  /// the kernel meets it.
  std::vector<Witnesses> witnesses;
  /// For each plane.
  std::deque<Kernel> planes;
  std::deque<TapRuns> tap_runs;

 private:
  template <class Value>
  struct Lazy {
    std::once_flag once;
    std::optional<Value> value;
  };

  mutable std::tuple<Lazy<KernelSpectra<float>>, Lazy<KernelSpectra<double>>> spectra_;
  mutable Lazy<Split> split_;
};

}  // namespace glconv::conv::volume
