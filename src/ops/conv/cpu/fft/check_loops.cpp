#include "ops/conv/cpu/fft/check_loops.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/conv/cpu/fft/check_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace glconv::conv::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

template <class T>
void measure(const T* rows, std::ptrdiff_t pitch, int height, int count, T gain, Columns<T> columns) {
  const hn::ScalableTag<T> d;
  constexpr int n = HWY_LANES(T);
  // Two vectors at a time, since one would wait for its own sums.
  for (int first = 0; first < count; first += 2 * n) {
    hn::Vec<decltype(d)> peak[2], magnitudes[2], squares[2], sums[2];
#pragma GCC unroll 2
    for (int i = 0; i < 2; ++i) peak[i] = magnitudes[i] = squares[i] = sums[i] = hn::Zero(d);
    const std::array<int, 2> places = {first, first + n < count ? first + n : first};
    const T* row = rows;
    for (int y = 0; y < height; ++y, row += pitch) {
#pragma GCC unroll 2
      for (int i = 0; i < 2; ++i) {
        const auto value = hn::Mul(hn::Load(d, row + places[i]), hn::Set(d, gain));
        peak[i] = hn::Max(peak[i], hn::Abs(value));
        magnitudes[i] = hn::Add(magnitudes[i], hn::Abs(value));
        squares[i] = hn::MulAdd(value, value, squares[i]);
        sums[i] = hn::Add(sums[i], value);
      }
    }
#pragma GCC unroll 2
    for (int i = 0; i < 2; ++i) {
      hn::Store(peak[i], d, columns.peak + places[i]);
      hn::Store(magnitudes[i], d, columns.magnitude_sum + places[i]);
      hn::Store(squares[i], d, columns.square_sum + places[i]);
      hn::Store(sums[i], d, columns.sum + places[i]);
    }
  }
}

template <class T, class Mask>
HWY_INLINE std::uint64_t bits_of(Mask mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(hn::ScalableTag<T>(), mask, bytes.data());
  return HWY_LANES(T) > 8 ? bytes[0] | std::uint64_t{bytes[1]} << 8 : bytes[0];
}

/// Sets the bits of the values that fail the test passes(index).
template <class T, class Test>
HWY_INLINE void mark(int count, std::uint64_t* words, const Test& passes) {
  constexpr int n = HWY_LANES(T);
  const auto bits_at = [&](int index) HWY_ATTR { return bits_of<T>(passes(index)); };
  int first = 0;
  for (; first + 64 <= count; first += 64) {
    std::uint64_t word = 0;
#pragma GCC unroll 16
    for (int i = 0; i < 64; i += n) word |= bits_at(first + i) << i;
    *words++ = ~word;
  }
  if (first == count) return;
  std::uint64_t word = 0;
  for (int i = 0; first + i < count; i += n) word |= bits_at(first + i) << i;
  *words = ~word & ((std::uint64_t{1} << (count - first)) - 1);
}

template <class T>
void mark_reaching(const T* values, const T* limits, int count, std::uint64_t* words) {
  const hn::ScalableTag<T> d;
  mark<T>(count, words,
          [=](int i) HWY_ATTR { return hn::Lt(hn::Abs(hn::Load(d, values + i)), hn::Load(d, limits + i)); });
}

template <class T>
void mark_fractions(const T* values, int count, std::uint64_t* words) {
  const hn::ScalableTag<T> d;
  mark<T>(count, words, [=](int i) HWY_ATTR {
    return hn::Eq(hn::Load(d, values + i), hn::Round(hn::Load(d, values + i)));
  });
}

/// Returns those of the `doubts` about four vectors of sums from `first` on that remain.
template <class T>
HWY_INLINE std::uint64_t hear_block(std::span<const Witness<T>> witnesses, const T* values, const T* sums,
                                    const Demands<T>& demands, int first, std::uint64_t doubts) {
  constexpr int n = HWY_LANES(T);
  constexpr std::size_t at_a_time = 6;
  const hn::ScalableTag<T> d;
  hn::Vec<decltype(d)> peaks[4], magnitudes[4];
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) peaks[i] = magnitudes[i] = hn::Zero(d);
  while (doubts != 0 && !witnesses.empty()) {
    const std::size_t heard = std::min(at_a_time, witnesses.size());
    for (const Witness<T>& witness : witnesses.first(heard)) {
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) {
        const auto seen = hn::Abs(hn::LoadU(d, values + first + witness.offset + i * n));
        peaks[i] = hn::Max(peaks[i], seen);
        magnitudes[i] = hn::MulAdd(seen, hn::Set(d, witness.weight), magnitudes[i]);
      }
    }
    witnesses = witnesses.subspan(heard);
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      const int at = first + i * n;
      const auto large = hn::Or(hn::Ge(hn::Abs(hn::Load(d, sums + at)), hn::Load(d, demands.size + at)),
                                hn::Ge(magnitudes[i], hn::Load(d, demands.magnitudes + at)));
      doubts &= ~(bits_of<T>(hn::And(large, hn::Ge(peaks[i], hn::Load(d, demands.peak + at)))) << i * n);
    }
  }
  return doubts;
}

