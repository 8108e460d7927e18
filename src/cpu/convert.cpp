#include "cpu/convert.hpp"

#include <algorithm>
#include <type_traits>

#include "core/values.hpp"
#include "cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/convert.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/convert-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace glconv::cpu::HWY_NAMESPACE {
namespace {

/// Calls step(tag, index) so as to cover `count` values, some of them twice.
template <class T, class Stored, class Step>
HWY_INLINE void cover(std::ptrdiff_t count, const Step& step) {
  constexpr std::ptrdiff_t lanes = is_emulated ? 1 : std::min<std::size_t>(HWY_LANES(T), HWY_LANES(Stored));
  const hn::CappedTag<T, lanes> d;
  if (count < lanes) {
    for (std::ptrdiff_t i = 0; i < count; ++i) step(hn::CappedTag<T, 1>(), i);
    return;
  }
#pragma GCC unroll 2
  for (std::ptrdiff_t i = 0; i < count - lanes; i += lanes) step(d, i);
  step(d, count - lanes);
}

template <class T, class Stored>
void load_run(const std::byte* from, T* to, std::ptrdiff_t count) {
  if constexpr (std::is_same_v<Stored, Half> && is_emulated) {
    for (std::ptrdiff_t i = 0; i < count; ++i) to[i] = load_value(from + 2 * i, PixelType::f16);
  } else {
    const auto* stored = reinterpret_cast<const Stored*>(from);
    cover<T, Stored>(
        count, [=](auto d, std::ptrdiff_t i) HWY_ATTR { hn::StoreU(load_vector(d, stored + i), d, to + i); });
  }
}

template <class T, class Stored>
void store_run(const T* from, std::byte* to, std::ptrdiff_t count, double scale, double offset) {
  if constexpr (std::is_same_v<Stored, Half> && is_emulated) {
    for (std::ptrdiff_t i = 0; i < count; ++i)
      store_value(to + 2 * i, PixelType::f16, scale * from[i] + offset);
  } else {
    // These two types hold more digits than a float.
    using Real = std::conditional_t<sizeof(Stored) == 8 || std::is_same_v<Stored, std::int32_t>, double, T>;
    auto* stored = reinterpret_cast<Stored*>(to);
    cover<Real, Stored>(count, [=](auto d, std::ptrdiff_t i) HWY_ATTR {
      const auto value = hn::MulAdd(load_vector(d, from + i), hn::Set(d, scale), hn::Set(d, offset));
      store_vector(d, value, stored + i);
    });
  }
}

template <class T>
void stream_run(const T* from, T* to, std::ptrdiff_t count) {
  constexpr std::ptrdiff_t line = 64 / sizeof(T);
  const hn::CappedTag<T, line> d;
  const auto head = std::min<std::ptrdiff_t>(count, -reinterpret_cast<std::uintptr_t>(to) / sizeof(T) % line);
  const std::ptrdiff_t end = head + (count - head) / line * line;
  std::copy_n(from, head, to);
  for (std::ptrdiff_t i = head; i < end; i += hn::MaxLanes(d)) hn::Stream(hn::LoadU(d, from + i), d, to + i);
  std::copy(from + end, from + count, to + end);
}

template <class T, class Stored>
constexpr Converter<T> converter_of{load_run<T, Stored>, store_run<T, Stored>, stream_run<T>};

template <class T>
Converter<T> choose(PixelType type) {
  switch (type) {
    case PixelType::u8: return converter_of<T, std::uint8_t>;
    case PixelType::u16: return converter_of<T, std::uint16_t>;
    case PixelType::i16: return converter_of<T, std::int16_t>;
    case PixelType::i32: return converter_of<T, std::int32_t>;
    case PixelType::f16: return converter_of<T, Half>;
    case PixelType::f32: return converter_of<T, float>;
    case PixelType::f64: break;
  }
  return converter_of<T, double>;
}

template <class From, class To>
void direct_run(const std::byte* from, std::byte* to, std::ptrdiff_t count, double scale, double offset) {
  const auto* source = reinterpret_cast<const From*>(from);
  auto* target = reinterpret_cast<To*>(to);
  const auto value = [=](auto d, std::ptrdiff_t i) HWY_ATTR {
    return hn::MulAdd(load_vector(d, source + i), hn::Set(d, scale), hn::Set(d, offset));
  };
  cover<float, To>(count,
                   [=](auto d, std::ptrdiff_t i) HWY_ATTR { store_vector(d, value(d, i), target + i); });
}

/// Between u8 and u16, values that are not scaled need no floats.
template <class From, class To>
void unsigned_run(const std::byte* from, std::byte* to, std::ptrdiff_t count, double scale, double offset) {
  if (scale != 1 || offset != 0) return direct_run<From, To>(from, to, count, scale, offset);
  const auto* source = reinterpret_cast<const From*>(from);
  auto* target = reinterpret_cast<To*>(to);
  cover<std::uint16_t, std::uint16_t>(count, [=](auto d, std::ptrdiff_t i) HWY_ATTR {
    const hn::Rebind<std::uint8_t, decltype(d)> narrow;
    if constexpr (sizeof(To) == 2) {
      hn::StoreU(hn::PromoteTo(d, hn::LoadU(narrow, source + i)), d, target + i);
    } else {
      hn::StoreU(hn::TruncateTo(narrow, hn::Min(hn::LoadU(d, source + i), hn::Set(d, 255))), narrow,
                 target + i);
    }
  });
}

template <class From>
DirectConverter direct_from(PixelType to) {
  switch (to) {
    case PixelType::u8: return direct_run<From, std::uint8_t>;
    case PixelType::u16: return direct_run<From, std::uint16_t>;
    case PixelType::i16: return direct_run<From, std::int16_t>;
    case PixelType::f32: return direct_run<From, float>;
    default: return nullptr;
  }
}

}  // namespace

DirectConverter own_direct_converter(PixelType from, PixelType to) {
  if (from == PixelType::u8 && to == PixelType::u16) return unsigned_run<std::uint8_t, std::uint16_t>;
  if (from == PixelType::u16 && to == PixelType::u8) return unsigned_run<std::uint16_t, std::uint8_t>;
  switch (from) {
    case PixelType::u8: return direct_from<std::uint8_t>(to);
    case PixelType::u16: return direct_from<std::uint16_t>(to);
    case PixelType::i16: return direct_from<std::int16_t>(to);
    case PixelType::f32: return direct_from<float>(to);
    default: return nullptr;
  }
}

Converter<float> float_converter(PixelType type) { return choose<float>(type); }
Converter<double> double_converter(PixelType type) { return choose<double>(type); }

}  // namespace glconv::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::cpu {

HWY_EXPORT(float_converter);
HWY_EXPORT(double_converter);
HWY_EXPORT(own_direct_converter);

DirectConverter direct_converter(PixelType from, PixelType to) {
  return HWY_DYNAMIC_DISPATCH(own_direct_converter)(from, to);
}

template <>
Converter<float> converter(PixelType type) {
  return HWY_DYNAMIC_DISPATCH(float_converter)(type);
}

template <>
Converter<double> converter(PixelType type) {
  return HWY_DYNAMIC_DISPATCH(double_converter)(type);
}

}  // namespace glconv::cpu
#endif
