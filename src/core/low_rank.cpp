#include "core/low_rank.hpp"

#include <cmath>
#include <cstdint>
#include <numeric>

#include <Eigen/Core>
#include <Eigen/LU>

namespace glconv {
namespace {

using Weights = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// 0 unless all are integers.
double common_divisor(const Eigen::RowVectorXd& weights) {
  std::int64_t divisor = 0;
  for (const double weight : weights) {
    if (weight != std::rint(weight) || std::abs(weight) > 0x1p53) return 0;
    divisor = std::gcd(divisor, static_cast<std::int64_t>(weight));
  }
  return static_cast<double>(divisor);
}

}  // namespace

int numerical_rank(const Kernel& kernel) {
  const std::vector<double> weights = kernel.weights();
  return static_cast<int>(Weights::Map(weights.data(), kernel.height(), kernel.width()).fullPivLu().rank());
}

double Elimination::left() const { return Weights::Map(rest_.data(), size_.height, size_.width).lpNorm<1>(); }

SeparableTerm Elimination::take_term() {
  auto rest = Weights::Map(rest_.data(), size_.height, size_.width);
  Eigen::Index y = 0;
  Eigen::Index x = 0;
  rest.cwiseAbs().maxCoeff(&y, &x);
  const double divisor = common_divisor(rest.row(y));
  const Eigen::RowVectorXd row = rest.row(y) / (divisor != 0 ? divisor : rest(y, x));
  const Eigen::VectorXd column = rest.col(x) / row(x);
  rest.noalias() -= column * row;
  return {{column.begin(), column.end()}, {row.begin(), row.end()}};
}

}  // namespace glconv
