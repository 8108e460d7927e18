#include "ops/reduce/loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/reduce/loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/convert-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace glconv::reduce::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace stored = cpu::HWY_NAMESPACE;
namespace {

template <Statistic Kind, class V>
HWY_INLINE V joined(V a, V b) {
  return Kind == Statistic::minimum   ? hn::Min(a, b)
         : Kind == Statistic::maximum ? hn::Max(a, b)
                                      : hn::Add(a, b);
}

template <class T, class Stored, Statistic Kind>
void fold(const void* values, int rows, std::ptrdiff_t width, T* totals, T* nans) {
  constexpr bool expects_nan = std::is_floating_point_v<Stored>;
  constexpr int vectors = 4;
  constexpr std::ptrdiff_t n = stored::is_emulated ? 1 : HWY_LANES(T);
  const hn::CappedTag<T, n> d;
  for (std::ptrdiff_t at = 0; at < width; at += vectors * n) {
    hn::Vec<decltype(d)> parts[vectors], counts[vectors];
#pragma GCC unroll 4
    for (int i = 0; i < vectors; ++i) {
      parts[i] = Kind == Statistic::sum ? hn::Zero(d) : hn::Load(d, totals + at + i * n);
      counts[i] = hn::Load(d, nans + at + i * n);
    }
    for (int row = 0; row < rows; ++row) {
      const Stored* from = static_cast<const Stored*>(values) + row * width + at;
      stored::prefetch<vectors * n * sizeof(Stored)>(from, rows * width * sizeof(Stored));
#pragma GCC unroll 4
      for (int i = 0; i < vectors; ++i) {
        const auto value = stored::load_vector(d, from + i * n);
        const auto is_nan = expects_nan ? hn::IsNaN(value) : hn::FirstN(d, 0);
        parts[i] = expects_nan ? hn::IfThenElse(is_nan, parts[i], joined<Kind>(parts[i], value))
                               : joined<Kind>(parts[i], value);
        if (expects_nan) counts[i] = hn::IfThenElse(is_nan, hn::Add(counts[i], hn::Set(d, 1)), counts[i]);
      }
    }
#pragma GCC unroll 4
    for (int i = 0; i < vectors; ++i) {
      T* total = totals + at + i * n;
      hn::Store(Kind == Statistic::sum ? hn::Add(hn::Load(d, total), parts[i]) : parts[i], d, total);
      if (expects_nan) hn::Store(counts[i], d, nans + at + i * n);
    }
  }
}

template <class T, class Stored>
typename Loops<T>::Fold fold_of(Statistic statistic) {
  using enum Statistic;
  return statistic == minimum   ? fold<T, Stored, minimum>
         : statistic == maximum ? fold<T, Stored, maximum>
                                : fold<T, Stored, sum>;
}

Loops<float>::Fold float_fold(Statistic statistic, PixelType type) {
  if (type == PixelType::u8) return fold_of<float, std::uint8_t>(statistic);
  if (type == PixelType::u16) return fold_of<float, std::uint16_t>(statistic);
  return type == PixelType::f32 ? fold_of<float, float>(statistic) : nullptr;
}

Loops<double>::Fold double_fold(Statistic statistic, PixelType type) {
  if (type == PixelType::f32 && statistic >= Statistic::sum) return fold<double, float, Statistic::sum>;
  return type == PixelType::f64 ? fold_of<double, double>(statistic) : nullptr;
}

}  // namespace

cpu::ForBothReals<Loops> own_loops() { return {{float_fold}, {double_fold}}; }

}  // namespace glconv::reduce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::reduce {

HWY_EXPORT(own_loops);

cpu::ForBothReals<Loops> loops() { return HWY_DYNAMIC_DISPATCH(own_loops)(); }

}  // namespace glconv::reduce
#endif
