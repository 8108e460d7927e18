// Loads and stores single vectors of any pixel type. It is included once for each of Highway's targets.
#if defined(GLCONV_CPU_CONVERT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GLCONV_CPU_CONVERT_INL
#undef GLCONV_CPU_CONVERT_INL
#else
#define GLCONV_CPU_CONVERT_INL
#endif

#include <cstdint>
#include <limits>
#include <type_traits>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace glconv::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Half = hwy::float16_t;
// Highway's emulated conversions turn Inf into a finite float, and neither round f16 nor know its NaN and
// Inf.
constexpr bool is_emulated = HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128;

/// Between float, double and int32, for values that fit.
template <class D, class V>
HWY_INLINE hn::Vec<D> cast(D d, V v) {
  using From = hn::TFromV<V>;
  using To = hn::TFromD<D>;
  if constexpr (std::is_same_v<From, To>) {
    return v;
  } else if constexpr (is_emulated) {
    return hn::Set(d, static_cast<To>(hn::GetLane(v)));
  } else if constexpr (sizeof(From) < sizeof(To)) {
    return hn::PromoteTo(d, v);
  } else if constexpr (sizeof(From) > sizeof(To)) {
    return hn::DemoteTo(d, v);
  } else {
    return hn::ConvertTo(d, v);
  }
}

template <class D, class Stored>
HWY_INLINE hn::Vec<D> load_vector(D d, const Stored* from) {
  const auto stored = hn::LoadU(hn::Rebind<Stored, D>(), from);
  if constexpr (sizeof(Stored) >= 4) {
    return cast(d, stored);
  } else {
    using Wide = std::conditional_t<std::is_integral_v<Stored>, std::int32_t, float>;
    return cast(d, hn::PromoteTo(hn::Rebind<Wide, D>(), stored));
  }
}

/// Cuts a double to a float's digits and marks whether any were lost, so that rounding twice does no harm.
template <class D>
HWY_INLINE hn::Vec<D> round_to_odd(D d, hn::Vec<D> v) {
  const hn::RebindToUnsigned<D> du;
  const auto bits = hn::BitCast(du, v);
  const auto lost = hn::Set(du, (1U << 29) - 1);
  return hn::BitCast(d, hn::AndNot(lost, hn::Or(bits, hn::Add(hn::And(bits, lost), lost))));
}

/// Lanes of int32 whose low bits hold the nearest Stored.
template <class Stored, class D>
HWY_INLINE auto saturate(D d, hn::Vec<D> v) {
  using T = hn::TFromD<D>;
  using Limits = std::numeric_limits<Stored>;
  const hn::Rebind<std::int32_t, D> di;
  const auto low = hn::Set(d, Limits::min());
  const auto number = std::is_unsigned_v<Stored> ? hn::IfThenElseZero(hn::Gt(v, low), v)
                                                 : hn::Max(hn::IfThenElseZero(hn::Eq(v, v), v), low);
  const auto clamped = hn::Min(number, hn::Set(d, Limits::max()));
  if constexpr (std::is_same_v<T, float>) {
    // The sum is rounded to a whole number, which then stands in its low bits.
    return hn::BitCast(di, hn::Add(clamped, hn::Set(d, 0x1.8p23F)));
  } else {
    const auto shifter = hn::Set(d, 0x1.8p52);
    return hn::DemoteTo(di, hn::Sub(hn::Add(clamped, shifter), shifter));
  }
}

template <class D, class Stored>
HWY_INLINE void store_vector(D d, hn::Vec<D> v, Stored* to) {
  const hn::Rebind<Stored, D> ds;
  if constexpr (std::is_floating_point_v<Stored>) {
    hn::StoreU(cast(ds, v), ds, to);
  } else if constexpr (std::is_same_v<Stored, Half>) {
    if constexpr (sizeof(hn::TFromD<D>) == 8) v = round_to_odd(d, v);
    hn::StoreU(hn::DemoteTo(ds, cast(hn::Rebind<float, D>(), v)), ds, to);
  } else if constexpr (sizeof(Stored) == 4) {
    hn::StoreU(saturate<Stored>(d, v), ds, to);
  } else {
    const auto bits = hn::BitCast(hn::Rebind<std::uint32_t, D>(), saturate<Stored>(d, v));
    hn::StoreU(hn::BitCast(ds, hn::TruncateTo(hn::RebindToUnsigned<decltype(ds)>(), bits)), ds, to);
  }
}

/// Asks for so many bytes, which lie `ahead` bytes after `start` and need not exist.
template <std::size_t Bytes>
HWY_INLINE void prefetch(const void* start, std::ptrdiff_t ahead) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Bytes; i += 64) __builtin_prefetch(static_cast<const char*>(start) + ahead + i);
}

}  // namespace glconv::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
