#include "ops/conv/missing/cpu/loops.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "ops/conv/cpu/sums.hpp"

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
HWY_INLINE void keep_known(T* values, std::ptrdiff_t count) {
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
HWY_INLINE std::uint64_t word_at(const T* values) {
  constexpr int n = HWY_LANES(T);
  const hn::ScalableTag<T> d;
  std::uint64_t known = 0;
#pragma GCC unroll 8
  for (int i = 0; i < word_bits; i += n) {
    const auto value = hn::LoadU(d, values + i);
    std::array<std::uint8_t, 8> bytes;
    std::conditional_t<(n > 8), std::uint16_t, std::uint8_t> bits = 0;
    hn::StoreMaskBits(d, hn::Eq(value, value), bytes.data());
    std::memcpy(&bits, bytes.data(), sizeof bits);
    known |= std::uint64_t{bits} << i;
  }
  return ~known;
}

template <class T>
bool find_gaps(const T* values, int count, std::uint64_t* words) {
  std::uint64_t any = 0;
  for (int i = 0; i + word_bits <= count; i += word_bits) any |= * words++ = word_at(values + i);
  const int rest = count % word_bits;
  if (rest == 0) return any != 0;
  *words = count > word_bits ? word_at(values + count - word_bits) >> (word_bits - rest) : 0;
  for (int i = 0; count < word_bits && i < count; ++i) *words |= std::uint64_t{std::isnan(values[i])} << i;
  return (any | *words) != 0;
}

template <class T>
Tally list_gaps(T* values, int count, std::span<const std::uint64_t> words, int row, const Tally* before,
                Tally* after, Gap* list) {
  // So many are written whether or not they exist, since a branch for each would often be mispredicted.
  constexpr int unasked = 2;
  constexpr std::uint64_t last_bit = std::uint64_t{1} << (word_bits - 1);
  Gap* end = list;
  int crowded = 0;
  for (int index = 0; index < std::ssize(words); ++index) {
    const int first = index * word_bits;
    std::uint64_t word = words[index];
    const int missing = std::popcount(word);
    after[index] = {before[index].missing + missing, before[index].crowded};
    if (missing > most_listed) [[unlikely]] {
      ++after[index].crowded;
      ++crowded;
      keep_known(values + first, std::min(word_bits, count - first));
      continue;
    }
#pragma GCC unroll 4
    for (int i = 0; i < unasked; ++i, word &= word - 1)
      end[i] = {first + std::countr_zero(word | last_bit), row};
    for (int i = unasked; word != 0; ++i, word &= word - 1) end[i] = {first + std::countr_zero(word), row};
    end += missing;
  }
  for (const Gap gap : std::span(list, end)) values[gap.index] = 0;
  return {static_cast<int>(end - list), crowded};
}

/// Calls step(index, mask) for each vector's worth of a word's bits.
template <class T, class Step>
HWY_INLINE void each_mask(std::uint64_t word, const Step& step) {
  const hn::ScalableTag<T> d;
  const hn::RebindToUnsigned<decltype(d)> du;
  const auto own_bit = hn::Shl(hn::Set(du, 1), hn::Iota(du, 0));
#pragma GCC unroll 8
  for (int i = 0; i < word_bits; i += HWY_LANES(T))
    step(i,
         hn::RebindMask(d, hn::TestBit(hn::Set(du, static_cast<hwy::MakeUnsigned<T>>(word >> i)), own_bit)));
}

template <class T>
void expand_flags(const std::uint64_t* words, int count, T* flags) {
  const hn::ScalableTag<T> d;
  for (int word = 0; word < count; ++word, flags += word_bits) {
    each_mask<T>(words[word], [=](int i, auto is_missing) HWY_ATTR {
      hn::Store(hn::IfThenZeroElse(is_missing, hn::Set(d, 1)), d, flags + i);
    });
  }
}

template <class T>
void mark_missing(std::uint64_t word, T* values) {
  const hn::ScalableTag<T> d;
  each_mask<T>(word, [=](int i, auto is_missing) HWY_ATTR {
    const auto nan = hn::Set(d, std::numeric_limits<T>::quiet_NaN());
    hn::StoreU(hn::IfThenElse(is_missing, nan, hn::LoadU(d, values + i)), d, values + i);
  });
}

template <class T>
constexpr int block = 2 * HWY_LANES(T);

template <class T>
void sort_gaps(std::span<const Gap> gaps, int span, const GapRings& given) {
  constexpr int shift = std::countr_zero(unsigned{block<T>});
  const GapRings rings = given;
  const int further = (span + block<T> - 1) >> shift;
  for (const Gap gap : gaps) {
    const int first = (gap.index - span) >> shift;
    const int last = gap.index >> shift;
    for (int ring = last - further; ring <= last; ++ring) {
      // Without a branch, since the first is as likely to be reached as not.
      rings.gaps[ring * rings.pitch + (rings.ends[ring] & rings.mask)] = gap;
      rings.ends[ring] += ring >= first ? 1 : 0;
    }
  }
}

/// Sums the stamps of one block in registers.
template <class T, bool Separable, class Vector>
HWY_INLINE void add_stamps(const Stamp<T>& stamp, const GapRings& rings, int top, int first,
                           Vector (&lost)[2 * batch_rows]) {
  constexpr int n = HWY_LANES(T);
  const hn::ScalableTag<T> d;
  const unsigned ring = static_cast<unsigned>(first) / block<T>;
  const Gap* const gaps = rings.gaps + ring * rings.pitch;
  const T* const under_first = stamp.weights + first + stamp.span;
  for (unsigned i = rings.starts[ring], end = rings.ends[ring]; i != end; ++i) {
    const Gap gap = gaps[i & rings.mask];
    const std::ptrdiff_t tap = std::ptrdiff_t{gap.row} - top;
    const T* const weights = under_first - gap.index;
#pragma GCC unroll 4
    for (int row = 0; row < batch_rows; ++row) {
      const T* const along = Separable ? weights : weights + (tap - row) * stamp.pitch;
      const auto factor = hn::Set(d, Separable ? stamp.column[tap - row] : 1);
      lost[2 * row] = hn::MulAdd(hn::LoadU(d, along), factor, lost[2 * row]);
      lost[2 * row + 1] = hn::MulAdd(hn::LoadU(d, along + n), factor, lost[2 * row + 1]);
    }
  }
}

template <class T, bool ScalesSums, bool Separable>
HWY_NOINLINE int settle_blocks(const Stamp<T> stamp, const GapRings rings, int top, int first, int end,
                               T most, Rows<T> results) {
  constexpr int n = HWY_LANES(T);
  const hn::ScalableTag<T> d;
  const auto total = hn::Set(d, stamp.total);
  for (; first < end; first += block<T>) {
    hn::Vec<decltype(d)> lost[2 * batch_rows];
#pragma GCC unroll 8
    for (auto& sum : lost) sum = hn::Zero(d);
    add_stamps<T, Separable>(stamp, rings, top, first, lost);
    const auto upper = hn::Max(hn::Max(lost[0], lost[1]), hn::Max(lost[2], lost[3]));
    const auto lower = hn::Max(hn::Max(lost[4], lost[5]), hn::Max(lost[6], lost[7]));
    if (!hn::AllTrue(d, hn::Le(hn::Max(upper, lower), hn::Set(d, most)))) break;
#pragma GCC unroll 8
    for (int i = 0; i < 2 * batch_rows; ++i) {
      T* const at = results[i / 2] + first + i % 2 * n;
      const auto known = hn::Sub(total, lost[i]);
      hn::StoreU(ScalesSums ? hn::Mul(hn::LoadU(d, at), hn::Div(total, known)) : known, d, at);
    }
  }
  return first;
}

template <class T, bool ScalesSums>
int settle(const Stamp<T>& stamp, const GapRings& rings, int top, int first, int end, T most,
           Rows<T> results) {
  return stamp.column != nullptr
             ? settle_blocks<T, ScalesSums, true>(stamp, rings, top, first, end, most, results)
             : settle_blocks<T, ScalesSums, false>(stamp, rings, top, first, end, most, results);
}

template <class T>
void fill(Rows<T> rows, int count, T value) {
  const hn::ScalableTag<T> d;
  for (int i = 0; i < count; i += HWY_LANES(T)) {
#pragma GCC unroll 4
    for (int row = 0; row < batch_rows; ++row) hn::StoreU(hn::Set(d, value), d, rows[row] + i);
  }
}

template <class T>
void reweight(T* sums, const T* weights, const T* centres, T total, std::ptrdiff_t count) {
  each_vector<T>(count, [=](auto d, auto i) HWY_ATTR {
    const auto sum = hn::LoadU(d, sums + i);
    const auto weight = hn::LoadU(d, weights + i);
    const auto all = hn::Set(d, total);
    // Exact sums stay exact where nothing is missing.
    const auto result = hn::IfThenElse(hn::Eq(weight, all), sum, hn::Mul(hn::Div(sum, weight), all));
    auto is_known = hn::Gt(weight, hn::Zero(d));
    if (centres != nullptr) is_known = hn::AndNot(hn::IsNaN(hn::LoadU(d, centres + i)), is_known);
    hn::StoreU(hn::IfThenElse(is_known, result, hn::Set(d, std::numeric_limits<T>::quiet_NaN())), d,
               sums + i);
  });
}

template <class T>
constexpr Loops<T> all_loops{keep_known<T>,   flag_known<T>,    find_gaps<T>, list_gaps<T>,
                             expand_flags<T>, mark_missing<T>,  block<T>,     sort_gaps<T>,
                             settle<T, true>, settle<T, false>, fill<T>,      reweight<T>};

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
