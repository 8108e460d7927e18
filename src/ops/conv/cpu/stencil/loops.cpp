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

/// Covers `count` values with groups of so many vectors. The last group overlaps the one before.
template <int Vectors, class D, class T>
HWY_INLINE void sum_groups(D d, const T* const* sources, std::span<const T> weights, T* sums,
                           std::ptrdiff_t count) {
  constexpr std::ptrdiff_t n = hn::MaxLanes(D());
  for (std::ptrdiff_t next = 0; next < count; next += Vectors * n) {
    const std::ptrdiff_t first = std::min(next, count - Vectors * n);
    std::array<hn::Vec<D>, Vectors> group;
#pragma GCC unroll 8
    for (auto& sum : group) sum = hn::Zero(d);
    for (std::size_t tap = 0; tap < weights.size(); ++tap) {
      const auto weight = hn::Set(d, weights[tap]);
#pragma GCC unroll 8
      for (int i = 0; i < Vectors; ++i)
        group[i] = hn::MulAdd(hn::LoadU(d, sources[tap] + first + i * n), weight, group[i]);
    }
#pragma GCC unroll 8
    for (int i = 0; i < Vectors; ++i) hn::StoreU(group[i], d, sums + first + i * n);
  }
}

template <class T>
void sum_run(const T* const* rows, std::span<const T> weights, const StencilPlaces& first,
             std::ptrdiff_t count, T* sums) {
  constexpr std::ptrdiff_t n = HWY_LANES(T);
  const T* sources[most_stencil_taps];
  for (std::size_t tap = 0; tap < weights.size(); ++tap) sources[tap] = rows[tap] + first.taps[tap];
  sums += first.sum;
  if (count >= 4 * n) return sum_groups<4>(hn::ScalableTag<T>(), sources, weights, sums, count);
  if (count >= n) return sum_groups<1>(hn::ScalableTag<T>(), sources, weights, sums, count);
  if (count >= 4) return sum_groups<1>(hn::CappedTag<T, 4>(), sources, weights, sums, count);
  sum_groups<1>(hn::CappedTag<T, 1>(), sources, weights, sums, count);
}

template <class T>
void sum_each(const T* const* rows, std::span<const T> weights, std::span<const StencilPlaces> values,
              T outside, T* sums) {
  const hn::CappedTag<T, 1> d;
  for (const StencilPlaces& places : values) {
    auto sum = hn::Zero(d);
    for (std::size_t tap = 0; tap < weights.size(); ++tap) {
      const T* source = places.taps[tap] == StencilPlaces::outside ? &outside : rows[tap] + places.taps[tap];
      sum = hn::MulAdd(hn::LoadU(d, source), hn::LoadU(d, &weights[tap]), sum);
    }
    hn::StoreU(sum, d, sums + places.sum);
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
