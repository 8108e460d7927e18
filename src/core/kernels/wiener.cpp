// The Wiener filter as a kernel: its gain is sampled over a period that grows until the tails die out in it.
#include <algorithm>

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

  /// The centre makes up for the tails, so that it still sums to 1.
  Kernel cut_to(glm::ivec3 reach) const {
    const Kernel cut = sampled(size_of(2 * reach + 1), [&](double x, double up, double z) {
      const auto place = [&](double offset, int axis) -> std::size_t {
        return floor_mod(static_cast<int>(offset), period_[axis]);
      };
      return weights_[(place(z, 2) * period_.y + place(-up, 1)) * period_.x + place(x, 0)];
    });
    std::vector<double> weights = cut.weights();
    weights[weights.size() / 2] += 1 - cut.sum();
    return {cut.size(), std::move(weights)};
  }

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

}  // namespace

Kernel wiener(const Kernel& psf, double noise, double tolerance) {
  require_positive("noise", noise);
  require_positive("tolerance", tolerance);
  const Kernel blur = normalized_psf(psf);
  // The largest error lies between the frequencies that are compared.
  const double allowed = 0.7 * tolerance;
  const auto first_period = [](int side) { return side == 1 ? 1 : period_from(std::max(2 * side, 32)); };
  glm::ivec3 period(std::max(first_period(psf.width()), 4), first_period(psf.height()),
                    first_period(psf.depth()));
  for (double share = allowed / 4;;) {
    if (1.0 * period.x * period.y * period.z > 0x1p25 || std::max({period.x, period.y, period.z}) > 1 << 16) {
      fail<InvalidArgument>(
          "the Wiener filter of this PSF of {} reaches too far; give a larger noise or tolerance, or a "
          "smaller PSF",
          to_string(psf.size()));
    }
    const PeriodicFilter filter(blur, noise, period);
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
}

}  // namespace glconv::kernels
