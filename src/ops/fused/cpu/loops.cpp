#include "ops/fused/cpu/loops.hpp"

#include <algorithm>

#include "cpu/srgb.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/fused/cpu/loops.cpp"
#include <hwy/foreach_target.h>

#include "ops/fused/cpu/math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace glconv::fused::HWY_NAMESPACE {
namespace {

using program::Code;

template <class T>
struct OwnLoops : Math<T> {
  using M = Math<T>;
  using D = typename M::D;
  using V = typename M::V;
  static constexpr std::ptrdiff_t lanes = HWY_LANES(T);

  /// Quick functions make two vectors a turn.
  template <int Vectors, class Function>
  static HWY_INLINE void cover(const Batch<T>& batch, const Function& function) {
    const auto [a, b, c] = batch.arguments;
    const std::ptrdiff_t count = batch.count;
    for (int row = 0; row < batch_rows; ++row) {
      batch.fetcher->step();
      const T* const from[] = {a.rows[row] + a.first, b.rows[row] + b.first, c.rows[row] + c.first};
      T* const to = batch.results + row * batch.pitch;
      for (std::ptrdiff_t i = 0; i < count; i += Vectors * lanes) {
        const T* const at[] = {from[0] + (i & a.mask), from[1] + (i & b.mask), from[2] + (i & c.mask)};
#pragma GCC unroll 2
        for (std::ptrdiff_t k = 0; k < Vectors * lanes; k += lanes) {
          hn::StoreU(
              function(hn::LoadU(D(), at[0] + k), hn::LoadU(D(), at[1] + k), hn::LoadU(D(), at[2] + k)), D(),
              to + i + k);
        }
      }
    }
  }

  template <Code code>
  static HWY_INLINE V result_of(V a, V b, V c) {
    if constexpr (code == Code::negate) return hn::Neg(a);
    if constexpr (code == Code::abs) return hn::Abs(a);
    if constexpr (code == Code::floor) return hn::Floor(a);
    if constexpr (code == Code::round) return hn::Round(a);
    if constexpr (code == Code::sqrt) return hn::Sqrt(a);
    if constexpr (code == Code::exp) return M::exp(a);
    if constexpr (code == Code::log) return M::log(a);
    if constexpr (code == Code::sin) return M::template wave<false>(a);
    if constexpr (code == Code::cos) return M::template wave<true>(a);
    if constexpr (code == Code::is_nan) return M::one_if(M::is_nan(a));
    if constexpr (code == Code::add) return hn::Add(a, b);
    if constexpr (code == Code::subtract) return hn::Sub(a, b);
    if constexpr (code == Code::multiply) return hn::Mul(a, b);
    if constexpr (code == Code::divide) return hn::Div(a, b);
    if constexpr (code == Code::min) return M::min(a, b);
    if constexpr (code == Code::max) return M::max(a, b);
    if constexpr (code == Code::hypot) return M::hypot(a, b);
    if constexpr (code == Code::atan2) return M::atan2(a, b);
    if constexpr (code == Code::less) return M::one_if(hn::Lt(a, b));
    if constexpr (code == Code::less_equal) return M::one_if(hn::Le(a, b));
    if constexpr (code == Code::equal) return M::one_if(hn::Eq(a, b));
    if constexpr (code == Code::select) return hn::IfThenElse(hn::Eq(a, M::all(0)), c, b);
  }

  template <Code code>
  static void plain(const Batch<T>& batch) {
    constexpr bool is_long = (code >= Code::exp && code <= Code::cos) || code == Code::atan2;
    cover<is_long ? 1 : 2>(batch, [](V a, V b, V c) HWY_ATTR { return result_of<code>(a, b, c); });
  }

  template <Extra extra>
  static void combined(const Batch<T>& batch) {
    cover<2>(batch, [](V a, V b, V c) HWY_ATTR {
      if constexpr (extra == Extra::copy) return a;
      if constexpr (extra == Extra::multiply_add) return hn::MulAdd(a, b, c);
      if constexpr (extra == Extra::multiply_subtract) return hn::MulSub(a, b, c);
      if constexpr (extra == Extra::subtract_product) return hn::NegMulAdd(a, b, c);
    });
  }

