#include "ops/conv/gl/fft_tables.hpp"

#include <limits>
#include <numbers>

#include <unsupported/Eigen/FFT>

#include "core/accuracy.hpp"
#include "core/parallel.hpp"
#include "ops/conv/error_budget.hpp"

namespace glconv::conv {
namespace {

template <class Real>
using Line = std::vector<std::complex<Real>>;

/// The first half of each row's spectrum, which is all that real weights need.
template <class Real>
std::vector<Line<Real>> row_spectra(const Kernel& taps, int side) {
  Eigen::FFT<Real> fft({}, Eigen::FFT<Real>::HalfSpectrum);
  std::vector<Line<Real>> rows(taps.height());
  std::vector<Real> row(side);
  for (int y = 0; y < taps.height(); ++y) {
    for (int x = 0; x < taps.width(); ++x) row[x] = taps.at(x, y);
    fft.fwd(rows[y], row);
  }
  return rows;
}

constexpr int head_values = 12 + 4 * fft_most_witnesses;

/// What comes before the twiddle factors.
template <class Wide>
std::vector<double> head_of(const Spec& spec, FftShape shape) {
  using Limits = std::numeric_limits<Wide>;
  const TransformError error(spec.taps, shape.type);
  const ErrorBudget budget(spec);
  const Size taps = spec.taps.size();
  const std::vector<Tap> witnesses =
      witness_taps({{taps.width, taps.height * taps.depth}, spec.taps.weights()},
                   std::clamp<std::int64_t>(taps.volume() / 32, 16, fft_most_witnesses));
  const auto area = static_cast<double>(shape.area());
  const double largest = Limits::max() / (4 * area * std::max(budget.weight, 1.0));
  // A device may flush any number on the way that is below the normal range.
  const double floor = 16 * area * taps.depth * std::max(budget.weight, 1.0) * Limits::min();
  std::vector<double> head = {error.of_input_mean,
                              error.of_input_rms,
                              error.of_output_peak,
                              floor,
                              budget.of_peak,
                              budget.of_peak * budget.weight,
                              std::isinf(budget.of_sum) ? 0 : budget.of_sum,
                              std::min(budget.slack, 1e20),
                              spec.has_exact_sums() ? accuracy_rule(spec.arithmetic).exact_below : 0,
                              std::ilogb(largest) + Limits::max_exponent - 2.0,
                              spec.weights.non_negative ? smallest_non_zero(spec.taps.weights()) : 0,
                              static_cast<double>(witnesses.size())};
  for (const Tap& tap : witnesses) {
    const std::div_t place = std::div(tap.y, taps.height);
    head.insert(head.end(), {1.0 * tap.x, 1.0 * place.rem, tap.weight, 1.0 * place.quot});
  }
  return head;
}

/// For one plane of taps that have `depth`: its factors for the mean and the rms, and its heaviest weight.
std::array<double, 4> plane_factors(const Kernel& plane, int depth, PixelType transform) {
  const TransformError error(plane, transform);
  const std::vector<Tap> heaviest = witness_taps(plane, 1);
  // Summing the planes adds a rounding for every four. At the worst all go one way, but only in the mean.
  return {error.of_input_mean * (2 + depth / 16.0), error.of_input_rms * std::sqrt(1 + depth / 64.0),
          heaviest.empty() ? 0 : std::abs(heaviest.front().weight), 0};
}

template <class Wide>
void fill_spectrum(const Kernel& taps, FftShape shape, std::complex<Wide>* points) {
  // The spectrum is worked out with more digits than it is kept with.
  using Real = std::conditional_t<std::is_same_v<Wide, float>, double, long double>;
  const int side = shape.side;
  const int strip = shape.in_one_workgroup() ? 1 : shape.lines();
  const auto place = [&](int x, int y) { return (x / strip * side + y) * strip + x % strip; };
  const std::vector<Line<Real>> rows = row_spectra<Real>(taps, side);
  Eigen::FFT<Real> fft;
  Line<Real> column(side);
  Line<Real> spectrum;
  for (int x = 0; x <= side / 2; ++x) {
    for (int y = 0; y < taps.height(); ++y) column[y] = rows[y][x];
    fft.fwd(spectrum, column);
    // The taps are already flipped, so the product is with the conjugate.
    for (int y = 0; y < side; ++y) {
      const std::complex<Wide> value(spectrum[y] / static_cast<Real>(shape.area()));
      points[place(x, y)] = std::conj(value);
      points[place((side - x) % side, (side - y) % side)] = value;
    }
  }
}

template <class Wide>
void fill_tables(const Spec& spec, FftShape shape, Wide* values) {
  const Kernel& taps = spec.taps;
  std::ranges::copy(head_of<Wide>(spec, shape), values);
  auto* twiddles = reinterpret_cast<std::complex<Wide>*>(values + head_values);
  for (int i = 0; i < shape.side; ++i) {
    const int point = i / shape.slots();
    twiddles[i] = unit_root(static_cast<double>(point * (i % shape.slots())) / shape.side);
  }
  Wide* tail = values + head_values + 2 * (shape.side + shape.area() * taps.depth());
  if (taps.depth() == 1) std::ranges::copy(taps.weights(), tail);
  parallel_for(taps.depth(), [&](int z) {
    const Kernel plane = taps.plane(z);
    fill_spectrum(plane, shape, twiddles + shape.side + z * shape.area());
    if (taps.depth() > 1) std::ranges::copy(plane_factors(plane, taps.depth(), shape.type), tail + 4 * z);
  });
}

}  // namespace

std::complex<double> unit_root(double turns) {
  return std::complex<double>(std::polar(1.0L, -2 * std::numbers::pi_v<long double> * turns));
}

std::int64_t fft_table_bytes(Size taps, FftShape shape) {
  const std::int64_t tail =
      taps.depth > 1 ? std::int64_t{4} * taps.depth : round_up<std::int64_t>(taps.area(), 2);
  return shape.value_bytes() * (head_values + 2 * (shape.side + shape.area() * taps.depth) + tail);
}

Image fft_tables(const Spec& spec, FftShape shape) {
  Image tables({static_cast<int>(fft_table_bytes(spec.taps.size(), shape) / shape.value_bytes()), 1},
               {shape.type});
  if (shape.type == PixelType::f64) {
    fill_tables(spec, shape, tables.view().row<double>(0));
  } else {
    fill_tables(spec, shape, tables.view().row<float>(0));
  }
  return tables;
}

}  // namespace glconv::conv
