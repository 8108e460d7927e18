#include "ops/conv/cpu/integer/loops.hpp"

#include <algorithm>
#include <array>

#include "cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/conv/cpu/integer/loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace glconv::conv::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

using Weights = IntegerLoops::Weights;

/// Covers `count` values with groups of so many vectors. The last group overlaps the one before.
template <int Vectors, class D, class AnyWeights, class Load, class Store>
HWY_INLINE void sum_groups(D d, AnyWeights weights, std::ptrdiff_t count, Load load, Store store) {
  constexpr std::ptrdiff_t n = hn::MaxLanes(D());
  for (std::ptrdiff_t next = 0; next < count; next += Vectors * n) {
    const std::ptrdiff_t first = std::min(next, count - Vectors * n);
    std::array<hn::Vec<D>, Vectors> sums;
#pragma GCC unroll 4
    for (int i = 0; i < Vectors; ++i) sums[i] = hn::Mul(load(d, 0, first + i * n), hn::Set(d, weights[0]));
    const std::size_t taps = weights.size();
#pragma GCC unroll 2
    for (std::size_t tap = 1; tap < taps; ++tap) {
#pragma GCC unroll 4
      for (int i = 0; i < Vectors; ++i)
        sums[i] = hn::Add(sums[i], hn::Mul(load(d, tap, first + i * n), hn::Set(d, weights[tap])));
    }
#pragma GCC unroll 4
    for (int i = 0; i < Vectors; ++i) store(d, sums[i], first + i * n);
  }
}

template <class Load, class Store>
HWY_INLINE void sum_all(Weights weights, std::ptrdiff_t count, Load load, Store store) {
  constexpr std::ptrdiff_t n = HWY_LANES(std::uint16_t);
  // So few stay in registers.
  if (count >= 4 * n && weights.size() == 3) {
    const std::array three = {weights[0], weights[1], weights[2]};
    return sum_groups<4>(hn::ScalableTag<std::uint16_t>(), three, count, load, store);
  }
  if (count >= 4 * n) return sum_groups<4>(hn::ScalableTag<std::uint16_t>(), weights, count, load, store);
  if (count >= n) return sum_groups<1>(hn::ScalableTag<std::uint16_t>(), weights, count, load, store);
  if (count >= 8) return sum_groups<1>(hn::CappedTag<std::uint16_t, 8>(), weights, count, load, store);
  sum_groups<1>(hn::CappedTag<std::uint16_t, 1>(), weights, count, load, store);
}

HWY_INLINE auto into(std::uint16_t* sums) {
  return [=](auto d, auto sum, std::ptrdiff_t i) HWY_ATTR { hn::StoreU(sum, d, sums + i); };
}

HWY_INLINE auto beside(const std::uint16_t* values, std::ptrdiff_t step) {
  return [=](auto d, std::size_t tap, std::ptrdiff_t i)
             HWY_ATTR { return hn::LoadU(d, values + i + tap * step); };
}

HWY_FLATTEN void down(const std::uint8_t* const* rows, std::ptrdiff_t first, Weights weights,
                      std::uint16_t* sums, std::ptrdiff_t count) {
  const auto below = [=](auto d, std::size_t tap, std::ptrdiff_t i) HWY_ATTR {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<std::uint8_t, decltype(d)>(), rows[tap] + first + i));
  };
  sum_all(weights, count, below, into(sums));
}

HWY_FLATTEN void along(const std::uint16_t* values, std::ptrdiff_t step, Weights weights, std::uint16_t* sums,
                       std::ptrdiff_t count) {
  sum_all(weights, count, beside(values, step), into(sums));
}

HWY_FLATTEN void mean_along(const std::uint16_t* values, std::ptrdiff_t step, Weights weights,
                            Division division, std::uint8_t* means, std::ptrdiff_t count) {
  sum_all(weights, count, beside(values, step), [=](auto d, auto sum, std::ptrdiff_t i) HWY_ATTR {
    if (division.reciprocal != 0) {
      sum = hn::MulHigh(hn::Add(sum, hn::Set(d, division.half)), hn::Set(d, division.reciprocal));
    } else {
      const auto is_odd = hn::And(hn::ShiftRightSame(sum, division.shift), hn::Set(d, 1));
      sum = hn::Add(hn::Add(sum, hn::Set(d, division.half - 1)), is_odd);
    }
    const hn::Rebind<std::uint8_t, decltype(d)> narrow;
    hn::StoreU(hn::TruncateTo(narrow, hn::ShiftRightSame(sum, division.shift)), narrow, means + i);
  });
}

}  // namespace

IntegerLoops own_integer_loops() { return {down, along, mean_along}; }

}  // namespace glconv::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::conv {

HWY_EXPORT(own_integer_loops);

IntegerLoops integer_loops() { return HWY_DYNAMIC_DISPATCH(own_integer_loops)(); }

}  // namespace glconv::conv
#endif
