#include "ops/reduce/loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/reduce/loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace glconv::reduce::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

template <Statistic Kind, class V>
HWY_INLINE V joined(V a, V b) {
  return Kind == Statistic::minimum   ? hn::Min(a, b)
         : Kind == Statistic::maximum ? hn::Max(a, b)
                                      : hn::Add(a, b);
}

template <class T, Statistic Kind, bool ExpectsNan>
void fold(const T* values, int rows, std::ptrdiff_t width, T* totals, T* nans) {
  constexpr int vectors = 4;
  constexpr std::ptrdiff_t n = HWY_LANES(T);
  const hn::ScalableTag<T> d;
  for (std::ptrdiff_t at = 0; at < width; at += vectors * n) {
    hn::Vec<decltype(d)> parts[vectors], counts[vectors];
#pragma GCC unroll 4
    for (int i = 0; i < vectors; ++i) {
      parts[i] = Kind == Statistic::sum ? hn::Zero(d) : hn::Load(d, totals + at + i * n);
      counts[i] = hn::Load(d, nans + at + i * n);
    }
    for (int row = 0; row < rows; ++row) {
#pragma GCC unroll 4
      for (int i = 0; i < vectors; ++i) {
        const auto value = hn::LoadU(d, values + row * width + at + i * n);
        const auto is_nan = ExpectsNan ? hn::IsNaN(value) : hn::FirstN(d, 0);
        parts[i] = ExpectsNan ? hn::IfThenElse(is_nan, parts[i], joined<Kind>(parts[i], value))
                              : joined<Kind>(parts[i], value);
        if (ExpectsNan) counts[i] = hn::IfThenElse(is_nan, hn::Add(counts[i], hn::Set(d, 1)), counts[i]);
      }
    }
#pragma GCC unroll 4
    for (int i = 0; i < vectors; ++i) {
      T* total = totals + at + i * n;
      hn::Store(Kind == Statistic::sum ? hn::Add(hn::Load(d, total), parts[i]) : parts[i], d, total);
      if (ExpectsNan) hn::Store(counts[i], d, nans + at + i * n);
    }
  }
}

template <class T>
typename Loops<T>::Fold fold_for(Statistic statistic, bool expects_nan) {
  using enum Statistic;
  if (statistic == minimum) return expects_nan ? fold<T, minimum, true> : fold<T, minimum, false>;
  if (statistic == maximum) return expects_nan ? fold<T, maximum, true> : fold<T, maximum, false>;
  return expects_nan ? fold<T, sum, true> : fold<T, sum, false>;
}

}  // namespace

cpu::ForBothReals<Loops> own_loops() { return {{fold_for<float>}, {fold_for<double>}}; }

}  // namespace glconv::reduce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::reduce {

HWY_EXPORT(own_loops);

cpu::ForBothReals<Loops> loops() { return HWY_DYNAMIC_DISPATCH(own_loops)(); }

}  // namespace glconv::reduce
#endif