  static void curve(const Batch<T>& batch) {
    combined<Extra::copy>(batch);
    const bool decodes = batch.instruction->code == Code::decode_srgb;
    const Tone tone{.curve = decodes ? Curve::decode_srgb : Curve::encode_srgb,
                    .white = batch.instruction->value};
    for (int row = 0; row < (batch.pitch == 0 ? 1 : batch_rows); ++row)
      cpu::apply_curve(tone, {}, batch.results + row * batch.pitch, batch.count);
  }

  static void position(const Batch<T>& batch) {
    const bool across = batch.instruction->channel == 0;
    for (int row = 0; row < batch_rows; ++row) {
      for (int i = 0; i < batch.count; i += lanes) {
        hn::StoreU(
            across ? hn::Add(hn::Iota(D(), 0), M::all(batch.position.x + i)) : M::all(batch.position.y + row),
            D(), batch.results + row * batch.pitch + i);
      }
    }
  }

  static void noise(const Batch<T>& batch) {
    const hn::Rebind<std::int32_t, D> di;
    const hn::Rebind<std::uint32_t, D> du;
    const auto mixed = [du](auto bits) HWY_ATTR {
      bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<16>(bits)), hn::Set(du, 0x85ebca6bU));
      bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<13>(bits)), hn::Set(du, 0xc2b2ae35U));
      return hn::Xor(bits, hn::ShiftRight<16>(bits));
    };
    const Rows<T> seeds = batch.arguments[0];
    const auto stream =
        hn::Set(du, 0x9e3779b9U * (batch.instruction->index + 1U) + 0x632be5abU * batch.plane);
    for (int row = 0; row < batch_rows; ++row) {
      auto key = stream;
      auto of_row = stream;
      for (int i = 0; i < batch.count; i += lanes) {
        if (i == 0 || seeds.mask != 0) {
          const V seed = hn::LoadU(D(), seeds.rows[row] + seeds.first + i);
          const V number = hn::IfThenElseZero(hn::Lt(hn::Abs(seed), M::all(0x1p31)), seed);
          if constexpr (sizeof(T) == 4) key = hn::BitCast(du, hn::ConvertTo(di, number));
          if constexpr (sizeof(T) == 8) key = hn::BitCast(du, hn::DemoteTo(di, number));
          key = mixed(hn::Add(mixed(key), stream));
          of_row = mixed(hn::Add(key, hn::Set(du, batch.position.y + row)));
        }
        const auto column = hn::Add(hn::Iota(du, 0), hn::Set(du, batch.position.x + i));
        const auto bits =
            hn::BitCast(di, hn::ShiftRight<8>(mixed(hn::Xor(mixed(hn::Add(of_row, column)), key))));
        V value;
        if constexpr (sizeof(T) == 4) value = hn::ConvertTo(D(), bits);
        if constexpr (sizeof(T) == 8) value = hn::PromoteTo(D(), bits);
        hn::StoreU(hn::Mul(value, M::all(0x1p-24)), D(), batch.results + row * batch.pitch + i);
      }
    }
  }

  static void fetch(const Batch<T>& batch) {
    const T* const values = batch.table + batch.instruction->channel;
    const Size size = batch.table_size;
    const int channels = batch.table_channels;
    cover<1>(batch, [=](V column, V row, V) HWY_ATTR {
      const hn::RebindToSigned<D> di;
      const auto clamped = [](V place, int length) HWY_ATTR {
        return hn::Min(hn::IfThenElseZero(hn::Gt(place, M::all(0)), place), M::all(length - 1));
      };
      column = clamped(column, size.width);
      row = clamped(row, size.height);
      if constexpr (sizeof(T) == 8) {
        const V index = hn::Mul(hn::MulAdd(row, M::all(size.width), column), M::all(channels));
        return hn::GatherIndex(D(), values, hn::ConvertTo(di, index));
      } else {
        const auto pixel =
            hn::Add(hn::Mul(hn::ConvertTo(di, row), hn::Set(di, size.width)), hn::ConvertTo(di, column));
        return hn::GatherIndex(D(), values, hn::Mul(pixel, hn::Set(di, channels)));
      }
    });
  }

  static Loop<T> for_code(Code code) {
    switch (code) {
#define GLCONV_PLAIN(name) \
  case Code::name: return plain<Code::name>
      GLCONV_PLAIN(negate);
      GLCONV_PLAIN(abs);
      GLCONV_PLAIN(floor);
      GLCONV_PLAIN(round);
      GLCONV_PLAIN(sqrt);
      GLCONV_PLAIN(exp);
      GLCONV_PLAIN(log);
      GLCONV_PLAIN(sin);
      GLCONV_PLAIN(cos);
      GLCONV_PLAIN(is_nan);
      GLCONV_PLAIN(add);
      GLCONV_PLAIN(subtract);
      GLCONV_PLAIN(multiply);
      GLCONV_PLAIN(divide);
      GLCONV_PLAIN(min);
      GLCONV_PLAIN(max);
      GLCONV_PLAIN(hypot);
      GLCONV_PLAIN(atan2);
      GLCONV_PLAIN(less);
      GLCONV_PLAIN(less_equal);
      GLCONV_PLAIN(equal);
      GLCONV_PLAIN(select);
#undef GLCONV_PLAIN
      case Code::decode_srgb:
      case Code::encode_srgb: return curve;
      case Code::position: return position;
      case Code::noise: return noise;
      case Code::fetch: return fetch;
      default: return nullptr;
    }
  }

  static Loop<T> for_extra(Extra extra) {
    constexpr std::array<Loop<T>, 4> all = {combined<Extra::copy>, combined<Extra::multiply_add>,
                                            combined<Extra::multiply_subtract>,
                                            combined<Extra::subtract_product>};
    return all[static_cast<std::size_t>(extra)];
  }

  template <int Taps>
  static void sum_some_taps(const Batch<T>& batch, const Tap<T>* taps, bool add) {
    const Rows<T> source = batch.arguments[0];
    const std::ptrdiff_t count = batch.count;
    V weights[Taps];
    for (int tap = 0; tap < Taps; ++tap) weights[tap] = M::all(taps[tap].weight);
    for (int row = 0; row < batch_rows; ++row) {
      batch.fetcher->step();
      const T* from[Taps];
#pragma GCC unroll 6
      for (int tap = 0; tap < Taps; ++tap)
        from[tap] = source.rows[row + taps[tap].y] + source.first + taps[tap].x;
      T* const to = batch.results + row * batch.pitch;
      for (std::ptrdiff_t i = 0; i < count; i += lanes) {
        V sum = add ? hn::LoadU(D(), to + i) : M::all(0);
#pragma GCC unroll 6
        for (int tap = 0; tap < Taps; ++tap)
          sum = hn::MulAdd(hn::LoadU(D(), from[tap] + i), weights[tap], sum);
        hn::StoreU(sum, D(), to + i);
      }
    }
  }

  static void sum_taps(const Batch<T>& batch, std::span<const Tap<T>> taps, bool add) {
    constexpr std::array by_count = {sum_some_taps<1>, sum_some_taps<2>, sum_some_taps<3>,
                                     sum_some_taps<4>, sum_some_taps<5>, sum_some_taps<most_taps_at_once>};
    by_count[taps.size() - 1](batch, taps.data(), add);
  }

  /// Each row of the source is summed once for the whole batch.
  template <bool SkipsRow, bool SkipsColumn>
  static void sum_square_without(const Batch<T>& batch, const std::array<T, 3>& column,
                                 const std::array<T, 3>& row) {
    const std::ptrdiff_t count = batch.count;
    const std::ptrdiff_t pitch = batch.pitch;
    T* const to = batch.results;
    const V across[] = {M::all(row[0]), M::all(row[1]), M::all(row[2])};
    const V down[] = {M::all(column[0]), M::all(column[1]), M::all(column[2])};
    const T* from[batch_rows + 2];
    std::copy_n(batch.arguments[0].rows, batch_rows + 2, from);
    const std::ptrdiff_t part = round_up<std::ptrdiff_t>(count / batch_rows, lanes);
    for (std::ptrdiff_t first = 0; first < count; first += part) {
      batch.fetcher->step();
      for (std::ptrdiff_t i = first; i < std::min(first + part, count); i += lanes) {
        V sums[batch_rows + 2];
#pragma GCC unroll 6
        for (int y = 0; y < batch_rows + 2; ++y) {
          sums[y] = hn::MulAdd(hn::LoadU(D(), from[y] + i + 2), across[2],
                               hn::Mul(hn::LoadU(D(), from[y] + i), across[0]));
          if (!SkipsColumn) sums[y] = hn::MulAdd(hn::LoadU(D(), from[y] + i + 1), across[1], sums[y]);
          if (y < 2) continue;
          const V outer = hn::MulAdd(sums[y], down[2], hn::Mul(sums[y - 2], down[0]));
          hn::StoreU(SkipsRow ? outer : hn::MulAdd(sums[y - 1], down[1], outer), D(),
                     to + (y - 2) * pitch + i);
        }
      }
    }
  }

  static void sum_square(const Batch<T>& batch, const std::array<T, 3>& column, const std::array<T, 3>& row) {
    constexpr std::array by_zeros = {sum_square_without<false, false>, sum_square_without<false, true>,
                                     sum_square_without<true, false>, sum_square_without<true, true>};
    by_zeros[(column[1] == 0 ? 2 : 0) + (row[1] == 0 ? 1 : 0)](batch, column, row);
  }

  template <Code code>
  static void fold_taps(const Batch<T>& batch, std::span<const Tap<T>> taps) {
    const Rows<T> source = batch.arguments[0];
    for (int row = 0; row < batch_rows; ++row) {
      batch.fetcher->step();
      T* const to = batch.results + row * batch.pitch;
      for (std::ptrdiff_t i = 0; i < batch.count; i += 2 * lanes) {
        V left = M::all(code == Code::max ? -INFINITY : INFINITY);
        V right = left;
        for (const Tap<T>& tap : taps) {
          const T* const from = source.rows[row + tap.y] + source.first + tap.x + i;
          left = result_of<code>(left, hn::LoadU(D(), from), left);
          right = result_of<code>(right, hn::LoadU(D(), from + lanes), right);
        }
        hn::StoreU(left, D(), to + i);
        hn::StoreU(right, D(), to + i + lanes);
      }
    }
  }

  static void extreme_of_taps(const Batch<T>& batch, std::span<const Tap<T>> taps, bool greatest) {
    (greatest ? fold_taps<Code::max> : fold_taps<Code::min>)(batch, taps);
  }

  static void split(const T* from, std::span<T* const> to, int pixels) {
    const auto channels = std::ssize(to);
    for (std::ptrdiff_t x = 0; channels <= 4 && x < pixels; x += lanes) {
      V v[4] = {};
      if (channels == 2) hn::LoadInterleaved2(D(), from + 2 * x, v[0], v[1]);
      if (channels == 3) hn::LoadInterleaved3(D(), from + 3 * x, v[0], v[1], v[2]);
      if (channels == 4) hn::LoadInterleaved4(D(), from + 4 * x, v[0], v[1], v[2], v[3]);
#pragma GCC unroll 4
      for (int channel = 0; channel < 4; ++channel) {
        if (channel < channels) hn::StoreU(v[channel], D(), to[channel] + x);
      }
    }
    for (std::ptrdiff_t channel = 0; channels > 4 && channel < channels; ++channel) {
      for (std::ptrdiff_t x = 0; x < pixels; ++x) to[channel][x] = from[x * channels + channel];
    }
  }

  static void merge(std::span<T* const> from, T* to, int pixels) {
    const auto channels = std::ssize(from);
    for (std::ptrdiff_t x = 0; channels <= 4 && x < pixels; x += lanes) {
      const auto at = [&](int channel) HWY_ATTR { return hn::LoadU(D(), from[channel] + x); };
      if (channels == 2) hn::StoreInterleaved2(at(0), at(1), D(), to + 2 * x);
      if (channels == 3) hn::StoreInterleaved3(at(0), at(1), at(2), D(), to + 3 * x);
      if (channels == 4) hn::StoreInterleaved4(at(0), at(1), at(2), at(3), D(), to + 4 * x);
    }
    for (std::ptrdiff_t channel = 0; channels > 4 && channel < channels; ++channel) {
      for (std::ptrdiff_t x = 0; x < pixels; ++x) to[x * channels + channel] = from[channel][x];
    }
  }

  static Loops<T> table() {
    return {for_code, for_extra, sum_taps, sum_square, extreme_of_taps, split, merge};
  }
};

}  // namespace

cpu::ForBothReals<Loops> own_loops() { return {OwnLoops<float>::table(), OwnLoops<double>::table()}; }

}  // namespace glconv::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::fused {

HWY_EXPORT(own_loops);

cpu::ForBothReals<Loops> loops() { return HWY_DYNAMIC_DISPATCH(own_loops)(); }

}  // namespace glconv::fused
#endif
