#include "ops/resize/cpu/loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/resize/cpu/loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/convert-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace glconv::resize::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace stored = cpu::HWY_NAMESPACE;
namespace {

template <class T>
constexpr int lanes_of = stored::is_emulated ? 1 : HWY_LANES(T);
template <class T>
using Tag = hn::CappedTag<T, lanes_of<T>>;

template <int Vectors, class D, class To>
HWY_INLINE void store_all(D d, const hn::Vec<D>* sums, To* to) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  // Saturating packs take half the instructions. NaN passes the minimum, and converts to below 0.
  if constexpr (std::is_same_v<To, std::uint8_t> && Vectors % 4 == 0) {
    const auto whole = [&](int i)
                           HWY_ATTR { return _mm512_cvtps_epi32(hn::Min(hn::Set(d, 255), sums[i]).raw); };
    const __m512i order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
#pragma GCC unroll 2
    for (int i = 0; i < Vectors; i += 4) {
      const __m512i bytes = _mm512_packus_epi16(_mm512_packs_epi32(whole(i), whole(i + 1)),
                                                _mm512_packs_epi32(whole(i + 2), whole(i + 3)));
      _mm512_storeu_si512(to + i * hn::Lanes(d), _mm512_permutexvar_epi32(order, bytes));
    }
    return;
  }
#endif
#pragma GCC unroll 8
  for (int i = 0; i < Vectors; ++i) stored::store_vector(d, sums[i], to + i * hn::Lanes(d));
}

template <int Vectors, class From, class D, class To>
HWY_INLINE void sum_down(D d, const Terms<hn::TFromD<D>>& terms, To* to, std::ptrdiff_t at, Lookahead ahead) {
  constexpr std::size_t n = hn::MaxLanes(D());
  const auto row = [&](int k) { return static_cast<const From*>(terms.rows[k]) + at; };
  for (int k = terms.count - ahead.rows; k < terms.count; ++k)
    stored::prefetch<Vectors * n * sizeof(From)>(row(k), ahead.source);
  if (ahead.target != 0) stored::prefetch<Vectors * n * sizeof(To)>(to + at, ahead.target);
  hn::Vec<D> sums[Vectors];
#pragma GCC unroll 8
  for (int i = 0; i < Vectors; ++i)
    sums[i] = hn::Mul(stored::load_vector(d, row(0) + i * n), hn::Set(d, terms.weights[0]));
  for (int k = 1; k < terms.count; ++k) {
#pragma GCC unroll 8
    for (int i = 0; i < Vectors; ++i)
      sums[i] = hn::MulAdd(stored::load_vector(d, row(k) + i * n), hn::Set(d, terms.weights[k]), sums[i]);
  }
  store_all<Vectors>(d, sums, to + at);
}

template <class T, class From, class To>
void down(const Terms<T>& terms, void* target, std::ptrdiff_t count, Lookahead ahead) {
  constexpr std::ptrdiff_t n = lanes_of<T>;
  constexpr int vectors = 8;
  auto* to = static_cast<To*>(target);
  std::ptrdiff_t at = 0;
  for (; at + vectors * n <= count; at += vectors * n)
    sum_down<vectors, From>(Tag<T>(), terms, to, at, ahead);
  for (int k = terms.count - ahead.rows; at < count && k < terms.count; ++k)
    stored::prefetch<1>(static_cast<const From*>(terms.rows[k]) + count - 1, ahead.source);
  for (; count >= n && at < count; at += n)
    sum_down<1, From>(Tag<T>(), terms, to, std::min(at, count - n), {});
  for (; at < count; ++at) sum_down<1, From>(hn::CappedTag<T, 1>(), terms, to, at, {});
}

template <class T>
typename Loops<T>::Down down_between(PixelType from, PixelType to) {
  if (from == to) return down<T, T, T>;
  if constexpr (std::is_same_v<T, float>) {
    if (from == PixelType::u8) return down<T, std::uint8_t, T>;
    if (from == PixelType::u16) return down<T, std::uint16_t, T>;
    if (to == PixelType::u8) return down<T, T, std::uint8_t>;
    if (to == PixelType::u16) return down<T, T, std::uint16_t>;
  }
  return nullptr;
}

