#include "ops/rank/cpu/maxima_loops.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/rank/cpu/maxima_loops.cpp"
#include <hwy/foreach_target.h>

#include "ops/rank/cpu/keys-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace glconv::rank::HWY_NAMESPACE {
namespace {

template <class Key, bool InBits>
struct OwnCombining {
  using K = Keys<Key>;
  using V = typename K::V;

  static HWY_INLINE V combine(V a, V b) { return InBits ? hn::Or(a, b) : hn::Max(a, b); }

  template <int Vectors>
  static HWY_INLINE void gather_at(const std::byte* from, std::span<const std::ptrdiff_t> offsets,
                                   std::byte* to, bool adds) {
    V best[Vectors];
    const std::byte* const first = adds ? to : from + offsets[0];
#pragma GCC unroll 4
    for (int i = 0; i < Vectors; ++i) best[i] = K::load(first + i * K::bytes);
    for (const std::ptrdiff_t offset : offsets.subspan(adds ? 0 : 1)) {
#pragma GCC unroll 4
      for (int i = 0; i < Vectors; ++i) best[i] = combine(best[i], K::load(from + offset + i * K::bytes));
    }
#pragma GCC unroll 4
    for (int i = 0; i < Vectors; ++i) K::store(best[i], to + i * K::bytes);
  }

  static void gather(Block from, std::span<const std::ptrdiff_t> offsets, Block to, Size size, bool adds) {
    const std::ptrdiff_t bytes = size.width * to.pixel;
    for (int z = 0; z < size.depth; ++z) {
      for (int y = 0; y < size.height; ++y) {
        const std::byte* const source = from.at({0, y, z});
        std::byte* const target = to.at({0, y, z});
        std::ptrdiff_t i = 0;
        for (; i + 3 * K::bytes < bytes; i += 4 * K::bytes)
          gather_at<4>(source + i, offsets, target + i, adds);
        for (; i < bytes; i += K::bytes) gather_at<1>(source + i, offsets, target + i, adds);
      }
    }
  }

  /// The lines from `first` on get the rest of their segment, and then the start of the next.
  template <int Vectors>
  static HWY_INLINE void sweep_segment(std::byte* first, std::ptrdiff_t step, int lines, int length) {
    V best[Vectors];
    const auto each = [](auto use) HWY_ATTR {
#pragma GCC unroll 4
      for (int i = 0; i < Vectors; ++i) use(i, i * K::bytes);
    };
    std::byte* line = first + (length - 1) * step;
    each([&](int i, std::ptrdiff_t at) HWY_ATTR { best[i] = K::load(line + at); });
    while (line != first) {
      line -= step;
      each([&](int i, std::ptrdiff_t at)
               HWY_ATTR { K::store(best[i] = combine(best[i], K::load(line + at)), line + at); });
    }
    each([&](int i, std::ptrdiff_t) HWY_ATTR { best[i] = K::all(InBits ? 0 : K::lowest); });
    while (--lines > 0) {
      line += step;
      each([&](int i, std::ptrdiff_t at) HWY_ATTR {
        best[i] = combine(best[i], K::load(line + (length - 1) * step + at));
        K::store(combine(best[i], K::load(line + at)), line + at);
      });
    }
  }

  static void sweep(std::byte* first, std::ptrdiff_t bytes, std::ptrdiff_t step, int count, int length) {
    for (int done = 0; done < count; done += length, first += length * step) {
      const int lines = std::min(length, count - done);
      std::ptrdiff_t i = 0;
      for (; i + 3 * K::bytes < bytes; i += 4 * K::bytes) sweep_segment<4>(first + i, step, lines, length);
      for (; i < bytes; i += K::bytes) sweep_segment<1>(first + i, step, lines, length);
    }
  }

  static Combining get() { return {gather, sweep}; }
};

template <class Key>
struct OwnLoops {
  using K = Keys<Key>;

  static bool find_levels(Block keys, Size size, Levels& levels) {
    const typename K::D d;
    const std::ptrdiff_t count = size.width * keys.pixel / std::ptrdiff_t{sizeof(Key)};
    const Key first = *reinterpret_cast<const Key*>(keys.data);
    Key second = first;
    for (int row = 0; row < size.height * size.depth; ++row) {
      const auto* own = reinterpret_cast<const Key*>(keys.at({0, row % size.height, row / size.height}));
      for (std::ptrdiff_t i = 0; i < count;) {
        const auto some = hn::LoadU(d, own + i);
        const auto is_new = hn::Not(hn::Or(hn::Eq(some, K::all(first)), hn::Eq(some, K::all(second))));
        const std::ptrdiff_t found = hn::AllFalse(d, is_new) ? count : i + hn::FindFirstTrue(d, is_new);
        if (found >= count) {
          i += K::lanes;
        } else if (second == first) {
          second = own[found];
        } else {
          return false;
        }
      }
    }
    levels = {std::min(first, second), std::max(first, second)};
    return true;
  }

  static void pack(Block keys, Size size, Levels levels, int band_rows, int packed_rows, Block bits) {
    const auto high = K::all(static_cast<Key>(levels.high));
    for (int row = 0; row < packed_rows * size.depth; ++row) {
      const glm::ivec3 place(0, row % packed_rows, row / packed_rows);
      const int bands = std::min(packed_bands, ceil_div(size.height - place.y, band_rows));
      for (std::ptrdiff_t i = 0; i < size.width * keys.pixel; i += K::bytes) {
        auto packed = K::all(0);
        for (int band = 0; band < bands; ++band) {
          const auto is_set = hn::Eq(K::load(keys.at(place) + keys.row * band * band_rows + i), high);
          packed = hn::Or(packed, hn::IfThenElseZero(is_set, K::all(1 << band)));
        }
        K::store(packed, bits.at(place) + i);
      }
    }
  }

  static void unpack(Block bits, Levels levels, int band_rows, Block keys, Size size) {
    const auto low = K::all(static_cast<Key>(levels.low));
    const auto high = K::all(static_cast<Key>(levels.high));
    for (int row = 0; row < size.height * size.depth; ++row) {
      const glm::ivec3 place(0, row % size.height, row / size.height);
      const auto bit = K::all(1 << (place.y / band_rows));
      const std::byte* const from = bits.at({0, place.y % band_rows, place.z});
      std::byte* const to = keys.at(place);
      for (std::ptrdiff_t i = 0; i < size.width * keys.pixel; i += K::bytes)
        K::store(hn::IfThenElse(hn::TestBit(K::load(from + i), bit), high, low), to + i);
    }
  }

  static MaximaLoops get() {
    return {OwnCombining<Key, false>::get(), OwnCombining<Key, true>::get(), find_levels, pack, unpack};
  }
};

}  // namespace

MaximaLoops own_maxima_loops(int key_bytes) { return for_keys_of<OwnLoops>(key_bytes); }

}  // namespace glconv::rank::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::rank {

HWY_EXPORT(own_maxima_loops);

MaximaLoops maxima_loops(int key_bytes) { return HWY_DYNAMIC_DISPATCH(own_maxima_loops)(key_bytes); }

}  // namespace glconv::rank
#endif
