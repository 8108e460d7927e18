#include "ops/edge_preserving/bilateral_loops.hpp"

#include <array>

#include "core/numbers.hpp"
#include "ops/edge_preserving/spec.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/edge_preserving/bilateral_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace glconv::edge_preserving::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

/// Of 2^x between -1/2 and 1/2, from the highest power down: to 3e-6 for floats, and Taylor's for doubles.
template <class T>
constexpr auto exp2_terms() {
  if constexpr (sizeof(T) == 4) {
    return std::array{9.5700968e-3F, 5.5917860e-2F, 2.4024745e-1F, 6.9312181e-1F, 9.9999926e-1F};
  } else {
    std::array<T, 13> terms{};
    terms.back() = 1;
    for (std::size_t power = 1; power < terms.size(); ++power)
      terms[terms.size() - 1 - power] =
          terms[terms.size() - power] * std::numbers::ln2 / static_cast<T>(power);
    return terms;
  }
}

template <class T>
struct OwnLoops {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr int lanes = hn::MaxLanes(D());

  static HWY_INLINE V all(double value) { return hn::Set(D(), static_cast<T>(value)); }
  static HWY_INLINE V load(const T* from) { return hn::LoadU(D(), from); }

  template <int Count, class Use>
  static HWY_INLINE void each(Use use) {
#pragma GCC unroll 16
    for (int i = 0; i < Count; ++i) use(i);
  }

  /// For exponents within the normal range. The vectors go in step, since each alone would wait for itself.
  template <int Vectors>
  static HWY_INLINE void exp2(V (&values)[Vectors]) {
    const hn::RebindToSigned<D> di;
    constexpr int digits = std::numeric_limits<T>::digits - 1;
    constexpr auto terms = exp2_terms<T>();
    // Adding this leaves the nearest whole number in the lowest bits.
    const V rounder = all(1.5 * static_cast<double>(std::int64_t{1} << digits));
    V rounded[Vectors];
    V rest[Vectors];
    each<Vectors>([&](int v) HWY_ATTR { rounded[v] = hn::Add(values[v], rounder); });
    each<Vectors>([&](int v) HWY_ATTR { rest[v] = hn::Sub(values[v], hn::Sub(rounded[v], rounder)); });
    each<terms.size()>([&](int i) HWY_ATTR {
      each<Vectors>([&](int v) HWY_ATTR {
        values[v] = i == 0 ? all(terms[0]) : hn::MulAdd(values[v], rest[v], all(terms[i]));
      });
    });
    each<Vectors>([&](int v) HWY_ATTR {
      values[v] = hn::BitCast(
          D(), hn::Add(hn::BitCast(di, values[v]), hn::ShiftLeft<digits>(hn::BitCast(di, rounded[v]))));
    });
  }

  template <bool IsTame>
  static HWY_INLINE V difference(V to, V from, V scale) {
    return IsTame ? hn::Sub(to, from) : hn::Mul(hn::Sub(to, from), scale);
  }

  /// Of the pixels from `own` on for those from `other` on. With no `Colors`, there may be any number.
  template <int Colors, bool IsTame>
  static HWY_NOINLINE void weigh(const Layout<T>& layout, const T* own, const T* other, int pixels,
                                 T by_distance, T* weights) {
    constexpr int vectors = 4;
    const std::ptrdiff_t step = layout.channel_step;
    const int colors = Colors > 0 ? Colors : layout.colors;
    const V scale = all(layout.scale);
    const V factor = IsTame ? hn::Mul(scale, scale) : all(1);
    const V least = all(Spec::least_exponent);
    for (std::ptrdiff_t x = 0; x < pixels; x += std::ptrdiff_t{vectors} * lanes) {
      const auto apart = [&](int c, int v) HWY_ATTR {
        return difference<IsTame>(load(other + c * step + x + v * lanes),
                                  load(own + c * step + x + v * lanes), scale);
      };
      V exponents[vectors];
      each<vectors>([&](int v) HWY_ATTR { exponents[v] = hn::Mul(apart(0, v), apart(0, v)); });
#pragma GCC unroll 2
      for (int c = 1; c < colors; ++c)
        each<vectors>([&](int v)
                          HWY_ATTR { exponents[v] = hn::MulAdd(apart(c, v), apart(c, v), exponents[v]); });
      V powers[vectors];
      each<vectors>([&](int v) HWY_ATTR {
        exponents[v] = hn::NegMulAdd(exponents[v], factor, all(by_distance));
        powers[v] = IsTame ? hn::Max(exponents[v], least) : exponents[v];
      });
      exp2(powers);
      each<vectors>([&](int v) HWY_ATTR {
        hn::Store(IsTame ? powers[v] : hn::IfThenElseZero(hn::Gt(exponents[v], least), powers[v]), D(),
                  weights + x + v * lanes);
      });
    }
  }