/// Lanes of `low` or, if Wide, of `low` followed by `high`.
template <bool Wide, class D, class Indices>
HWY_INLINE hn::Vec<D> look_up(D d, hn::Vec<D> low, [[maybe_unused]] hn::Vec<D> high, Indices at) {
  using T = hn::TFromD<D>;
  if constexpr (lanes_of<T> == 1) {
    return low;
  } else if constexpr (!Wide) {
    return hn::TableLookupLanes(low, hn::IndicesFromVec(d, at));
  } else {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    // Highway has this only from 1.0.5 on.
    if constexpr (sizeof(T) == 4) {
      return {_mm512_permutex2var_ps(low.raw, at.raw, high.raw)};
    } else {
      return {_mm512_permutex2var_pd(low.raw, at.raw, high.raw)};
    }
#else
    const auto last = hn::Set(hn::RebindToSigned<D>(), lanes_of<T> - 1);
    const auto lane = hn::IndicesFromVec(d, hn::And(at, last));
    return hn::IfThenElse(hn::RebindMask(d, hn::Gt(at, last)), hn::TableLookupLanes(high, lane),
                          hn::TableLookupLanes(low, lane));
#endif
  }
}

/// Taps is 0, or else their number, where one table serves them all.
template <class T, bool Wide, int Taps>
void across_tables(const Lookup<T>& lookup, const T* from, T* to, std::ptrdiff_t pitch) {
  constexpr int n = lanes_of<T>;
  const Tag<T> d;
  const hn::RebindToSigned<Tag<T>> di;
  const int taps = Taps > 0 ? Taps : lookup.taps;
  const int served = Taps > 0 ? Taps : lookup.taps_per_table;
  const int channels = lookup.channels;
  const auto* indices = lookup.indices.row();
  const T* weights = lookup.weights.row();
  for (const Group group : lookup.groups) {
    hn::Vec<Tag<T>> sums[rows_at_once], low[rows_at_once], high[rows_at_once];
#pragma GCC unroll 8
    for (auto& sum : sums) sum = hn::Zero(d);
    int k = 0;
    do {
      const T* table = from + group.from + std::ptrdiff_t{k} * channels;
#pragma GCC unroll 8
      for (int row = 0; row < rows_at_once; ++row) {
        low[row] = hn::LoadU(d, table + row * pitch);
        high[row] = hn::LoadU(d, table + row * pitch + n);
      }
      auto at = hn::Load(di, indices);
      const int end = std::min(k + served, taps);
      do {
        const auto weight = hn::LoadU(d, weights);
        const auto counts = hn::Ne(weight, hn::Zero(d));
#pragma GCC unroll 8
        for (int row = 0; row < rows_at_once; ++row)
          sums[row] = hn::MulAdd(hn::IfThenElseZero(counts, look_up<Wide>(d, low[row], high[row], at)),
                                 weight, sums[row]);
        at = hn::Add(at, hn::Set(di, channels));
        weights += group.lanes;
      } while (++k < end);
    } while (k < taps);
#pragma GCC unroll 8
    for (int row = 0; row < rows_at_once; ++row) hn::StoreU(sums[row], d, to + row * pitch);
    indices += n;
    to += group.lanes;
  }
}

template <class T, int Taps = 0>
void across_with(const Lookup<T>& lookup, const T* from, T* to, std::ptrdiff_t pitch) {
  (lookup.wide ? across_tables<T, true, Taps> : across_tables<T, false, Taps>)(lookup, from, to, pitch);
}

template <class T>
void across(const Lookup<T>& lookup, const T* from, T* to, std::ptrdiff_t pitch) {
  if constexpr (std::is_same_v<T, float> && !stored::is_emulated) {
    switch (lookup.taps_per_table == lookup.taps ? lookup.taps : 0) {
      case 2: return across_with<T, 2>(lookup, from, to, pitch);
      case 3: return across_with<T, 3>(lookup, from, to, pitch);
      case 4: return across_with<T, 4>(lookup, from, to, pitch);
      default: break;
    }
  }
  across_with<T>(lookup, from, to, pitch);
}

