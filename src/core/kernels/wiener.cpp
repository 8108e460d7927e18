// The Wiener filter as a kernel: its gain is sampled over a period that grows until the tails die out in it.
#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include <glm/common.hpp>
#include <glm/vec3.hpp>

#include "core/kernels/fourier.hpp"
#include "core/kernels/psf.hpp"
#include "core/kernels/sampling.hpp"
#include "core/numbers.hpp"

namespace glconv::kernels {
namespace {

/// A period is this many times a kernel's reach, so that what wraps around is far fainter than what is cut.
constexpr int reaches_in_period = 3;

Size size_of(glm::ivec3 sides) { return {sides.x, sides.y, sides.z}; }

/// The weights around the origin of one period.
Kernel within(glm::ivec3 reach, const std::vector<double>& weights, glm::ivec3 period) {
  return sampled(size_of(2 * reach + 1), [&](double x, double up, double z) {
    const auto place = [&](double offset, int axis) -> std::size_t {
      return floor_mod(static_cast<int>(offset), period[axis]);
    };
    return weights[(place(z, 2) * period.y + place(-up, 1)) * period.x + place(x, 0)];
  });
}

/// The centre makes up for the tails.
Kernel summing_to_one(const Kernel& kernel) {
  std::vector<double> weights = kernel.weights();
  weights[weights.size() / 2] += 1 - kernel.sum();
  return {kernel.size(), std::move(weights)};
}

bool exceeds(glm::ivec3 period, double points) {
  return 1.0 * period.x * period.y * period.z > points || std::max({period.x, period.y, period.z}) > 1 << 16;
}

/// An axis along which the PSF is one pixel long needs no transform.
glm::ivec3 period_for(const Kernel& psf, glm::ivec3 least) {
  return {period_from(psf.width() == 1 ? 1 : least.x), psf.height() == 1 ? 1 : period_from(least.y),
          psf.depth() == 1 ? 1 : period_from(least.z)};
}

glm::ivec3 sides_of(const Kernel& kernel) { return {kernel.width(), kernel.height(), kernel.depth()}; }

class PeriodicFilter {
 public:
  PeriodicFilter(const Kernel& psf, double noise, glm::ivec3 period)
      : period_(period), gains_(spectrum_of(psf, size_of(period))) {
    for (std::complex<double>& gain : gains_) {
      gain = std::conj(gain) * ((1 + noise) / (std::norm(gain) + noise));
      peak_ = std::max(peak_, std::norm(gain));
    }
    peak_ = std::sqrt(peak_);
    weights_ = weights_of(gains_, size_of(period));
    add_up_energies();
  }

  /// The least reach along each axis beyond which the weights' root sum of squares is below this share of the
  /// largest gain.
  glm::ivec3 reach_for(double share) const {
    glm::ivec3 reach = period_ / 2;
    for (int axis = 0; axis < 3; ++axis) {
      for (double tail = 0; reach[axis] > 0; --reach[axis]) {
        tail += energies_.at(axis)[reach[axis]];
        if (std::sqrt(tail) > share * peak_) break;
      }
    }
    return reach;
  }

  Kernel cut_to(glm::ivec3 reach) const { return summing_to_one(within(reach, weights_, period_)); }

  /// As a share of the largest gain.
  double error_of(const Kernel& kernel) const {
    const Spectrum real = spectrum_of(kernel, size_of(period_));
    double largest = 0;
    for (std::size_t i = 0; i < real.size(); ++i) largest = std::max(largest, std::norm(real[i] - gains_[i]));
    return std::sqrt(largest) / peak_;
  }

 private:
  void add_up_energies() {
    for (int axis = 0; axis < 3; ++axis) energies_.at(axis).resize(period_[axis] / 2 + 1);
    const double* weight = weights_.data();
    for (int z = 0; z < period_.z; ++z) {
      for (int y = 0; y < period_.y; ++y) {
        double of_row = 0;
        for (int x = 0; x < period_.x; ++x, ++weight) {
          energies_[0][std::min(x, period_.x - x)] += *weight * *weight;
          of_row += *weight * *weight;
        }
        energies_[1][std::min(y, period_.y - y)] += of_row;
        energies_[2][std::min(z, period_.z - z)] += of_row;
      }
    }
  }

