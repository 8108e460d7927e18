#include "ops/conv/cpu/pixel_loops.hpp"

#include <algorithm>
#include <limits>

#include "cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/conv/cpu/pixel_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace glconv::conv::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

/// Replaces each vector of values by change(tag, index, values, their pixels' alpha, which lanes are alpha).
template <class T, class Change>
HWY_INLINE void change_with_alpha(T* values, std::ptrdiff_t count, int channels, const Change& change) {
  constexpr int n = HWY_LANES(T);
  std::ptrdiff_t i = 0;
  if constexpr (n >= 4) {
    const hn::ScalableTag<T> d;
    const hn::RebindToSigned<decltype(d)> di;
    const auto alpha_lane = hn::Or(hn::Iota(di, 0), hn::Set(di, channels - 1));
    const auto is_alpha = hn::RebindMask(d, hn::Eq(alpha_lane, hn::Iota(di, 0)));
    const auto spread = hn::IndicesFromVec(d, alpha_lane);

#pragma GCC unroll 2
    for (; i + n <= count; i += n) {
      const auto v = hn::LoadU(d, values + i);
      hn::StoreU(change(d, i, v, hn::TableLookupLanes(v, spread), is_alpha), d, values + i);
    }
  }
  const hn::CappedTag<T, 1> one;
  for (; i < count; ++i) {
    const std::ptrdiff_t alpha = i | (channels - 1);
    const auto is_alpha = hn::FirstN(one, alpha == i ? 1 : 0);
    hn::StoreU(change(one, i, hn::Set(one, values[i]), hn::Set(one, values[alpha]), is_alpha), one,
               values + i);
  }
}

template <class T>
void premultiply(T* values, std::ptrdiff_t count, int channels) {
  change_with_alpha(values, count, channels, [](auto, auto, auto v, auto alpha, auto is_alpha) HWY_ATTR {
    return hn::IfThenElse(is_alpha, v, hn::Mul(v, alpha));
  });
}

template <class T>
void unpremultiply(T* values, std::ptrdiff_t count, int channels, T scale, T offset) {
  change_with_alpha(values, count, channels, [=](auto d, auto, auto v, auto alpha, auto is_alpha) HWY_ATTR {
    const auto is_clear = hn::Eq(alpha, hn::Zero(d));
    const auto color = hn::IfThenZeroElse(is_clear, hn::Div(v, alpha));
    return hn::IfThenElse(is_alpha, v, hn::MulAdd(color, hn::Set(d, scale), hn::Set(d, offset)));
  });
}

template <class T>
void restore_alpha(T* values, const T* original, std::ptrdiff_t count, int channels, T scale, T offset) {
  change_with_alpha(values, count, channels, [=](auto d, auto i, auto v, auto, auto is_alpha) HWY_ATTR {
    return hn::IfThenElse(is_alpha, hn::LoadU(d, original + i),
                          hn::MulAdd(v, hn::Set(d, scale), hn::Set(d, offset)));
  });
}

/// The index of the first value that fails the test passes(tag, values), or else `count`.
template <class T, class Test>
HWY_INLINE std::ptrdiff_t find(const T* values, std::ptrdiff_t count, const Test& passes) {
  constexpr std::ptrdiff_t n = HWY_LANES(T);
  const hn::ScalableTag<T> d;
  const auto within = [&](auto tag, std::ptrdiff_t at)
                          HWY_ATTR { return passes(tag, hn::LoadU(tag, values + at)); };
  std::ptrdiff_t i = 0;
  if (count < n) {
    const hn::CappedTag<T, 1> one;
    while (i < count && hn::AllTrue(one, within(one, i))) ++i;
    return i;
  }
  for (; i + 4 * n <= count; i += 4 * n) {
    const auto front = hn::And(within(d, i), within(d, i + n));
    if (!hn::AllTrue(d, hn::And(front, hn::And(within(d, i + 2 * n), within(d, i + 3 * n))))) break;
  }
  for (; i < count; i += n) {
    const std::ptrdiff_t at = std::min(i, count - n);
    if (const auto lane = hn::FindFirstTrue(d, hn::Not(within(d, at))); lane >= 0) return at + lane;
  }
  return count;
}