  /// What one row's pixels have for partners: `length` values that are `direction` apart, and their weights.
  struct Partners {
    const T* values;
    std::ptrdiff_t direction;
    const T* weights;
    std::ptrdiff_t weight_step;
    std::ptrdiff_t length;
  };

  /// The row of sums after those of the colours gets the weights, if it `adds_weights`.
  template <int Colors, Summing summing>
  static HWY_NOINLINE void add_partners(const Layout<T> layout, const Row<T> row, const Partners partners,
                                        bool adds_weights) {
    constexpr int vectors = Colors == 1 ? 4 : 2;
    const V scale = all(layout.scale);
    for (std::ptrdiff_t x = 0; x < layout.pixels; x += std::ptrdiff_t{vectors} * lanes) {
      const auto place = [&](int i) { return i / vectors * layout.channel_step + x + i % vectors * lanes; };
      V centres[Colors * vectors];
      V sums[(Colors + 1) * vectors];
      each<Colors * vectors>([&](int i) HWY_ATTR { centres[i] = load(row.source + place(i)); });
      each<(Colors + 1) * vectors>([&](int i) HWY_ATTR { sums[i] = all(0); });
      for (std::ptrdiff_t k = 0; k < partners.length; ++k) {
        each<vectors>([&](int v) HWY_ATTR {
          const V weight = load(partners.weights + k * partners.weight_step + place(v));
          each<Colors>([&](int c) HWY_ATTR {
            const int i = c * vectors + v;
            V term = load(partners.values + k * partners.direction + place(i));
            if (summing != Summing::values)
              term = difference<summing != Summing::guarded>(term, centres[i], scale);
            if (summing == Summing::guarded) term = hn::IfThenElseZero(hn::Gt(weight, all(0)), term);
            sums[i] = hn::MulAdd(weight, term, sums[i]);
          });
          sums[Colors * vectors + v] = hn::Add(sums[Colors * vectors + v], weight);
        });
      }
      each<(Colors + 1) * vectors>([&](int i) HWY_ATTR {
        if (adds_weights || i < Colors * vectors)
          hn::StoreU(hn::Add(load(row.sums + place(i)), sums[i]), D(), row.sums + place(i));
      });
    }
  }

  template <int Colors, Summing summing>
  static void add_pairs_of(const Layout<T>& layout, Row<T> own, Row<T> other, Chord<T> chord) {
    constexpr int at_once = std::max(Colors, 1);
    const auto length = static_cast<int>(chord.exponents.size());
    // The weights start at this pixel of the first row, and go on as far as either row needs them.
    const int first = -round_up(std::max(0, chord.first + length - 1), lanes);
    const int count = layout.pixels + std::max(0, -chord.first) - first;
    for (int i = 0; i < length; ++i) {
      weigh<Colors, summing != Summing::guarded>(layout, own.source + first,
                                                 other.source + first + chord.first + i, count,
                                                 chord.exponents[i], layout.weights + i * layout.weight_step);
    }
    const T* const weights = layout.weights - first;
    for (int left = layout.colors; left > 0; left -= at_once) {
      add_partners<at_once, summing>(
          layout, own, {other.source + chord.first, 1, weights, layout.weight_step, length}, left == at_once);
      add_partners<at_once, summing>(
          layout, other,
          {own.source - chord.first, -1, weights - chord.first, layout.weight_step - 1, length},
          left == at_once);
      for (Row<T>* row : {&own, &other})
        *row = {row->source + layout.channel_step, row->sums + layout.channel_step};
    }
  }

  template <Summing summing>
  static auto adder_for(int colors) {
    return colors == 1   ? add_pairs_of<1, summing>
           : colors == 3 ? add_pairs_of<3, summing>
                         : add_pairs_of<0, summing>;
  }

  static void add_pairs(const Layout<T>& layout, Row<T> own, Row<T> other, Chord<T> chord) {
    const auto add = layout.summing == Summing::guarded  ? add_pairs_of<0, Summing::guarded>
                     : layout.summing == Summing::values ? adder_for<Summing::values>(layout.colors)
                                                         : adder_for<Summing::differences>(layout.colors);
    add(layout, own, other, chord);
  }

