#include "core/missing.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"

namespace glconv {
namespace {

double least_weight(const Kernel& kernel) {
  if (!kernel.is_pair()) return std::ranges::min(kernel.weights());
  std::ranges::minmax_result<double> products{1, 1};
  for (const auto factor : {kernel.row_factor(), kernel.column_factor(), kernel.pile_factor()}) {
    if (factor.empty()) continue;
    const auto [low, high] = std::ranges::minmax(factor);
    products = std::ranges::minmax(
        std::array{products.min * low, products.min * high, products.max * low, products.max * high});
  }
  return products.min;
}

}  // namespace

Missing resolve_missing(Missing requested, const Kernel& kernel) {
  if (requested == Missing::automatic || requested == Missing::spread || kernel.abs_sum() == 0)
    return Missing::spread;
  const double least = least_weight(kernel);
  if (least >= 0) return requested;
  if (requested == Missing::keep) return Missing::spread;
  fail<InvalidArgument>(
      "missing pixels cannot be interpolated under a kernel with negative weights, such as {:g}: the weights "
      "of "
      "the known pixels could cancel. Fill them in with a blur first, or let them spread",
      least);
}

}  // namespace glconv