template <class T>
std::ptrdiff_t find_non_finite(const T* values, std::ptrdiff_t count) {
  return find(values, count, [](auto d, auto v) HWY_ATTR {
    return hn::Le(hn::Abs(v), hn::Set(d, std::numeric_limits<T>::max()));
  });
}

template <class T>
std::ptrdiff_t find_number(const T* values, std::ptrdiff_t count) {
  return find(values, count, [](auto, auto v) HWY_ATTR { return hn::IsNaN(v); });
}

/// Calls step(tag, index) so as to cover each of `count` values once.
template <class T, class Step>
HWY_INLINE void each_vector(std::ptrdiff_t count, const Step& step) {
  constexpr std::ptrdiff_t n = HWY_LANES(T);
  std::ptrdiff_t i = 0;
  for (; i + n <= count; i += n) step(hn::ScalableTag<T>(), i);
  if constexpr (n > 4) {
    for (; i + 4 <= count; i += 4) step(hn::CappedTag<T, 4>(), i);
  }
  for (; i < count; ++i) step(hn::CappedTag<T, 1>(), i);
}

template <class T>
void scale(T* values, std::ptrdiff_t count, T factor) {
  each_vector<T>(count, [=](auto d, auto i) HWY_ATTR {
    hn::StoreU(hn::Mul(hn::LoadU(d, values + i), hn::Set(d, factor)), d, values + i);
  });
}

template <class T>
void add_constant(T* values, std::ptrdiff_t count, T constant) {
  each_vector<T>(count, [=](auto d, auto i) HWY_ATTR {
    hn::StoreU(hn::Add(hn::LoadU(d, values + i), hn::Set(d, constant)), d, values + i);
  });
}

template <class T>
void gather(const T* values, T* greys, std::ptrdiff_t pixels, int channels, bool luma) {
  if (channels != 3 && channels != 4) {
    for (std::ptrdiff_t i = 0; i < pixels; ++i) greys[i] = values[i * channels];
    return;
  }
  each_vector<T>(pixels, [=](auto d, auto i) HWY_ATTR {
    hn::Vec<decltype(d)> red, green, blue, alpha;
    if (channels == 3) {
      hn::LoadInterleaved3(d, values + 3 * i, red, green, blue);
    } else {
      hn::LoadInterleaved4(d, values + 4 * i, red, green, blue, alpha);
    }
    const auto rest = hn::MulAdd(green, hn::Set(d, 0.59), hn::Mul(blue, hn::Set(d, 0.11)));
    hn::StoreU(luma ? hn::MulAdd(red, hn::Set(d, 0.3), rest) : red, d, greys + i);
  });
}

template <class T>
void spread(const T* greys, T* values, std::ptrdiff_t pixels, int channels) {
  if (channels != 3 && channels != 4) {
    for (std::ptrdiff_t i = 0; i < pixels; ++i) std::fill_n(values + i * channels, channels, greys[i]);
    return;
  }
  each_vector<T>(pixels, [=](auto d, auto i) HWY_ATTR {
    const auto grey = hn::LoadU(d, greys + i);
    if (channels == 3) return hn::StoreInterleaved3(grey, grey, grey, d, values + 3 * i);
    hn::StoreInterleaved4(grey, grey, grey, grey, d, values + 4 * i);
  });
}

template <class T>
void add_scaled(T* sums, const T* values, std::ptrdiff_t count, T factor) {
  each_vector<T>(count, [=](auto d, auto i) HWY_ATTR {
    hn::StoreU(hn::MulAdd(hn::LoadU(d, values + i), hn::Set(d, factor), hn::LoadU(d, sums + i)), d, sums + i);
  });
}

template <class T>
constexpr PixelLoops<T> loops{gather<T>,        spread<T>,          premultiply<T>, unpremultiply<T>,
                              restore_alpha<T>, find_non_finite<T>, find_number<T>, scale<T>,
                              add_constant<T>,  add_scaled<T>};

}  // namespace

cpu::ForBothReals<PixelLoops> own_pixel_loops() { return {loops<float>, loops<double>}; }

}  // namespace glconv::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::conv {

HWY_EXPORT(own_pixel_loops);

cpu::ForBothReals<PixelLoops> pixel_loops() { return HWY_DYNAMIC_DISPATCH(own_pixel_loops)(); }

}  // namespace glconv::conv
#endif
