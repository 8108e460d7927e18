#include "ops/conv/cpu/box/loops.hpp"

#include <algorithm>

#include "core/numbers.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/conv/cpu/box/loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace glconv::conv::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

template <class T>
struct OwnBoxLoops {
  using D = hn::ScalableTag<T>;
  static constexpr std::ptrdiff_t n = HWY_LANES(T);

  static HWY_INLINE hn::Vec<D> load(const T* from) { return hn::LoadU(D(), from); }
  static HWY_INLINE void store(hn::Vec<D> values, T* to) { hn::StoreU(values, D(), to); }

  static HWY_INLINE hn::Vec<D> grown(RunningSum<T> sum, const T* row, T weight, std::ptrdiff_t i) {
    const auto recent = hn::MulAdd(load(row + i), hn::Set(D(), weight), load(sum.recent + i));
    store(recent, sum.recent + i);
    return hn::Add(recent, load(sum.earlier + i));
  }

  static void add_and_keep(RunningSum<T> sum, T* row, T weight, std::ptrdiff_t count) {
    for (std::ptrdiff_t i = 0; i < count; i += n) store(grown(sum, row, weight, i), row + i);
  }

  static void add_and_join(RunningSum<T> sum, const T* row, T weight, const T* kept, T* to,
                           std::ptrdiff_t count) {
    for (std::ptrdiff_t i = 0; i < count; i += n)
      store(hn::Add(grown(sum, row, weight, i), load(kept + i)), to + i);
  }

  template <int Terms, bool Add>
  static void short_comb(const T* from, T* to, std::ptrdiff_t count, std::ptrdiff_t stride) {
#pragma GCC unroll 2
    for (std::ptrdiff_t i = 0; i < count; i += n) {
      auto sum = load(from + i);
#pragma GCC unroll 4
      for (int term = 1; term < Terms; ++term) sum = hn::Add(sum, load(from + i + term * stride));
      store(Add ? hn::Add(sum, load(to + i)) : sum, to + i);
    }
  }

  /// Each sum is the end of one block of terms plus the start of the next, so nothing is ever subtracted.
  template <bool Add>
  static void long_comb(const T* from, T* to, std::ptrdiff_t count, std::ptrdiff_t stride, int terms) {
    const std::ptrdiff_t span = terms * stride;
    for (std::ptrdiff_t block = 0; block < count; block += span) {
      for (std::ptrdiff_t first = block; first < std::min(block + stride, count); first += n) {
        auto sum = hn::Zero(D());
        std::ptrdiff_t i = first + span - stride;
        for (; i >= count; i -= stride) sum = hn::Add(sum, load(from + i));
        for (; i >= first; i -= stride) {
          sum = hn::Add(sum, load(from + i));
          store(Add ? hn::Add(sum, load(to + i)) : sum, to + i);
        }
        sum = hn::Zero(D());
        for (i = first + stride; i < std::min(first + span, count); i += stride) {
          sum = hn::Add(sum, load(from + i + span - stride));
          store(hn::Add(sum, load(to + i)), to + i);
        }
      }
    }
  }

  template <bool Add>
  static void any_comb(const T* from, T* to, std::ptrdiff_t count, std::ptrdiff_t stride, int terms) {
    switch (terms) {
      case 1: return short_comb<1, Add>(from, to, count, stride);
      case 2: return short_comb<2, Add>(from, to, count, stride);
      case 3: return short_comb<3, Add>(from, to, count, stride);
      case 4: return short_comb<4, Add>(from, to, count, stride);
      default: return long_comb<Add>(from, to, count, stride, terms);
    }
  }

  static void comb(const T* from, T* to, std::ptrdiff_t count, std::ptrdiff_t stride, int terms, bool add) {
    (add ? any_comb<true> : any_comb<false>)(from, to, count, stride, terms);
  }

  static BoxLoops<T> get() { return {add_and_keep, add_and_join, comb}; }
};

}  // namespace

cpu::ForBothReals<BoxLoops> own_box_loops() {
  return {OwnBoxLoops<float>::get(), OwnBoxLoops<double>::get()};
}

}  // namespace glconv::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::conv {

HWY_EXPORT(own_box_loops);

cpu::ForBothReals<BoxLoops> box_loops() { return HWY_DYNAMIC_DISPATCH(own_box_loops)(); }

}  // namespace glconv::conv
#endif
