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

template <int Vectors, class D, class From, class To>
HWY_INLINE void sum_down(D d, const void* const* rows, const hn::TFromD<D>* weights, int taps, To* to,
                         std::ptrdiff_t at) {
  const std::size_t n = hn::Lanes(d);
  const auto load = [&](int k, int i) HWY_ATTR {
    return stored::load_vector(d, static_cast<const From*>(rows[k]) + at + i * n);
  };
  hn::Vec<D> sums[Vectors];
#pragma GCC unroll 8
  for (int i = 0; i < Vectors; ++i) sums[i] = hn::Mul(load(0, i), hn::Set(d, weights[0]));
  for (int k = 1; k < taps; ++k) {
#pragma GCC unroll 8
    for (int i = 0; i < Vectors; ++i) sums[i] = hn::MulAdd(load(k, i), hn::Set(d, weights[k]), sums[i]);
  }
#pragma GCC unroll 8
  for (int i = 0; i < Vectors; ++i) stored::store_vector(d, sums[i], to + at + i * n);
}

template <class T, class From, class To>
void down(const void* const* rows, const T* weights, int taps, void* target, std::ptrdiff_t count) {
  constexpr std::ptrdiff_t n = lanes_of<T>;
  constexpr int vectors = 8;
  using One = hn::CappedTag<T, 1>;
  auto* to = static_cast<To*>(target);
  std::ptrdiff_t at = 0;
  for (; at + vectors * n <= count; at += vectors * n)
    sum_down<vectors, Tag<T>, From>({}, rows, weights, taps, to, at);
  for (; count >= n && at < count; at += n)
    sum_down<1, Tag<T>, From>({}, rows, weights, taps, to, std::min(at, count - n));
  for (; at < count; ++at) sum_down<1, One, From>({}, rows, weights, taps, to, at);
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

template <class T, bool Wide>
void across_tables(const Lookup<T>& lookup, const T* from, T* to, std::ptrdiff_t pitch) {
  constexpr int n = lanes_of<T>;
  const Tag<T> d;
  const hn::RebindToSigned<Tag<T>> di;
  const int taps = lookup.taps;
  const int served = lookup.taps_per_table;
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

template <class T>
void across(const Lookup<T>& lookup, const T* from, T* to, std::ptrdiff_t pitch) {
  (lookup.wide ? across_tables<T, true> : across_tables<T, false>)(lookup, from, to, pitch);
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

Picker own_picker(bool in_words) {
  constexpr int n = lanes_of<float>;
  return in_words && n > 1 ? Picker{4, n, 2 * n, pick_words} : Picker{1, byte_lanes, byte_lanes, pick_bytes};
}

}  // namespace glconv::resize::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::resize {

HWY_EXPORT(own_loops);
HWY_EXPORT(own_picker);

cpu::ForBothReals<Loops> loops() { return HWY_DYNAMIC_DISPATCH(own_loops)(); }
Picker picker(std::size_t pixel_bytes) { return HWY_DYNAMIC_DISPATCH(own_picker)(pixel_bytes % 4 == 0); }

}  // namespace glconv::resize
#endif
