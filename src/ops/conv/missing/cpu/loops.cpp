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
Gap* list_gaps(T* values, int count, const std::uint64_t* words, int row, Tally* tallies, Gap* list) {
  // So many are written whether or not they exist, since a branch for each would often be mispredicted.
  constexpr int unasked = 3;
  constexpr std::uint64_t last_bit = std::uint64_t{1} << (word_bits - 1);
  Gap* end = list;
  for (int first = 0; first < count; first += word_bits, ++words, ++tallies) {
    std::uint64_t word = *words;
    const int missing = std::popcount(word);
    tallies->missing += missing;
    if (missing > most_listed) {
      ++tallies->crowded;
      keep_known(values + first, std::min(word_bits, count - first));
      continue;
    }
#pragma GCC unroll 4
    for (int i = 0; i < unasked; ++i, word &= word - 1)
      end[i] = {first + std::countr_zero(word | last_bit), row};
    for (int i = unasked; word != 0; ++i, word &= word - 1) end[i] = {first + std::countr_zero(word), row};
    end += missing;
  }
  for (; list < end; ++list) values[list->index] = 0;
  return end;
}

template <class T>
void expand_flags(const std::uint64_t* words, int count, T* flags) {
  constexpr int n = HWY_LANES(T);
  const hn::ScalableTag<T> d;
  const hn::RebindToUnsigned<decltype(d)> du;
  const auto own_bit = hn::Shl(hn::Set(du, 1), hn::Iota(du, 0));
  for (int word = 0; word < count; ++word, flags += word_bits) {
#pragma GCC unroll 8
    for (int i = 0; i < word_bits; i += n) {
      const auto bits = hn::Set(du, static_cast<hwy::MakeUnsigned<T>>(words[word] >> i));
      hn::Store(hn::IfThenZeroElse(hn::RebindMask(d, hn::TestBit(bits, own_bit)), hn::Set(d, 1)), d,
                flags + i);
    }
  }
}

/// `Vectors` is how many each row takes, or 0 for any number.
template <class T, bool Separable, int Vectors>
void stamp_as(std::span<const Gap> gaps, int top, const Stamp<T> stamp, Rows<T> lost, int vectors) {
  constexpr int n = HWY_LANES(T);
  const hn::ScalableTag<T> d;
  for (const Gap gap : gaps) {
    // The sums are aligned, and the weights shifted, so that one stamp's stores can feed the next one's
    // loads.
    const int shift = (gap.index - stamp.span) & (n - 1);
    T* const first = lost.first + gap.index - stamp.span - shift;
    const int tap = gap.row - top;
    const T* const weights = stamp.weights - shift + (Separable ? 0 : tap * stamp.pitch);
    hn::Vec<decltype(d)> factors[batch_rows];
#pragma GCC unroll 4
    for (int row = 0; row < batch_rows; ++row)
      factors[row] = hn::Set(d, Separable ? stamp.column[tap - row] : 1);
#pragma GCC unroll 2
    for (int i = 0; i < (Vectors > 0 ? Vectors : vectors) * n; i += n) {
      const auto along = hn::LoadU(d, weights + i);
#pragma GCC unroll 4
      for (int row = 0; row < batch_rows; ++row) {
        T* const at = first + row * lost.pitch + i;
        const auto taken = Separable || row == 0 ? along : hn::LoadU(d, weights - row * stamp.pitch + i);
        hn::Store(hn::MulAdd(taken, factors[row], hn::Load(d, at)), d, at);
      }
    }
  }
}

template <class T>
void stamp(std::span<const Gap> gaps, int top, const Stamp<T>& weights, Rows<T> lost) {
  constexpr int n = HWY_LANES(T);
  const int vectors = (weights.span + n - 1) / n + 1;
  const auto separable = vectors == 2 ? stamp_as<T, true, 2> : stamp_as<T, true, 0>;
  const auto dense = vectors == 2 ? stamp_as<T, false, 2> : stamp_as<T, false, 0>;
  (weights.column != nullptr ? separable : dense)(gaps, top, weights, lost, vectors);
}

template <class T, bool ScalesSums>
bool settle(Rows<T> results, Rows<T> lost, int count, T total, T most) {
  constexpr int n = HWY_LANES(T);
  const hn::ScalableTag<T> d;
  auto largest = hn::Zero(d);
  for (int i = 0; i < count; i += n) {
    const auto upper = hn::Max(hn::Load(d, lost[0] + i), hn::Load(d, lost[1] + i));
    const auto lower = hn::Max(hn::Load(d, lost[2] + i), hn::Load(d, lost[3] + i));
    largest = hn::Max(largest, hn::Max(upper, lower));
  }
  if (!hn::AllTrue(d, hn::Le(largest, hn::Set(d, most)))) return false;
  const auto all = hn::Set(d, total);
  for (int i = 0; i < count; i += n) {
#pragma GCC unroll 4
    for (int row = 0; row < batch_rows; ++row) {
      T* const at = results[row] + i;
      const auto known = hn::Sub(all, hn::Load(d, lost[row] + i));
      hn::StoreU(ScalesSums ? hn::Mul(hn::LoadU(d, at), hn::Div(all, known)) : known, d, at);
      hn::Store(hn::Zero(d), d, lost[row] + i);
    }
  }
  return true;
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
constexpr Loops<T> all_loops{keep_known<T>, flag_known<T>,   find_gaps<T>,     list_gaps<T>, expand_flags<T>,
                             stamp<T>,      settle<T, true>, settle<T, false>, fill<T>, reweight<T>};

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
