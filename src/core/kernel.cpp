#include "glconv/kernel.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "core/fail.hpp"
#include "core/low_rank.hpp"

namespace glconv {
namespace {

void check_weights(std::span<const double> weights) {
  if (weights.empty()) fail<InvalidArgument>("a kernel needs at least one weight");
  if (!std::ranges::all_of(weights, [](double weight) { return std::isfinite(weight); })) {
    fail<InvalidArgument>("a kernel's weights must be finite");
  }
}

double sum_of(std::span<const double> weights) {
  return static_cast<double>(std::accumulate(weights.begin(), weights.end(), 0.0L));
}

double abs_sum_of(std::span<const double> weights) {
  return std::accumulate(weights.begin(), weights.end(), 0.0,
                         [](double sum, double weight) { return sum + std::abs(weight); });
}

void divide_by_sum(std::vector<double>& weights) {
  const double sum = sum_of(weights);
  for (double& weight : weights) weight /= sum;
}

}  // namespace

Kernel::Kernel(Size size, std::vector<double> weights) : size_(size), weights_(std::move(weights)) {
  check_weights(weights_);
  if (size.empty() || size.volume() != std::ssize(weights_)) {
    fail<InvalidArgument>("{} weights do not make a kernel of {}", weights_.size(), to_string(size));
  }
}

Kernel::Kernel(std::initializer_list<std::initializer_list<double>> rows) {
  for (const auto& row : rows) {
    if (row.size() != rows.begin()->size()) fail<InvalidArgument>("a kernel's rows differ in length");
    weights_.insert(weights_.end(), row);
  }
  check_weights(weights_);
  size_ = {static_cast<int>(rows.begin()->size()), static_cast<int>(rows.size())};
}

Kernel Kernel::separable(std::vector<double> column, std::vector<double> row, std::vector<double> pile) {
  if (pile.size() == 1) {
    for (double& weight : column) weight *= pile.front();
    pile.front() = 1;
  }
  for (const auto* factor : {&column, &row, &pile}) check_weights(*factor);
  Kernel kernel;
  kernel.size_ = {static_cast<int>(row.size()), static_cast<int>(column.size()),
                  static_cast<int>(pile.size())};
  kernel.pile_ = std::move(pile);
  kernel.column_ = std::move(column);
  kernel.row_ = std::move(row);
  return kernel;
}

std::vector<double> Kernel::weights() const {
  if (!is_pair()) return weights_;
  std::vector<double> product;
  product.reserve(size_.volume());
  for (const double across : pile_) {
    for (const double down : column_) {
      for (const double along : row_) product.push_back(down * along * across);
    }
  }
  return product;
}

Kernel Kernel::plane(int z) const {
  if (z < 0 || z >= depth()) fail<InvalidArgument>("a kernel of {} has no plane {}", to_string(size_), z);
  if (is_pair()) return separable(column_, row_, {pile_[z]});
  const auto first = weights_.begin() + z * size_.area();
  return {size_.plane(), {first, first + size_.area()}};
}

double Kernel::sum() const {
  return is_pair() ? sum_of(column_) * sum_of(row_) * sum_of(pile_) : sum_of(weights_);
}

double Kernel::abs_sum() const {
  return is_pair() ? abs_sum_of(column_) * abs_sum_of(row_) * abs_sum_of(pile_) : abs_sum_of(weights_);
}

int Kernel::rank() const {
  if (abs_sum() == 0) return 0;
  return is_pair() ? 1 : numerical_rank({{width(), height() * depth()}, weights_});
}

Kernel Kernel::flipped() const {
  Kernel turned = *this;
  for (auto* weights : {&turned.weights_, &turned.column_, &turned.row_, &turned.pile_})
    std::ranges::reverse(*weights);
  return turned;
}

Kernel Kernel::normalized() const {
  // Weights that were once float32, or printed with its digits, cancel no better than this.
  if (std::abs(sum()) <= FLT_EPSILON * abs_sum()) {
    fail<InvalidArgument>("cannot normalize a kernel whose weights sum to zero");
  }
  Kernel result = *this;
  for (auto* weights : {&result.weights_, &result.column_, &result.row_, &result.pile_})
    divide_by_sum(*weights);
  return result;
}

}  // namespace glconv
