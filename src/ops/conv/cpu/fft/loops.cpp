#include "ops/conv/cpu/fft/loops.hpp"

#include <cmath>
#include <numbers>

#include "cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/conv/cpu/fft/loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Every lane of a vector belongs to a transform of its own, so butterflies need no shuffles.

HWY_BEFORE_NAMESPACE();
namespace glconv::conv::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

template <class T>
using Vector = hn::Vec<hn::ScalableTag<T>>;

template <class T>
HWY_INLINE Vector<T> all(T value) {
  return hn::Set(hn::ScalableTag<T>(), value);
}

template <class T>
struct Complex {
  Vector<T> re;
  Vector<T> im;

  HWY_INLINE Complex operator+(Complex z) const { return {hn::Add(re, z.re), hn::Add(im, z.im)}; }
  HWY_INLINE Complex operator-(Complex z) const { return {hn::Sub(re, z.re), hn::Sub(im, z.im)}; }
  HWY_INLINE Complex operator*(Complex z) const {
    return {hn::NegMulAdd(im, z.im, hn::Mul(re, z.re)), hn::MulAdd(im, z.re, hn::Mul(re, z.im))};
  }
  HWY_INLINE Complex times(T factor) const { return {hn::Mul(re, all(factor)), hn::Mul(im, all(factor))}; }
  HWY_INLINE Complex plus(T factor, Complex z) const {
    return {hn::MulAdd(z.re, all(factor), re), hn::MulAdd(z.im, all(factor), im)};
  }
  HWY_INLINE Complex plus_i(Complex z) const { return {hn::Sub(re, z.im), hn::Add(im, z.re)}; }
  HWY_INLINE Complex minus_i(Complex z) const { return {hn::Add(re, z.im), hn::Sub(im, z.re)}; }
  /// A forward transform between two swaps is an inverse one.
  HWY_INLINE Complex swapped() const { return {im, re}; }
};

/// The points of one vector of transforms.
template <class T>
struct Line {
  T* re;
  T* im;
  std::ptrdiff_t stride;

  HWY_INLINE Complex<T> get(std::ptrdiff_t at) const {
    const hn::ScalableTag<T> d;
    return {hn::Load(d, re + at * stride), hn::Load(d, im + at * stride)};
  }
  HWY_INLINE void set(std::ptrdiff_t at, Complex<T> z) const {
    const hn::ScalableTag<T> d;
    hn::Store(z.re, d, re + at * stride);
    hn::Store(z.im, d, im + at * stride);
  }
  HWY_INLINE Line from(std::ptrdiff_t at) const { return {re + at * stride, im + at * stride, stride}; }
  HWY_INLINE Line swapped() const { return {im, re, stride}; }
};

template <class T>
Line<T> packed_line(T* values) {
  return {values, values + HWY_LANES(T), std::ptrdiff_t{2} * HWY_LANES(T)};
}

/// The compiler folds these, once the loops around them are unrolled.
template <class T>
HWY_INLINE T cos_of(int part, int whole) {
  return std::cos(2 * std::numbers::pi_v<long double> * part / whole);
}
template <class T>
HWY_INLINE T sin_of(int part, int whole) {
  return std::sin(2 * std::numbers::pi_v<long double> * part / whole);
}

