// Kernels from a gain over frequency, by frequency sampling.
#include <algorithm>
#include <cmath>
#include <numbers>

#include <Eigen/Core>

#include "core/fail.hpp"
#include "core/kernels/sampling.hpp"
#include "core/numbers.hpp"
#include "glconv/kernels.hpp"

namespace glconv::kernels {
namespace {

using Eigen::MatrixXd;
using PlaneGain = std::function<double(double, double)>;

/// One quadrant of a function that a half turn leaves as it is. At (x, y) it is even(y, x) + odd(y, x), and
/// at (x, -y) their difference.
struct Quadrant {
  double peak() const { return (even.cwiseAbs() + odd.cwiseAbs()).maxCoeff(); }

  MatrixXd even;
  MatrixXd odd;
};

/// The gain at multiples of 1 / period, up to half a cycle per pixel.
Quadrant sampled_gain(const PlaneGain& gain, Size period) {
  Quadrant samples;
  samples.even = samples.odd = MatrixXd::Zero(period.height / 2 + 1, period.width / 2 + 1);
  for (int x = 0; x < samples.even.cols(); ++x) {
    for (int y = 0; y < samples.even.rows(); ++y) {
      const double up = gain(1.0 * x / period.width, 1.0 * y / period.height);
      const double down = gain(1.0 * x / period.width, 1.0 * -y / period.height);
      if (!std::isfinite(up + down)) fail<InvalidArgument>("a gain must be finite");
      samples.even(y, x) = (up + down) / 2;
      samples.odd(y, x) = (up - down) / 2;
    }
  }
  return samples;
}

/// Cosines and sines over half a period. Each column but the first also stands for its mirror image.
Quadrant waves(int period, Eigen::Index columns) {
  Quadrant basis{MatrixXd(period / 2 + 1, columns), MatrixXd(period / 2 + 1, columns)};
  for (Eigen::Index column = 0; column < columns; ++column) {
    for (Eigen::Index row = 0; row <= period / 2; ++row) {
      const double angle = 2 * std::numbers::pi * static_cast<double>(row * column % period) / period;
      basis.even(row, column) = (column == 0 ? 1 : 2) * std::cos(angle);
      basis.odd(row, column) = 2 * std::sin(angle);
    }
  }
  return basis;
}

/// The Fourier transform, which for such functions is the same either way.
Quadrant transformed(const Quadrant& values, Size period) {
  const Quadrant across = waves(period.width, values.even.cols());
  const Quadrant down = waves(period.height, values.even.rows());
  const auto both_ways = [](const MatrixXd& left, const MatrixXd& middle, const MatrixXd& right) -> MatrixXd {
    return left * MatrixXd(middle * MatrixXd(right.transpose()));
  };
  return {both_ways(down.even, values.even, across.even), both_ways(-down.odd, values.odd, across.odd)};
}

Quadrant weights_for(const PlaneGain& gain, Size size) {
  const Quadrant sums = transformed(sampled_gain(gain, size), size);
  return {sums.even / size.area(), sums.odd / size.area()};
}

bool is_within(double tolerance, const Quadrant& weights, const PlaneGain& gain, int period) {
  const Quadrant asked = sampled_gain(gain, {period, period});
  const Quadrant real = transformed(weights, {period, period});
  return Quadrant{real.even - asked.even, real.odd - asked.odd}.peak() <= tolerance * asked.peak();
}

Kernel unfolded(const Quadrant& quadrant) {
  const auto right = static_cast<int>(quadrant.even.cols()) - 1;
  const auto top = static_cast<int>(quadrant.even.rows()) - 1;
  std::vector<double> weights;
  for (int y = top; y >= -top; --y) {
    for (int x = -right; x <= right; ++x) {
      const double odd = quadrant.odd(std::abs(y), std::abs(x));
      weights.push_back(quadrant.even(std::abs(y), std::abs(x)) + (x * y < 0 ? -odd : odd));
    }
  }
  return {{2 * right + 1, 2 * top + 1}, std::move(weights)};
}

}  // namespace

Kernel from_gain(const PlaneGain& gain, const GainFit& fit) {
  constexpr int longest_side = 1025;
  if (fit.size) {
    if (fit.size->empty() || std::max(fit.size->width, fit.size->height) > longest_side)
      fail<InvalidArgument>("size must be from 1 to {}, not {}", longest_side, to_string(*fit.size));
    checked_plane(*fit.size);
    return unfolded(weights_for(gain, {fit.size->width | 1, fit.size->height | 1}));
  }
  if (!(fit.tolerance > 0)) fail<InvalidArgument>("tolerance must be above 0, not {}", fit.tolerance);
  // The largest error lies between the frequencies that are compared.
  const double tolerance = 0.8 * fit.tolerance;
  for (int side = 1;; side = std::min((side + side / 4 + 2) | 1, longest_side)) {
    const Quadrant weights = weights_for(gain, {side, side});
    // The second, finer look finds narrow bands that a small kernel misses altogether.
    const int fine = round_up(512, 2 * side);
    if (is_within(tolerance, weights, gain, 2 * side) &&
        (fine == 2 * side || is_within(tolerance, weights, gain, fine)))
      return unfolded(weights);
    if (side == longest_side) {
      fail<InvalidArgument>(
          "no kernel up to {0}x{0} follows so steep a gain; give a size or a larger tolerance", side);
    }
  }
}

Kernel from_gain(const std::function<double(double)>& gain, const GainFit& fit) {
  return from_gain([&](double x, double y) { return gain(std::sqrt(x * x + y * y)); }, fit);
}

Kernel from_gain(const std::vector<GainSample>& samples, const GainFit& fit) {
  const auto does_not_rise = [](GainSample a, GainSample b) { return !(a.frequency < b.frequency); };
  if (samples.empty() || std::ranges::adjacent_find(samples, does_not_rise) != samples.end())
    fail<InvalidArgument>("a gain needs one or more samples, with rising frequencies");
  return from_gain(
      [&](double frequency) {
        const auto next = std::ranges::upper_bound(samples, frequency, {}, &GainSample::frequency);
        if (next == samples.begin()) return next->gain;
        const GainSample last = next[-1];
        if (next == samples.end()) return last.gain;
        return std::lerp(last.gain, next->gain,
                         (frequency - last.frequency) / (next->frequency - last.frequency));
      },
      fit);
}

Kernel contrast_sensitivity(double pixels_per_degree, const GainFit& fit) {
  if (!(pixels_per_degree > 0)) fail<InvalidArgument>("ppd must be above 0, not {}", pixels_per_degree);
  return from_gain(
      [&](double frequency) {
        const double scaled = 0.114 * frequency * pixels_per_degree;
        return 2.6 * (0.0192 + scaled) * std::exp(-std::pow(scaled, 1.1));
      },
      fit);
}

}  // namespace glconv::kernels
