#include "ops/conv/missing/cpu/loops.hpp"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/conv/missing/cpu/loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace glconv::conv::missing::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

/// Calls step(tag, index) so as to cover each of `count` values once.
template <class T, class Step>
HWY_INLINE void each_vector(std::ptrdiff_t count, const Step& step) {
  constexpr std::ptrdiff_t n = HWY_LANES(T);
  std::ptrdiff_t i = 0;
  for (; i + n <= count; i += n) step(hn::ScalableTag<T>(), i);
  for (; i < count; ++i) step(hn::CappedTag<T, 1>(), i);
}

template <class T>
void keep_known(T* values, std::ptrdiff_t count) {
  each_vector<T>(count, [=](auto d, auto i) HWY_ATTR {
    const auto value = hn::LoadU(d, values + i);
    hn::StoreU(hn::IfThenElseZero(hn::Eq(value, value), value), d, values + i);
  });
}

template <class T>
void flag_known(T* values, std::ptrdiff_t count) {
  each_vector<T>(count, [=](auto d, auto i) HWY_ATTR {
    const auto value = hn::LoadU(d, values + i);
    hn::StoreU(hn::IfThenElseZero(hn::Eq(value, value), hn::Set(d, 1)), d, values + i);
  });
}

template <class T>
void reweight(const T* sums, const T* weights, const T* centres, T total, T* results, std::ptrdiff_t count) {
  each_vector<T>(count, [=](auto d, auto i) HWY_ATTR {
    const auto sum = hn::LoadU(d, sums + i);
    const auto weight = hn::LoadU(d, weights + i);
    const auto all = hn::Set(d, total);
    // Exact sums stay exact where nothing is missing.
    const auto result = hn::IfThenElse(hn::Eq(weight, all), sum, hn::Mul(hn::Div(sum, weight), all));
    auto is_known = hn::Gt(weight, hn::Zero(d));
    if (centres != nullptr) is_known = hn::AndNot(hn::IsNaN(hn::LoadU(d, centres + i)), is_known);
    hn::StoreU(hn::IfThenElse(is_known, result, hn::Set(d, std::numeric_limits<T>::quiet_NaN())), d,
               results + i);
  });
}

template <class T>
constexpr Loops<T> all_loops{keep_known<T>, flag_known<T>, reweight<T>};

}  // namespace

cpu::ForBothReals<Loops> own_loops() { return {all_loops<float>, all_loops<double>}; }

}  // namespace glconv::conv::missing::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::conv::missing {

HWY_EXPORT(own_loops);

cpu::ForBothReals<Loops> loops() { return HWY_DYNAMIC_DISPATCH(own_loops)(); }

}  // namespace glconv::conv::missing
#endif