/// The discrete Fourier transform of N points in registers.
template <int N, class T>
HWY_INLINE void dft(Complex<T>* x) {
  constexpr int half = N / 2;
  if constexpr (N % 2 == 0) {
    Complex<T> even[half];
    Complex<T> odd[half];
#pragma GCC unroll 8
    for (std::ptrdiff_t k = 0; k < half; ++k) even[k] = x[2 * k], odd[k] = x[2 * k + 1];
    dft<half>(even);
    dft<half>(odd);
#pragma GCC unroll 8
    for (int k = 0; k < half; ++k) {
      if (4 * k == N) {
        x[k] = even[k].minus_i(odd[k]), x[k + half] = even[k].plus_i(odd[k]);
      } else {
        const Complex<T> turned =
            k == 0 ? odd[k] : odd[k] * Complex<T>{all(cos_of<T>(k, N)), all(sin_of<T>(-k, N))};
        x[k] = even[k] + turned, x[k + half] = even[k] - turned;
      }
    }
  } else if constexpr (N > 1) {
    Complex<T> sum[half + 1];
    Complex<T> difference[half + 1];
    const Complex<T> first = x[0];
#pragma GCC unroll 2
    for (int j = 1; j <= half; ++j)
      sum[j] = x[j] + x[N - j], difference[j] = x[j] - x[N - j], x[0] = x[0] + sum[j];
#pragma GCC unroll 2
    for (int k = 1; k <= half; ++k) {
      Complex<T> cosines = first.plus(cos_of<T>(k, N), sum[1]);
      Complex<T> sines = difference[1].times(sin_of<T>(k, N));
#pragma GCC unroll 2
      for (int j = 2; j <= half; ++j) {
        cosines = cosines.plus(cos_of<T>(j * k, N), sum[j]);
        sines = sines.plus(sin_of<T>(j * k, N), difference[j]);
      }
      x[k] = cosines.minus_i(sines), x[N - k] = cosines.plus_i(sines);
    }
  }
}

/// What the next rows will multiply, which lies beyond the second-level cache. It is fetched bit by bit
/// during the butterflies, in which memory would idle. Two counters cost less there than a Fetcher.
template <class T>
struct Ahead {
  const T* values = nullptr;
  const T* factors = nullptr;
  const T* values_end = nullptr;
  const T* factors_end = nullptr;

  template <int Vectors>
  HWY_INLINE void step() {
    fetch<Vectors>(values, values_end);
    fetch<(Vectors + 1) / 2>(factors, factors_end);
  }
  template <int Vectors>
  static HWY_INLINE void fetch(const T*& from, const T* end) {
    constexpr std::ptrdiff_t count = Vectors * HWY_LANES(T);
    if (end - from < count) return;
#pragma GCC unroll 8
    for (std::ptrdiff_t i = 0; i < count; i += 64 / sizeof(T)) __builtin_prefetch(from + i, 0, 2);
    from += count;
  }
};

/// One pass over `points`. On a swapped line, the `Undo` form undoes the other.
template <int Radix, bool Undo, class T>
HWY_NOINLINE HWY_FLATTEN void butterflies(Line<T> line, int points, int span, const T* twiddles,
                                          Ahead<T>* ahead) {
  const std::ptrdiff_t step = span / Radix;
  Ahead<T> next = ahead != nullptr ? *ahead : Ahead<T>();
  for (int first = 0; first < points; first += span) {
    const T* factors = twiddles;
    for (int j = 0; j < step; ++j, factors += std::ptrdiff_t{2} * (Radix - 1)) {
      const Line<T> legs = line.from(first + j);
      Complex<T> x[Radix];
#pragma GCC unroll 8
      for (int k = 0; k < Radix; ++k) x[k] = legs.get(k * step);
      next.template step<Radix>();
      if constexpr (!Undo) dft<Radix>(x);
#pragma GCC unroll 8
      for (int k = 1; k < Radix; ++k)
        x[k] = x[k] * Complex<T>{all(factors[2 * k - 2]), all(factors[2 * k - 1])};
      if constexpr (Undo) dft<Radix>(x);
#pragma GCC unroll 8
      for (int k = 0; k < Radix; ++k) legs.set(k * step, x[k]);
    }
  }
  if (ahead != nullptr) *ahead = next;
}

template <bool Undo, class T>
void run_pass(Line<T> line, int points, const typename FftAxis<T>::Pass& pass, Ahead<T>* ahead = nullptr) {
  const T* twiddles = pass.twiddles.data();
  switch (pass.radix) {
    case 2: return butterflies<2, Undo>(line, points, pass.span, twiddles, ahead);
    case 3: return butterflies<3, Undo>(line, points, pass.span, twiddles, ahead);
    case 4: return butterflies<4, Undo>(line, points, pass.span, twiddles, ahead);
    case 5: return butterflies<5, Undo>(line, points, pass.span, twiddles, ahead);
    case 6: return butterflies<6, Undo>(line, points, pass.span, twiddles, ahead);
    default: return butterflies<8, Undo>(line, points, pass.span, twiddles, ahead);
  }
}