  glm::ivec3 period_;
  Spectrum gains_;
  double peak_ = 0;
  std::vector<double> weights_;
  /// For each axis, the weights' sum of squares at each distance along it.
  std::array<std::vector<double>, 3> energies_;
};

/// Longer along each axis on which it is too short for the reach.
glm::ivec3 grown(glm::ivec3 period, glm::ivec3 reach) {
  for (int axis = 0; axis < 3; ++axis) {
    if (reaches_in_period * reach[axis] <= period[axis]) continue;
    // Tails that fill the period say nothing of their length.
    const bool is_full = reach[axis] > 0.48 * period[axis];
    period[axis] = period_from(is_full ? 2 * period[axis] : (reaches_in_period + 1) * reach[axis]);
  }
  return period;
}

/// Nothing if it takes a period of more points than this.
std::optional<Kernel> within_tolerance(const Kernel& psf, double noise, double tolerance, double points) {
  // The largest error lies between the frequencies that are compared.
  const double allowed = 0.7 * tolerance;
  glm::ivec3 period = period_for(psf, glm::max(2 * sides_of(psf), 32));
  for (double share = allowed / 4; !exceeds(period, points);) {
    const PeriodicFilter filter(psf, noise, period);
    glm::ivec3 reach = filter.reach_for(share);
    for (; grown(period, reach) == period; reach = filter.reach_for(share)) {
      Kernel kernel = filter.cut_to(reach);
      const double error = filter.error_of(kernel);
      if (error <= allowed) return kernel;
      share *= 0.7 * allowed / error;
      if (share < 1e-18)
        fail<InvalidArgument>("a tolerance of {} is finer than float64's rounding", tolerance);
    }
    period = grown(period, reach);
  }
  return std::nullopt;
}

/// From half to 8 times the PSF's sides, so that the transforms have about a million points.
glm::ivec3 affordable_reach(const Kernel& psf) {
  const glm::ivec3 is_long = glm::min(sides_of(psf) - 1, 1);
  const double growth =
      std::pow(0x1p20 / static_cast<double>(psf.size().volume()), 1.0 / (is_long.x + is_long.y + is_long.z));
  return glm::ivec3(glm::dvec3(sides_of(psf) * is_long) * std::clamp((growth - 1) / 2, 0.5, 8.0));
}

/// Of all kernels of this reach, the one with the least squared error, which Wiener's gain has among kernels
/// of any reach. Cutting long tails off would be far worse. It is found by conjugate gradients, and the
/// unlimited filter is their preconditioner.
Kernel least_squares(const Kernel& psf, double noise, glm::ivec3 reach, glm::ivec3 period) {
  using Weights = std::vector<double>;
  const Size size = size_of(2 * reach + 1);
  const Spectrum blur = spectrum_of(psf, size_of(period));
  const auto filtered = [&](const Weights& weights, bool inverse) {
    Spectrum gains = spectrum_of(Kernel(size, weights), size_of(period));
    for (std::size_t i = 0; i < gains.size(); ++i) {
      const double power = std::norm(blur[i]) + noise;
      gains[i] *= inverse ? 1 / power : power;
    }
    return within(reach, weights_of(std::move(gains), size_of(period)), period).weights();
  };
  const auto dot = [](const Weights& a, const Weights& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  Spectrum wanted = blur;
  for (std::complex<double>& gain : wanted) gain = (1 + noise) * std::conj(gain);
  Weights residual = within(reach, weights_of(std::move(wanted), size_of(period)), period).weights();
  Weights weights(residual.size());
  Weights direction = filtered(residual, true);
  double left = dot(residual, direction);
  const double enough = 1e-8 * left;
  for (int round = 0; round < 50 && left > enough; ++round) {
    const Weights change = filtered(direction, false);
    const double step = left / dot(direction, change);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      weights[i] += step * direction[i];
      residual[i] -= step * change[i];
    }
    const Weights next = filtered(residual, true);
    const double before = std::exchange(left, dot(residual, next));
    for (std::size_t i = 0; i < weights.size(); ++i) direction[i] = next[i] + left / before * direction[i];
  }
  return summing_to_one({size, std::move(weights)});
}

}  // namespace

Kernel wiener(const Kernel& psf, double noise, std::optional<double> tolerance) {
  constexpr double most_points = 0x1p25;
  require_positive("noise", noise);
  if (tolerance) require_positive("tolerance", *tolerance);
  const Kernel blur = normalized_psf(psf);
  if (auto kernel =
          within_tolerance(blur, noise, tolerance.value_or(0.001), tolerance ? most_points : 0x1p22))
    return *std::move(kernel);
  if (tolerance) {
    fail<InvalidArgument>(
        "the Wiener filter of this PSF of {} reaches too far for a tolerance of {}; leave that out, or give "
        "a "
        "larger noise",
        to_string(psf.size()), *tolerance);
  }
  const glm::ivec3 reach = affordable_reach(blur);
  const glm::ivec3 period = period_for(blur, 2 * reach + sides_of(blur));
  if (exceeds(period, most_points))
    fail<InvalidArgument>("a PSF of {} is too large for the Wiener filter; crop it", to_string(psf.size()));
  return least_squares(blur, noise, reach, period);
}

}  // namespace glconv::kernels
