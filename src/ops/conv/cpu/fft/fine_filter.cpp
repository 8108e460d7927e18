#include "ops/conv/cpu/fft/fine_filter.hpp"

#include <algorithm>
#include <cmath>

#include "cpu/convert.hpp"

namespace glconv::conv {
namespace {

/// Sums of up to this many bits come out of a transform in double within a quarter of the last one.
constexpr int exact_bits = 45;

/// The rests of all weights add up, so they get more of the bits than the values do.
int value_bits_for(const Kernel& taps) {
  return (exact_bits - std::ilogb(static_cast<double>(taps.size().area()))) / 2;
}

/// The power of two that leaves numbers up to `peak` at most this many bits.
double quantum_for(double peak, int bits) { return std::ldexp(1.0, std::ilogb(peak) + 1 - bits); }

enum class Part : std::uint8_t { leading, rest };

Kernel part_of(const Kernel& taps, double quantum, Part part) {
  std::vector<double> weights = taps.weights();
  for (double& weight : weights) {
    const double leading = std::rint(weight / quantum) * quantum;
    weight = part == Part::leading ? leading : weight - leading;
  }
  return {taps.size(), std::move(weights)};
}

}  // namespace

Bounds FineFilter<float>::apply(const TilePair<float>& values, Gauge<float>& gauge,
                                const TilePair<float>& sums, TilePair<double>& scratch) const {
  const cpu::Converter<double> converter = cpu::converter<double>(PixelType::f32);
  const auto bytes = [](float* line) { return reinterpret_cast<std::byte*>(line); };
  scratch.reshape(values.size(), values.lanes());
  for (int line = 0; line < values.lines(); ++line)
    converter.load(bytes(values.line(line)), scratch.line(line), values.line_values());
  Bounds bounds = filter_.apply(scratch, gauge.levels());
  for (int line = 0; line < sums.lines(); ++line)
    converter.store(scratch.line(line), bytes(sums.line(line)), sums.line_values(), 1, 0);
  // Rounding to float can double the error of a sum that a float holds exactly.
  for (double& bound : bounds) bound *= 2;
  return bounds;
}

FineFilter<double>::FineFilter(const Kernel& taps, Size tile)
    : value_bits_(value_bits_for(taps)),
      weight_quantum_(quantum_for(taps.abs_sum(), exact_bits - value_bits_)),
      whole_(taps, tile),
      leading_(part_of(taps, weight_quantum_, Part::leading), tile),
      rest_(part_of(taps, weight_quantum_, Part::rest), tile) {}

Bounds FineFilter<double>::apply(const TilePair<double>& values, Gauge<double>& gauge,
                                 const TilePair<double>& sums, TilePair<double>& scratch) const {
  const CheckLoops<double> loops = check_loops();
  const std::vector<Levels> levels = gauge.levels();
  // Values near the ends of the range are rare enough to go without.
  if (peak_of(levels) == 0 || gain_for<double>(peak_of(levels)) != 1) {
    if (&sums != &values) values.copy_to(sums);
    return whole_.apply(sums, levels);
  }
  const double quantum = quantum_for(peak_of(levels), value_bits_);
  scratch.reshape(values.size(), values.lanes());
  for (int line = 0; line < values.lines(); ++line)
    loops.split(values.line(line), scratch.line(line), sums.line(line), values.line_values(), quantum);
  gauge.measure(sums);
  fft_loops().for_double.correlate_both(scratch.along(whole_.across(), whole_.down()),
                                        sums.along(whole_.across(), whole_.down(), true),
                                        {leading_.spectrum(), whole_.spectrum(), rest_.spectrum()});
  for (int line = 0; line < sums.lines(); ++line)
    loops.add_multiples(scratch.line(line), sums.line(line), sums.line_values(), quantum * weight_quantum_);

  Bounds bounds(values.lanes());
  for (int lane = 0; lane < values.lanes(); ++lane) {
    if (levels[lane].peak == 0) continue;
    // Rounding to the leading bits at most doubles a value, and so does the last addition an error.
    const double of_rests = whole_.error().bound(gauge.levels()[lane], sums.peak(lane));
    bounds[lane] = 2 * (of_rests + 2 * rest_.error().bound(levels[lane], 0)) + underflow_error<double>();
  }
  return bounds;
}

}  // namespace glconv::conv