template <class T>
HWY_NOINLINE HWY_FLATTEN void leaves(Line<T> line, int points) {
  for (int first = 0; first < points; first += fft_leaf) {
    const Line<T> leaf = line.from(first);
    Complex<T> x[fft_leaf];
#pragma GCC unroll 16
    for (int k = 0; k < fft_leaf; ++k) x[k] = leaf.get(k);
    dft<fft_leaf>(x);
#pragma GCC unroll 16
    for (int k = 0; k < fft_leaf; ++k) leaf.set(k, x[k]);
  }
}

/// A point, swapped, times that of a packed spectrum.
template <Symmetry Of, class T>
HWY_INLINE Complex<T> product(Complex<T> z, const T* spectrum, std::ptrdiff_t at) {
  if constexpr (Of == Symmetry::none) return z.swapped() * packed_line(const_cast<T*>(spectrum)).get(at);
  const Vector<T> factor = hn::Load(hn::ScalableTag<T>(), spectrum + at * HWY_LANES(T));
  if constexpr (Of == Symmetry::even) return {hn::Mul(z.im, factor), hn::Mul(z.re, factor)};
  return {hn::Neg(hn::Mul(z.re, factor)), hn::Mul(z.im, factor)};
}

/// Multiplies by the spectrum's conjugate and transforms back. The lines are packed: with a stride that is
/// not a constant, their addresses would crowd the registers.
template <bool Forward, Symmetry Of, class T>
HWY_NOINLINE HWY_FLATTEN void product_leaves(T* from, T* to, int points, const T* spectrum) {
  for (std::ptrdiff_t first = 0; first < points; first += fft_leaf) {
    Complex<T> x[fft_leaf];
#pragma GCC unroll 16
    for (int k = 0; k < fft_leaf; ++k) x[k] = packed_line(from).get(first + k);
    if constexpr (Forward) dft<fft_leaf>(x);
#pragma GCC unroll 16
    for (int k = 0; k < fft_leaf; ++k) x[k] = product<Of>(x[k], spectrum, first + k);
    dft<fft_leaf>(x);
#pragma GCC unroll 16
    for (int k = 0; k < fft_leaf; ++k) packed_line(to).set(first + k, x[k].swapped());
  }
}

/// Long lines are split depth first, so that the inner passes find their points in the first-level cache.
constexpr int part_points(int points, int radix) { return points > 256 ? points / radix : points; }

enum class Way { forward, back, there_and_back };

template <class T>
void transform_line(Way way, const FftAxis<T>& axis, Line<T> line, Line<T> spectrum, int points,
                    std::size_t level = 0) {
  if (level == axis.passes.size()) {
    if (way == Way::there_and_back)
      return product_leaves<true, Symmetry::none>(line.re, line.re, points, spectrum.re);
    return leaves(way == Way::back ? line.swapped() : line, points);
  }
  const auto& pass = axis.passes[level];
  if (way != Way::back) run_pass<false>(line, points, pass);
  const int part = part_points(points, pass.radix);
  for (int first = 0; first < points; first += part)
    transform_line(way, axis, line.from(first), spectrum.from(first), part, level + 1);
  if (way != Way::forward) run_pass<true>(line.swapped(), points, pass);
}

/// The way back for packed points that went forward earlier, and lie elsewhere.
template <Symmetry Of, class T>
void product_back(const FftAxis<T>& axis, Line<T> earlier, const T* spectrum, Line<T> line, int points,
                  Ahead<T>& ahead, std::size_t level = 0) {
  if (level == axis.passes.size()) return product_leaves<false, Of>(earlier.re, line.re, points, spectrum);
  const auto& pass = axis.passes[level];
  const int part = part_points(points, pass.radix);
  for (std::ptrdiff_t first = 0; first < points; first += part) {
    product_back<Of>(axis, earlier.from(first), spectrum + first * fft_parts(Of) * HWY_LANES(T),
                     line.from(first), part, ahead, level + 1);
  }
  run_pass<true>(line.swapped(), points, pass, &ahead);
}