  static void finish(const Layout<T>& given, Row<T> row) {
    const Layout<T> layout = given;
    const V unit = all(layout.summing == Summing::guarded ? 1 / layout.scale : 1);
    const std::ptrdiff_t weights = layout.colors * layout.channel_step;
    for (std::ptrdiff_t x = 0; x < layout.pixels; x += lanes) {
      const V share = hn::Div(unit, hn::Add(load(row.sums + weights + x), all(1)));
      for (std::ptrdiff_t at = x; at < x + weights; at += layout.channel_step) {
        const V own =
            layout.summing == Summing::values ? hn::Mul(load(row.source + at), share) : load(row.source + at);
        hn::StoreU(hn::MulAdd(load(row.sums + at), share, own), D(), row.sums + at);
      }
    }
  }

  /// NaN where some channel is, and else Inf where some channel is.
  static HWY_INLINE V worst_at(const Layout<T>& layout, const T* pixel) {
    V worst = all(0);
    for (int c = 0; c < layout.colors; ++c)
      worst = hn::MulAdd(hn::Abs(load(pixel + c * layout.channel_step)), all(0x1p-20), worst);
    return worst;
  }

  static void treat_gaps(const Layout<T>& layout, Row<T> row, std::span<const Tap<T>> taps, Missing missing) {
    for (std::ptrdiff_t x = 0; x < layout.pixels; x += lanes) {
      auto is_gap = hn::IsNaN(worst_at(layout, row.source + x));
      if (missing == Missing::spread) {
        for (const Tap<T> tap : taps)
          is_gap = hn::Or(is_gap, hn::IsNaN(worst_at(layout, row.source + x + tap.offset)));
      }
      for (int c = 0; c < layout.colors && !hn::AllFalse(D(), is_gap); ++c) {
        T* const result = row.sums + c * layout.channel_step + x;
        const V own = load(result);
        hn::StoreU(missing == Missing::spread
                       ? hn::IfThenElse(is_gap, all(NAN), own)
                       : hn::IfThenElse(hn::IsNaN(own), mean_of_known(layout, row.source + x, taps, c), own),
                   D(), result);
      }
    }
  }

  /// By distance alone.
  static HWY_INLINE V mean_of_known(const Layout<T>& layout, const T* pixel, std::span<const Tap<T>> taps,
                                    int channel) {
    V sum = all(0);
    V total = all(0);
    for (const Tap<T> tap : taps) {
      const auto is_known = hn::Lt(worst_at(layout, pixel + tap.offset), all(INFINITY));
      V power[] = {all(tap.exponent)};
      exp2(power);
      const V weight = hn::IfThenElseZero(is_known, power[0]);
      const V value = hn::IfThenElseZero(is_known, load(pixel + channel * layout.channel_step + tap.offset));
      total = hn::Add(total, weight);
      // Unlike a sum, a running mean cannot overflow.
      const V share = hn::IfThenElseZero(is_known, hn::Div(weight, total));
      sum = hn::MulAdd(value, share, hn::NegMulAdd(sum, share, sum));
    }
    return hn::IfThenElse(hn::Gt(total, all(0)), sum, all(NAN));
  }

  static T largest_magnitude(const T* values, std::ptrdiff_t count) {
    const hn::RebindToSigned<D> di;
    // As integers, NaN is the largest.
    auto largest = hn::Zero(di);
    for (std::ptrdiff_t i = 0; i < count; i += lanes) {
      const V some =
          hn::IfThenElseZero(hn::FirstN(D(), std::min<std::ptrdiff_t>(count - i, lanes)), load(values + i));
      largest = hn::Max(largest, hn::BitCast(di, hn::Abs(some)));
    }
    return hn::GetLane(hn::BitCast(D(), hn::MaxOfLanes(di, largest)));
  }

  static Loops<T> get() { return {add_pairs, finish, treat_gaps, largest_magnitude}; }
};

}  // namespace

cpu::ForBothReals<Loops> own_loops() { return {OwnLoops<float>::get(), OwnLoops<double>::get()}; }

}  // namespace glconv::edge_preserving::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::edge_preserving {

HWY_EXPORT(own_loops);

cpu::ForBothReals<Loops> bilateral_loops() { return HWY_DYNAMIC_DISPATCH(own_loops)(); }

}  // namespace glconv::edge_preserving
#endif
