#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include "glconv/format.hpp"

namespace glconv {

/// A matrix of finite weights, or a stack of them, which also runs across the planes of a volume. Row 0 is
/// the top row.
class Kernel {
 public:
  /// Weights row by row, and plane by plane.
  Kernel(Size size, std::vector<double> weights);
  Kernel(std::initializer_list<std::initializer_list<double>> rows);
  /// The outer product, kept as its factors: `column` runs down the columns and `row` along the rows, as
  /// in conv2(u, v, A). `pile` runs across the planes.
  static Kernel separable(std::vector<double> column, std::vector<double> row,
                          std::vector<double> pile = {1});

  Size size() const { return size_; }
  int width() const { return size_.width; }
  int height() const { return size_.height; }
  int depth() const { return size_.depth; }
  double at(int x, int y, int z = 0) const {
    return is_pair() ? column_[y] * row_[x] * pile_[z]
                     : weights_[(static_cast<std::size_t>(z) * size_.height + y) * size_.width + x];
  }
  /// Every weight, row by row.
  std::vector<double> weights() const;
  Kernel plane(int z) const;

  /// Whether it was made by separable(). Other kernels of rank 1 are recognised when they are planned.
  bool is_pair() const { return !row_.empty(); }
  std::span<const double> column_factor() const { return column_; }
  std::span<const double> row_factor() const { return row_; }
  /// A single 1 unless it has several planes.
  std::span<const double> pile_factor() const { return pile_; }

  double sum() const;
  double abs_sum() const;
  /// The numerical rank in float64, of the rows of all planes.
  int rank() const;

  /// Reversed along every axis.
  Kernel flipped() const;
  /// Divided by its sum. Throws if the sum is zero, to within rounding.
  Kernel normalized() const;

  bool operator==(const Kernel&) const = default;

 private:
  Kernel() = default;

  Size size_;
  std::vector<double> weights_;
  std::vector<double> column_;
  std::vector<double> row_;
  std::vector<double> pile_;
};

}  // namespace glconv