template <class T>
void store_peaks(Line<T> line, int points, T* peaks) {
  Complex<T> peak{all(T{0}), all(T{0})};
  for (int i = 0; i < points; ++i) {
    const Complex<T> z = line.get(i);
    peak = {hn::Max(peak.re, hn::Abs(z.re)), hn::Max(peak.im, hn::Abs(z.im))};
  }
  hn::Store(hn::Max(peak.re, peak.im), hn::ScalableTag<T>(), peaks);
}

template <class T>
void transform_columns(Way way, const FftTile<T>& tile, int pixels) {
  for (int first = 0; first < pixels * tile.lanes; first += HWY_LANES(T)) {
    const Line<T> column{tile.values + first, tile.values + tile.pitch + first, 2 * tile.pitch};
    transform_line(way, *tile.down, column, column, tile.down->size);
    if (way == Way::back && tile.peaks != nullptr) store_peaks(column, tile.down->size, tile.peaks + first);
  }
}

/// Turns a square of vectors: from(i) and to(i) are the addresses of its rows before and after.
template <class T, class From, class To>
HWY_INLINE void transpose(const From& from, const To& to) {
  constexpr std::ptrdiff_t n = HWY_LANES(T);
  const hn::ScalableTag<T> d;
  Vector<T> rows[n];
#pragma GCC unroll 16
  for (int i = 0; i < n; ++i) rows[i] = hn::Load(d, from(i));
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
  for (std::size_t round = 0; round < hwy::CeilLog2(n); ++round) {
    Vector<T> dealt[n];
#pragma GCC unroll 8
    for (std::ptrdiff_t i = 0; i < n / 2; ++i) {
      dealt[i] = hn::ConcatEven(d, rows[2 * i + 1], rows[2 * i]);
      dealt[i + n / 2] = hn::ConcatOdd(d, rows[2 * i + 1], rows[2 * i]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < n; ++i) rows[i] = dealt[i];
  }
#endif
#pragma GCC unroll 16
  for (int i = 0; i < n; ++i) hn::Store(rows[i], d, to(i));
}

/// Moves a vector's worth of rows between the tile and one packed line per lane. So the lanes are taken apart
/// at no cost.
template <bool ToLines, class T>
HWY_NOINLINE HWY_FLATTEN void exchange_rows(const FftTile<T>& tile, int top, int pixels, T* lines) {
  constexpr int n = HWY_LANES(T);
  const std::ptrdiff_t pitch = tile.pitch;
  const int lanes = tile.lanes;
  const std::ptrdiff_t line_pitch = (std::ptrdiff_t{tile.across->size} + 1) * 2 * n;
  T* const rows = tile.values + pitch * 2 * top;
  int lane = 0;
  for (int first = 0; first < pixels * lanes; first += n) {
    T* points[n];
#pragma GCC unroll 16
    for (T*& point : points) {
      point = lines + lane * line_pitch;
      if (++lane == lanes) lane = 0, lines += std::ptrdiff_t{2} * n;
    }
    for (std::ptrdiff_t part = 0; part < 2; ++part) {
      const auto in_tile = [&](std::ptrdiff_t i) { return rows + (2 * i + part) * pitch + first; };
      const auto in_lines = [&](std::ptrdiff_t i) { return points[i] + part * n; };
      if constexpr (ToLines) {
        transpose<T>(in_tile, in_lines);
      } else {
        transpose<T>(in_lines, in_tile);
      }
    }
  }
}

/// The first lane of the vector of rows from `top` on.
template <class T>
Line<T> spectrum_rows(const T* spectrum, int top, int width, int lanes = 1) {
  return packed_line(const_cast<T*>(spectrum) + fft_spectrum_values(width, top, lanes));
}

template <class T>
void transform(const FftTile<T>& tile, T* spectrum) {
  const int width = tile.across->size;
  transform_columns(Way::forward, tile, width);
  for (int top = 0; top < tile.down->size; top += HWY_LANES(T)) {
    const Line<T> lines = spectrum_rows(spectrum, top, width, tile.lanes);
    exchange_rows<true>(tile, top, width, lines.re);
    for (std::ptrdiff_t lane = 0; lane < tile.lanes; ++lane) {
      const Line<T> line = lines.from(lane * (width + 1));
      transform_line(Way::forward, *tile.across, line, line, width);
    }
  }
}

template <class T>
void transform_symmetric(const FftTile<T>& tile, Symmetry symmetry, T* spectrum) {
  const int width = tile.across->size;
  const Line<T> line = packed_line(tile.lines);
  transform_columns(Way::forward, tile, width);
  for (int top = 0; top < tile.down->size; top += HWY_LANES(T)) {
    exchange_rows<true>(tile, top, width, line.re);
    transform_line(Way::forward, *tile.across, line, line, width);
    T* const kept = spectrum + fft_spectrum_values(width, top, 1, symmetry);
    for (std::ptrdiff_t i = 0; i < width; ++i) {
      const Complex<T> z = line.get(i);
      hn::Store(symmetry == Symmetry::even ? z.re : z.im, hn::ScalableTag<T>(), kept + i * HWY_LANES(T));
    }
  }
}

template <class T>
void correlate(const FftTile<T>& tile, const T* spectrum, int kept_pixels) {
  const int width = tile.across->size;
  transform_columns(Way::forward, tile, width);
  for (int top = 0; top < tile.down->size; top += HWY_LANES(T)) {
    const Line<T> factors = spectrum_rows(spectrum, top, width);
    exchange_rows<true>(tile, top, width, tile.lines);
    for (std::ptrdiff_t lane = 0; lane < tile.lanes; ++lane) {
      const Line<T> line = packed_line(tile.lines).from(lane * (width + 1));
      transform_line(Way::there_and_back, *tile.across, line, factors, width);
    }
    exchange_rows<false>(tile, top, kept_pixels, tile.lines);
  }
  transform_columns(Way::back, tile, kept_pixels);
}

template <Symmetry Of, class T>
void rows_back(const FftTile<T>& tile, const T* values, const T* spectrum, int kept_pixels) {
  constexpr int rows = HWY_LANES(T);
  const int width = tile.across->size;
  const std::ptrdiff_t value_count = fft_spectrum_values(width, rows, tile.lanes);
  const std::ptrdiff_t factor_count = fft_spectrum_values(width, rows, 1, Of);
  for (int top = 0; top < tile.down->size; top += rows, values += value_count, spectrum += factor_count) {
    Ahead<T> ahead;
    if (top + rows < tile.down->size)
      ahead = {values + value_count, spectrum + factor_count, values + 2 * value_count,
               spectrum + 2 * factor_count};
    for (std::ptrdiff_t lane = 0; lane < tile.lanes; ++lane) {
      const std::ptrdiff_t first = lane * (width + 1);
      product_back<Of>(*tile.across, spectrum_rows(values, 0, width).from(first), spectrum,
                       packed_line(tile.lines).from(first), width, ahead);
    }
    exchange_rows<false>(tile, top, kept_pixels, tile.lines);
  }
}

template <class T>
void correlate_spectra(const FftTile<T>& tile, const T* values, const T* spectrum, Symmetry symmetry,
                       int kept_pixels) {
  constexpr std::array by_symmetry = {rows_back<Symmetry::none, T>, rows_back<Symmetry::even, T>,
                                      rows_back<Symmetry::odd, T>};
  by_symmetry[static_cast<int>(symmetry)](tile, values, spectrum, kept_pixels);
  transform_columns(Way::back, tile, kept_pixels);
}

template <class T>
void correlate_both(const FftTile<T>& first, const FftTile<T>& second,
                    const std::array<const T*, 3>& spectra) {
  const int width = first.across->size;
  const auto tiles = {&first, &second};
  for (const FftTile<T>* tile : tiles) transform_columns(Way::forward, *tile, width);
  for (int top = 0; top < first.down->size; top += HWY_LANES(T)) {
    const auto factors = [&](int i) HWY_ATTR { return spectrum_rows(spectra[i], top, width); };
    for (const FftTile<T>* tile : tiles) exchange_rows<true>(*tile, top, width, tile->lines);
    for (std::ptrdiff_t lane = 0; lane < first.lanes; ++lane) {
      const Line<T> a = packed_line(first.lines).from(lane * (width + 1));
      const Line<T> b = packed_line(second.lines).from(lane * (width + 1));
      for (const Line<T> line : {a, b}) transform_line(Way::forward, *first.across, line, line, width);
      for (int i = 0; i < width; ++i) {
        const Complex<T> point = a.get(i).swapped();
        a.set(i, (point * factors(0).get(i)).swapped());
        b.set(i, (b.get(i).swapped() * factors(1).get(i) + point * factors(2).get(i)).swapped());
      }
      for (const Line<T> line : {a, b}) transform_line(Way::back, *first.across, line, line, width);
    }
    for (const FftTile<T>* tile : tiles) exchange_rows<false>(*tile, top, width, tile->lines);
  }
  for (const FftTile<T>* tile : tiles) transform_columns(Way::back, *tile, width);
}

template <class T>
HWY_FLATTEN void sum_spectra(std::span<T* const> piled, const T* factors, int taps, std::ptrdiff_t count,
                             T* scratch) {
  constexpr std::ptrdiff_t point = 2 * HWY_LANES(T);
  constexpr int group =
      HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_NEON ? spectra_at_once : spectra_at_once / 2;
  constexpr std::ptrdiff_t line = 64 / sizeof(T);
  const auto planes = static_cast<int>(piled.size());
  const int outputs = planes - taps + 1;
  const Line<T> column = packed_line(scratch);
  for (std::ptrdiff_t at = 0; at < count; at += point, factors += taps * point) {
    // There are more spectra than the processor follows by itself.
    for (int plane = 0; plane < planes; ++plane) {
      column.set(plane, packed_line(piled[plane] + at).get(0));
      for (std::ptrdiff_t i = 0; i < point; i += line) __builtin_prefetch(piled[plane] + at + 2 * point + i);
    }
    for (int first = 0; first < outputs; first += group) {
      Complex<T> sums[group];
#pragma GCC unroll 8
      for (Complex<T>& sum : sums) sum = {all(T{0}), all(T{0})};
      for (int k = 0; k < taps; ++k) {
        const Complex<T> factor = packed_line(const_cast<T*>(factors)).get(k);
        const Line<T> window = column.from(first + k);
#pragma GCC unroll 8
        for (int i = 0; i < group; ++i) {
          Complex<T> value = window.get(i);
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
          // Or else GCC loads each for both of its multiplications.
          asm("" : "+v"(value.re.raw), "+v"(value.im.raw));
#endif
          sums[i] = {hn::MulAdd(value.im, factor.im, hn::MulAdd(value.re, factor.re, sums[i].re)),
                     hn::NegMulAdd(value.re, factor.im, hn::MulAdd(value.im, factor.re, sums[i].im))};
        }
      }
#pragma GCC unroll 8
      for (int i = 0; i < group; ++i) {
        if (first + i < outputs) packed_line(piled[first + i] + at).set(0, sums[i]);
      }
    }
  }
}

template <class T>
void transform_back(const FftTile<T>& tile, T* spectrum) {
  const int width = tile.across->size;
  for (int top = 0; top < tile.down->size; top += HWY_LANES(T)) {
    const Line<T> line = spectrum_rows(spectrum, top, width);
    transform_line(Way::back, *tile.across, line, line, width);
    exchange_rows<false>(tile, top, width, line.re);
  }
  transform_columns(Way::back, tile, width);
}

template <class T>
constexpr FftLoops<T> loops{
    transform<T>,      transform_symmetric<T>, correlate<T>,      correlate_spectra<T>,
    correlate_both<T>, sum_spectra<T>,         transform_back<T>, HWY_LANES(T)};

}  // namespace

cpu::ForBothReals<FftLoops> own_fft_loops() { return {loops<float>, loops<double>}; }

}  // namespace glconv::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::conv {

HWY_EXPORT(own_fft_loops);

cpu::ForBothReals<FftLoops> fft_loops() { return HWY_DYNAMIC_DISPATCH(own_fft_loops)(); }

}  // namespace glconv::conv
#endif