template <class T>
int hear(std::span<const Witness<T>> witnesses, const T* values, const T* sums, const Demands<T>& demands,
         int count, std::uint64_t* words) {
  constexpr int block = 4 * HWY_LANES(T);
  constexpr std::uint64_t block_bits = ~std::uint64_t{0} >> (64 - block);
  int balance = 0;
  for (int first = 0; first < count; first += 64, ++words) {
    if (*words == 0) continue;
    std::uint64_t left = 0;
    for (int i = 0; i < 64; i += block)
      left |= hear_block(witnesses, values, sums, demands, first + i, *words >> i & block_bits) << i;
    balance += __builtin_popcountll(*words) - 2 * __builtin_popcountll(left);
    *words = left;
  }
  return balance;
}

template <class T>
void copy_marked(const T* from, T* to, int count, const std::uint64_t* words, bool round) {
  const hn::ScalableTag<T> d;
  for (int first = 0; first < count; first += 64) {
    std::uint64_t word = *words++;
    for (int i = first; word != 0; i += HWY_LANES(T), word >>= HWY_LANES(T)) {
      const std::array<std::uint8_t, 8> bytes = {static_cast<std::uint8_t>(word),
                                                 static_cast<std::uint8_t>(word >> 8)};
      auto value = hn::Load(d, from + i);
      // Adding zero turns -0 into 0.
      if (round) value = hn::Add(hn::Round(value), hn::Zero(d));
      hn::Store(hn::IfThenElse(hn::LoadMaskBits(d, bytes.data()), value, hn::Load(d, to + i)), d, to + i);
    }
  }
}

template <class T>
void keep_below(T* values, const T* limits, int count) {
  const hn::ScalableTag<T> d;
  for (int i = 0; i < count; i += HWY_LANES(T)) {
    const auto value = hn::Load(d, values + i);
    hn::Store(hn::IfThenElseZero(hn::Lt(hn::Abs(value), hn::Load(d, limits + i)), value), d, values + i);
  }
}

template <class T>
HWY_INLINE auto nearest_multiples(const T* values, T quantum) {
  const hn::ScalableTag<T> d;
  return hn::Mul(hn::Round(hn::Mul(hn::Load(d, values), hn::Set(d, 1 / quantum))), hn::Set(d, quantum));
}

template <class T>
void split(const T* values, T* multiples, T* rests, int count, T quantum) {
  const hn::ScalableTag<T> d;
  for (int i = 0; i < count; i += HWY_LANES(T)) {
    const auto multiple = nearest_multiples(values + i, quantum);
    hn::Store(hn::Sub(hn::Load(d, values + i), multiple), d, rests + i);
    hn::Store(multiple, d, multiples + i);
  }
}

template <class T>
void add_multiples(const T* values, T* sums, int count, T quantum) {
  const hn::ScalableTag<T> d;
  for (int i = 0; i < count; i += HWY_LANES(T))
    hn::Store(hn::Add(hn::Load(d, sums + i), nearest_multiples(values + i, quantum)), d, sums + i);
}

template <class T>
void snap(T* values, int count, T within) {
  const hn::ScalableTag<T> d;
  for (int i = 0; i < count; i += HWY_LANES(T)) {
    const auto value = hn::Load(d, values + i);
    const auto whole = hn::Add(hn::Round(value), hn::Zero(d));
    hn::Store(hn::IfThenElse(hn::Le(hn::Abs(hn::Sub(value, whole)), hn::Set(d, within)), whole, value), d,
              values + i);
  }
}

template <class T>
constexpr CheckLoops<T> loops{measure<T>,    mark_reaching<T>, mark_fractions<T>, hear<T>, copy_marked<T>,
                              keep_below<T>, split<T>,         add_multiples<T>,  snap<T>};

}  // namespace

cpu::ForBothReals<CheckLoops> own_check_loops() { return {loops<float>, loops<double>}; }

void own_or_shifted(std::uint64_t* to, const std::uint64_t* from, std::ptrdiff_t words,
                    std::ptrdiff_t shift) {
  const hn::ScalableTag<std::uint64_t> d;
  const auto bits = static_cast<int>(shift % 64);
  from += shift / 64;
  for (std::ptrdiff_t i = 0; i < words - shift / 64; i += HWY_LANES(std::uint64_t)) {
    // In two steps, since a shift by 64 is undefined.
    const auto high = hn::ShiftLeftSame(hn::ShiftLeft<1>(hn::LoadU(d, from + i + 1)), 63 - bits);
    const auto moved = hn::Or(hn::ShiftRightSame(hn::LoadU(d, from + i), bits), high);
    hn::StoreU(hn::Or(hn::LoadU(d, to + i), moved), d, to + i);
  }
}

std::int64_t own_count_bits(const std::uint64_t* words, std::ptrdiff_t count) {
  std::int64_t bits = 0;
  for (std::ptrdiff_t i = 0; i < count; ++i) bits += __builtin_popcountll(words[i]);
  return bits;
}

}  // namespace glconv::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::conv {

HWY_EXPORT(own_check_loops);
HWY_EXPORT(own_or_shifted);
HWY_EXPORT(own_count_bits);

cpu::ForBothReals<CheckLoops> check_loops() { return HWY_DYNAMIC_DISPATCH(own_check_loops)(); }

void or_shifted(std::uint64_t* to, const std::uint64_t* from, std::ptrdiff_t words, std::ptrdiff_t shift) {
  HWY_DYNAMIC_DISPATCH(own_or_shifted)(to, from, words, shift);
}

std::int64_t count_bits(const std::uint64_t* words, std::ptrdiff_t count) {
  return HWY_DYNAMIC_DISPATCH(own_count_bits)(words, count);
}

}  // namespace glconv::conv
#endif
