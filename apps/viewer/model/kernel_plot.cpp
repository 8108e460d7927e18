#include "viewer/model/kernel_plot.hpp"

#include <algorithm>
#include <complex>
#include <numbers>

#include "viewer/model/tone.hpp"

namespace glconv::viewer {
namespace {

using Complex = std::complex<double>;

/// The transform of one line of weights, by Horner's rule.
template <class Weight>
std::vector<Complex> transform(std::span<const Weight> line, const std::vector<Complex>& turns) {
  std::vector<Complex> sums(turns.size());
  for (const Weight& weight : line) {
    for (std::size_t i = 0; i < turns.size(); ++i) sums[i] = sums[i] * turns[i] + weight;
  }
  return sums;
}

std::vector<Complex> turns_of(const std::vector<double>& frequencies) {
  std::vector<Complex> turns;
  turns.reserve(frequencies.size());
  for (const double frequency : frequencies)
    turns.push_back(std::polar(1.0, 2 * std::numbers::pi * frequency));
  return turns;
}

std::vector<double> evenly(double first, double last, int count) {
  std::vector<double> values(count);
  for (int i = 0; i < count; ++i) values[i] = std::lerp(first, last, i / (count - 1.0));
  return values;
}

/// In the two-colour map, with the largest magnitude at its end.
Image paint(const std::vector<double>& values, Size size) {
  const auto [least, most] = std::ranges::minmax(values);
  const double peak = std::max(-least, most);
  Image picture(size, {PixelType::u8, 3});
  auto* out = picture.view().row<std::uint8_t>(0);
  for (const double value : values) {
    const double share = value / peak;
    for (const float part : two_color(std::isfinite(share) ? share : 0)) *out++ = std::lround(255 * part);
  }
  return picture;
}

Image paint_weights(const Kernel& kernel) {
  constexpr int longest_side = 255;
  const int stride = (std::max(kernel.width(), kernel.height()) + longest_side - 1) / longest_side;
  const Size size{(kernel.width() + stride - 1) / stride, (kernel.height() + stride - 1) / stride};
  std::vector<double> samples;
  for (int y = 0; y < kernel.height(); y += stride) {
    for (int x = 0; x < kernel.width(); x += stride) samples.push_back(kernel.at(x, y));
  }
  return paint(samples, size);
}

Kernel sum_of_planes(Kernel kernel) {
  if (kernel.depth() == 1) return kernel;
  std::vector<double> sums(kernel.size().area());
  std::size_t place = 0;
  for (const double weight : kernel.weights()) sums[place++ % sums.size()] += weight;
  return {kernel.size().plane(), std::move(sums)};
}

}  // namespace

std::vector<double> gains(const Kernel& kernel, const std::vector<double>& across,
                          const std::vector<double>& down) {
  const auto across_turns = turns_of(across);
  const auto down_turns = turns_of(down);
  std::vector<double> result(across.size() * down.size());
  if (kernel.is_pair()) {
    const auto row = transform(kernel.row_factor(), across_turns);
    const auto column = transform(kernel.column_factor(), down_turns);
    for (std::size_t i = 0; i < result.size(); ++i) {
      result[i] = std::abs(row[i % across.size()] * column[i / across.size()]);
    }
    return result;
  }
  const std::vector<double> weights = kernel.weights();
  std::vector<std::vector<Complex>> columns(across.size());
  for (std::size_t start = 0; start < weights.size(); start += kernel.width()) {
    const auto row = transform(std::span(weights).subspan(start, kernel.width()), across_turns);
    for (std::size_t x = 0; x < across.size(); ++x) columns[x].push_back(row[x]);
  }
  for (std::size_t x = 0; x < across.size(); ++x) {
    const auto column = transform<Complex>(columns[x], down_turns);
    for (std::size_t y = 0; y < down.size(); ++y) result[y * across.size() + x] = std::abs(column[y]);
  }
  return result;
}

KernelPlot::KernelPlot(Kernel weights)
    : planes(weights.depth()),
      kernel(sum_of_planes(std::move(weights))),
      sum(kernel.sum()),
      heat_map(paint_weights(kernel)) {
  constexpr int samples = 129;
  const auto whole = evenly(-0.5, 0.5, samples);
  const auto positive = evenly(0, 0.5, samples);
  const auto plane = gains(kernel, whole, whole);
  response = paint(plane, {samples, samples});
  gain_across = gains(kernel, positive, {0});
  gain_down = gains(kernel, {0}, positive);
  peak_gain = std::max({std::ranges::max(plane), std::ranges::max(gain_across), std::ranges::max(gain_down)});
  // What is left of weights that cancel is rounding.
  if (std::abs(sum) < 1e-12 * kernel.abs_sum()) sum = 0;
}

}  // namespace glconv::viewer
