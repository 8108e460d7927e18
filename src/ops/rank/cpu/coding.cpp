#include "ops/rank/cpu/coding.hpp"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/rank/cpu/coding.cpp"
#include <hwy/foreach_target.h>

#include "ops/rank/cpu/keys-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace glconv::rank::HWY_NAMESPACE {
namespace {

template <class Key, class Value>
struct OwnCoding {
  using K = Keys<Key>;
  static constexpr bool is_float = std::is_floating_point_v<Value>;

  /// Its own inverse.
  template <class D>
  static HWY_INLINE hn::Vec<D> in_order(D d, hn::Vec<D> bits) {
    if constexpr (is_float) return hn::Xor(bits, hn::And(hn::BroadcastSignBit(bits), hn::Set(d, K::highest)));
    if constexpr (std::is_same_v<Value, std::int16_t>) return hn::Xor(bits, hn::Set(d, 0x8000));
    return bits;
  }

  /// The last vector is loaded first, since it may overlap the others. A short row takes shorter vectors.
  template <std::ptrdiff_t Lanes = K::lanes, class Function>
  static HWY_INLINE void map(const std::byte* source, std::byte* target, std::ptrdiff_t count,
                             Function function) {
    if (count < Lanes) {
      if constexpr (Lanes > 1) map<std::max<std::ptrdiff_t>(Lanes / 4, 1)>(source, target, count, function);
      return;
    }
    const auto* from = reinterpret_cast<const Key*>(source);
    auto* to = reinterpret_cast<Key*>(target);
    const hn::CappedTag<Key, Lanes> d;
    const auto last = function(d, hn::LoadU(d, from + count - Lanes));
#pragma GCC unroll 2
    for (std::ptrdiff_t i = 0; i < count - Lanes; i += Lanes)
      hn::StoreU(function(d, hn::LoadU(d, from + i)), d, to + i);
    hn::StoreU(last, d, to + count - Lanes);
  }

  static bool encode(const std::byte* from, std::byte* to, std::ptrdiff_t count, std::int64_t flip,
                     std::int64_t gap) {
    bool has_gaps = false;
    map(from, to, count, [&](auto d, auto bits) HWY_ATTR {
      const auto keys = hn::Xor(in_order(d, bits), hn::Set(d, static_cast<Key>(flip)));
      if constexpr (is_float) {
        constexpr auto infinity = std::bit_cast<Key>(std::numeric_limits<Value>::infinity());
        const auto is_nan = hn::Gt(hn::And(bits, hn::Set(d, K::highest)), hn::Set(d, infinity));
        has_gaps |= !hn::AllFalse(d, is_nan);
        return hn::IfThenElse(is_nan, hn::Set(d, static_cast<Key>(gap)), keys);
      }
      return keys;
    });
    return has_gaps;
  }

  static void decode(const std::byte* from, std::byte* to, std::ptrdiff_t count, std::int64_t flip) {
    map(from, to, count, [flip](auto d, auto keys) HWY_ATTR {
      return in_order(d, hn::Xor(keys, hn::Set(d, static_cast<Key>(flip))));
    });
  }

  static void copy_gaps(const std::byte* marks, std::byte* keys, std::ptrdiff_t count, std::int64_t gap) {
    const auto gaps = K::all(static_cast<Key>(gap));
    for (std::ptrdiff_t i = 0; i < count * std::ptrdiff_t{sizeof(Key)}; i += K::bytes)
      K::store(hn::IfThenElse(hn::Eq(K::load(marks + i), gaps), gaps, K::load(keys + i)), keys + i);
  }

  static Coding get() { return {encode, decode, copy_gaps}; }
};

}  // namespace

Coding own_coding(PixelType type) {
  switch (type) {
    case PixelType::u8: return OwnCoding<std::uint8_t, std::uint8_t>::get();
    case PixelType::u16: return OwnCoding<std::uint16_t, std::uint16_t>::get();
    case PixelType::i16: return OwnCoding<std::uint16_t, std::int16_t>::get();
    case PixelType::i32: return OwnCoding<std::int32_t, std::int32_t>::get();
    case PixelType::f32: return OwnCoding<std::int32_t, float>::get();
    default: return OwnCoding<std::int64_t, double>::get();
  }
}

}  // namespace glconv::rank::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::rank {

HWY_EXPORT(own_coding);

Coding coding_for(PixelType type) { return HWY_DYNAMIC_DISPATCH(own_coding)(type); }

}  // namespace glconv::rank
#endif
