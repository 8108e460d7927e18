#pragma once

#include <span>
#include <vector>

#include "glconv/format.hpp"
#include "ops/conv/cpu/sums.hpp"

namespace glconv::conv {

/// A matrix of taps, cut into blocks that are short enough to be summed within the accuracy rule.
template <class T>
class Filter {
 public:
  /// `weights` go row by row.
  Filter(Size size, std::span<const double> weights);
  Filter(Filter&&) noexcept = default;
  /// One that leaves the zeros out, so that NaN and Inf reach only the right sums. With several planes of
  /// taps, it reads the rows for one plane after those for another.
  static Filter without_zeros(Size size, std::span<const double> weights);

  /// Reads `batch_rows + height - 1` rows. `spare` has room for another batch.
  void apply(const T* const* rows, const Batch<T>& batch, bool add, T* spare) const;
  /// If it does, a NaN or an Inf in the rows would reach the wrong sums.
  bool has_zeros() const;

 private:
  Filter() = default;
  /// `weights` are rows of this width, which the block's y counts. There has to be room in `weights_`.
  void add_block(TapBlock<T> block, std::span<const double> weights, int width, int rows_before);

  SumLoops<T> loops_ = sum_loops();
  std::vector<T> weights_;
  std::vector<TapBlock<T>> blocks_;
};

}  // namespace glconv::conv
