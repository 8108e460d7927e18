// What the vector loops on keys share. It is included once for each of Highway's targets.
#if defined(GLCONV_RANK_KEYS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GLCONV_RANK_KEYS_INL
#undef GLCONV_RANK_KEYS_INL
#else
#define GLCONV_RANK_KEYS_INL
#endif

#include <cstddef>
#include <cstdint>
#include <limits>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace glconv::rank::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class Key, int MostBytes = HWY_MAX_BYTES>
struct Keys {
  using D = hn::CappedTag<Key, MostBytes / sizeof(Key)>;
  using V = hn::Vec<D>;
  static constexpr std::ptrdiff_t lanes = hn::MaxLanes(D());
  static constexpr std::ptrdiff_t bytes = lanes * sizeof(Key);
  static constexpr Key highest = std::numeric_limits<Key>::max();
  static constexpr Key lowest = std::numeric_limits<Key>::min();

  static HWY_INLINE V all(Key key) { return hn::Set(D(), key); }
  static HWY_INLINE V load(const std::byte* from) {
    return hn::LoadU(D(), reinterpret_cast<const Key*>(from));
  }
  static HWY_INLINE void store(V keys, std::byte* to) { hn::StoreU(keys, D(), reinterpret_cast<Key*>(to)); }
};

/// Table<Key>::get() for the keys of this many bytes.
template <template <class> class Table>
auto for_keys_of(int bytes) {
  switch (bytes) {
    case 1: return Table<std::uint8_t>::get();
    case 2: return Table<std::uint16_t>::get();
    case 4: return Table<std::int32_t>::get();
    default: return Table<std::int64_t>::get();
  }
}

}  // namespace glconv::rank::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