template <class Stored>
void halve(const std::byte* upper, const std::byte* lower, std::byte* target, std::ptrdiff_t count,
           int channels) {
  constexpr int n = lanes_of<float>;
  const auto down = [&](auto d, std::ptrdiff_t at) HWY_ATTR {
    const auto load = [&](const std::byte* row) HWY_ATTR {
      return stored::load_vector(d, reinterpret_cast<const Stored*>(row) + at);
    };
    return hn::MulAdd(load(lower), hn::Set(d, 0.25F), hn::Mul(load(upper), hn::Set(d, 0.25F)));
  };
  auto* to = reinterpret_cast<Stored*>(target);
  std::ptrdiff_t at = 0;
  if constexpr (n >= 4) {
    const Tag<float> d;
    const hn::RebindToSigned<Tag<float>> di;
    const int step = n - n % channels;
    std::array<std::int32_t, n> firsts{};
    for (int i = 0; i < step; ++i) firsts[i] = 2 * i - i % channels;
    const auto left = hn::LoadU(di, firsts.data());
    const auto right = hn::Add(left, hn::Set(di, channels));
    for (; at + n <= count; at += step) {
      for (const std::byte* row : {upper, lower})
        stored::prefetch<sizeof(Stored) * 2 * n>(row + 2 * at * sizeof(Stored), 2 * (lower - upper));
      const auto low = down(d, 2 * at);
      const auto high = down(d, 2 * at + n);
      stored::store_vector(d, hn::Add(look_up<true>(d, low, high, left), look_up<true>(d, low, high, right)),
                           to + at);
    }
  }
  const hn::CappedTag<float, 1> one;
  for (; at < count; at += channels) {
    for (int i = 0; i < channels; ++i)
      stored::store_vector(one, hn::Add(down(one, 2 * at + i), down(one, 2 * at + channels + i)),
                           to + at + i);
  }
}

void pick_words(std::span<const Group> groups, const std::byte* indices, const std::byte* from,
                std::byte* to) {
  constexpr int n = lanes_of<float>;
  const Tag<float> d;
  const hn::RebindToSigned<Tag<float>> di;
  for (const Group group : groups) {
    const auto* table = reinterpret_cast<const float*>(from) + group.from;
    const auto at = hn::Load(di, reinterpret_cast<const std::int32_t*>(indices));
    hn::StoreU(look_up<true>(d, hn::LoadU(d, table), hn::LoadU(d, table + n), at), d,
               reinterpret_cast<float*>(to));
    indices += sizeof(float) * n;
    to += sizeof(float) * group.lanes;
  }
}

constexpr int byte_lanes = stored::is_emulated ? 1 : 16;

void pick_bytes(std::span<const Group> groups, const std::byte* indices, const std::byte* from,
                std::byte* to) {
  const hn::CappedTag<std::uint8_t, byte_lanes> d;
  const auto load = [&](const std::byte* at)
                        HWY_ATTR { return hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(at)); };
#pragma GCC unroll 4
  for (const Group group : groups) {
    hn::StoreU(hn::TableLookupBytes(load(from + group.from), load(indices)), d,
               reinterpret_cast<std::uint8_t*>(to));
    indices += byte_lanes;
    to += group.lanes;
  }
}

template <class T>
constexpr Loops<T> loops_of{lanes_of<T>, down_between<T>, across<T>};

}  // namespace

cpu::ForBothReals<Loops> own_loops() { return {loops_of<float>, loops_of<double>}; }

Halver own_halver(PixelType type) {
  if (type == PixelType::u8) return halve<std::uint8_t>;
  if (type == PixelType::u16) return halve<std::uint16_t>;
  return type == PixelType::f32 ? halve<float> : nullptr;
}

Picker own_picker(bool in_words) {
  constexpr int n = lanes_of<float>;
  return in_words && n > 1 ? Picker{4, n, 2 * n, pick_words} : Picker{1, byte_lanes, byte_lanes, pick_bytes};
}

}  // namespace glconv::resize::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::resize {

HWY_EXPORT(own_loops);
HWY_EXPORT(own_halver);
HWY_EXPORT(own_picker);

cpu::ForBothReals<Loops> loops() { return HWY_DYNAMIC_DISPATCH(own_loops)(); }
Halver halver(PixelType type) { return HWY_DYNAMIC_DISPATCH(own_halver)(type); }
Picker picker(std::size_t pixel_bytes) { return HWY_DYNAMIC_DISPATCH(own_picker)(pixel_bytes % 4 == 0); }

}  // namespace glconv::resize
#endif
