#include "ops/conv/cpu/stencil/loops.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/conv/cpu/stencil/loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace glconv::conv::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

/// The positive weights and the negative ones have a sum each, so that equal sums cancel exactly.
template <int Vectors, class D, class T, class Load>
HWY_INLINE void sum_vectors(D d, const StencilWeights<T>& weights, Load load, T* sums) {
  const auto sum_taps = [&](int first, int end, auto& group) HWY_ATTR {
#pragma GCC unroll 4
    for (auto& sum : group) sum = hn::Zero(d);
    for (int tap = first; tap < end; ++tap) {
      const auto weight = hn::Set(d, weights.values[tap]);
#pragma GCC unroll 4
      for (int i = 0; i < Vectors; ++i) group[i] = hn::MulAdd(load(tap, i), weight, group[i]);
    }
  };
  std::array<hn::Vec<D>, Vectors> negative;
  std::array<hn::Vec<D>, Vectors> positive;
  sum_taps(0, weights.negatives, negative);
  sum_taps(weights.negatives, weights.count, positive);
#pragma GCC unroll 4
  for (int i = 0; i < Vectors; ++i)
    hn::StoreU(hn::Add(positive[i], negative[i]), d, sums + i * hn::MaxLanes(d));
}

/// Covers `count` values with groups of so many vectors. The last group overlaps the one before.
template <int Vectors, class D, class T>
HWY_INLINE void sum_groups(D d, const T* const* sources, const StencilWeights<T>& weights, T* sums,
                           std::ptrdiff_t count) {
  constexpr std::ptrdiff_t n = hn::MaxLanes(D());
  for (std::ptrdiff_t next = 0; next < count; next += Vectors * n) {
    const std::ptrdiff_t first = std::min(next, count - Vectors * n);
    const auto load = [&](int tap, int i) HWY_ATTR { return hn::LoadU(d, sources[tap] + first + i * n); };
    sum_vectors<Vectors>(d, weights, load, sums + first);
  }
}

template <class T>
HWY_FLATTEN void sum_run(const T* const* rows, const StencilWeights<T>& weights, const StencilPlaces& first,
                         std::ptrdiff_t count, T* sums) {
  constexpr std::ptrdiff_t n = HWY_LANES(T);
  const T* sources[most_stencil_taps];
  for (int tap = 0; tap < weights.count; ++tap) sources[tap] = rows[tap] + first.taps[tap];
  sums += first.sum;
  if (count >= 4 * n) return sum_groups<4>(hn::ScalableTag<T>(), sources, weights, sums, count);
  if (count >= n) return sum_groups<1>(hn::ScalableTag<T>(), sources, weights, sums, count);
  if (count >= 4) return sum_groups<1>(hn::CappedTag<T, 4>(), sources, weights, sums, count);
  sum_groups<1>(hn::CappedTag<T, 1>(), sources, weights, sums, count);
}

template <class T>
HWY_FLATTEN void sum_each(const T* const* rows, const StencilWeights<T>& weights,
                          std::span<const StencilPlaces> values, T outside, T* sums) {
  const hn::CappedTag<T, 1> d;
  for (const StencilPlaces& places : values) {
    const auto load = [&](int tap, int) HWY_ATTR {
      return hn::LoadU(d,
                       places.taps[tap] == StencilPlaces::outside ? &outside : rows[tap] + places.taps[tap]);
    };
    sum_vectors<1>(d, weights, load, sums + places.sum);
  }
}

}  // namespace

cpu::ForBothReals<StencilLoops> own_stencil_loops() {
  return {{sum_run<float>, sum_each<float>}, {sum_run<double>, sum_each<double>}};
}

}  // namespace glconv::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::conv {

HWY_EXPORT(own_stencil_loops);

cpu::ForBothReals<StencilLoops> stencil_loops() { return HWY_DYNAMIC_DISPATCH(own_stencil_loops)(); }

}  // namespace glconv::conv
#endif
