#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "core/fail.hpp"
#include "core/kernels/sampling.hpp"
#include "core/random.hpp"
#include "glconv/kernels.hpp"

namespace glconv::kernels {
namespace {

using std::numbers::pi;

double radians(double degrees) { return degrees / 180 * pi; }

void require_finite(std::string_view name, double value) {
  if (!std::isfinite(value)) fail<InvalidArgument>("{} must be finite, not {}", name, value);
}

Size gaussian_size(Widths sigma, std::optional<Size> size) {
  require_positive("sigma", sigma);
  const double reach_z = std::ceil(4 * sigma.z);
  if (!size) return reaching(std::ceil(4 * sigma.x), std::ceil(4 * sigma.y), reach_z);
  if (size->depth != 1 && sigma.z == 0) fail<InvalidArgument>("a size of {} needs sigma_z", to_string(*size));
  return checked_size(size->width, size->height, size->depth == 1 ? 2 * reach_z + 1 : size->depth);
}

Widths times(Widths widths, double factor) {
  return {widths.x * factor, widths.y * factor, widths.z * factor};
}

Kernel difference(const Kernel& a, const Kernel& b) {
  return sampled(a.size(),
                 [&](double x, double y, double z) { return at_offset(a, x, y, z) - at_offset(b, x, y, z); });
}

Kernel modulated(const Kernel& envelope, const Kernel& carrier, double mean, double gain) {
  return sampled(envelope.size(), [&](double x, double y) {
    return gain * at_offset(envelope, x, y) * (at_offset(carrier, x, y) - mean);
  });
}

/// A Gaussian whose largest sample is 1, so that no sigma makes all of an even length underflow.
std::vector<double> bell(int length, double sigma) {
  const double nearest = length % 2 == 0 ? 0.5 : 0;
  std::vector<double> samples(length);
  for (int i = 0; i < length; ++i) {
    const double x = i - centre(length);
    samples[i] = std::exp((nearest * nearest - x * x) / sigma / sigma / 2);
  }
  return samples;
}

Kernel edge_detector(double side, double middle) {
  return Kernel::separable({1, 0, -1}, {side, middle, side});
}

void require_frequency(std::string_view name, double frequency) {
  if (!(frequency > 0 && frequency < 0.5)) {
    fail<InvalidArgument>("{} must lie between 0 and 0.5 cycles per pixel, not {}", name, frequency);
  }
}

double transition_or(std::optional<double> transition, double usual, double widest) {
  if (!transition) return std::min(usual, widest);
  if (!(*transition > 0 && *transition <= widest * (1 + 1e-9))) {
    fail<InvalidArgument>("transition must be above 0 and, here, at most {:.6g} cycles per pixel, not {}",
                          widest, *transition);
  }
  return *transition;
}

/// The ideal round low-pass filter under a round Blackman window, with the alpha (0.04) that keeps ripple
/// below 1%.
Kernel windowed_sinc(double cutoff, double transition) {
  const double radius = std::ceil(2 / transition);
  return sampled(reaching(radius, radius),
                 [&](double x, double y) {
                   const double r = std::hypot(x, y);
                   if (r > radius) return 0.0;
                   const double ideal = r == 0 ? pi * cutoff : j1(2 * pi * cutoff * r) / r;
                   const double phase = pi * r / radius;
                   return ideal * (0.48 + 0.5 * std::cos(phase) + 0.02 * std::cos(2 * phase));
                 })
      .normalized();
}

}  // namespace

Kernel gaussian(Widths sigma, std::optional<Size> size) {
  const Size extent = gaussian_size(sigma, size);
  return Kernel::separable(bell(extent.height, sigma.y), bell(extent.width, sigma.x),
                           sigma.z == 0 ? std::vector(1, 1.0) : bell(extent.depth, sigma.z))
      .normalized();
}

Kernel elliptical_gaussian(double sigma, double across, double angle, std::optional<Size> size,
                           double pixel_height) {
  require_positive("sigma", sigma);
  require_positive("across", across);
  require_finite("angle", angle);
  require_positive("pixel_height", pixel_height);
  if (size) checked_plane(*size);
  if (std::abs(std::fmod(angle, 180)) == 90) std::swap(sigma, across);
  if (sigma == across || std::fmod(angle, 90) == 0) return gaussian({sigma, across / pixel_height}, size);
  const double dx = std::cos(radians(angle));
  const double dy = std::sin(radians(angle));
  const Size extent = gaussian_size(
      {std::hypot(sigma * dx, across * dy), std::hypot(sigma * dy, across * dx) / pixel_height}, size);
  std::vector<double> weights = sampled(extent, [&](double x, double y) {
                                  y *= pixel_height;
                                  return std::hypot((x * dx + y * dy) / sigma, (y * dx - x * dy) / across);
                                }).weights();
  // As in bell(), the largest sample is 1.
  const double nearest = std::ranges::min(weights);
  for (double& weight : weights) weight = std::exp((nearest - weight) * (nearest + weight) / 2);
  return Kernel(extent, std::move(weights)).normalized();
}

Kernel box(Size size) {
  checked(size);
  return Kernel::separable(std::vector(size.height, 1.0 / size.height),
                           std::vector(size.width, 1.0 / size.width),
                           std::vector(size.depth, 1.0 / size.depth));
}

Kernel motion(double length, double angle) {
  require_positive("length", length);
  require_finite("angle", angle);
  length = std::max(length, 1.0);
  const double half = (length - 1) / 2;
  const double direction = radians(std::fmod(std::fmod(angle, 180) + 180, 180));
  const double dx = std::cos(direction);
  const double dy = std::sin(direction);
  // Keeps a line that ends exactly on a pixel from gaining a rim of zeros.
  const double slack = length * DBL_EPSILON;
  const Size size = reaching(std::abs(std::trunc(half * dx + std::copysign(1.0, dx) - slack)),
                             std::trunc(half * dy + 1 - slack));
  // One minus the distance to the line, or to its end, in the two quadrants that it runs through.
  const auto weight = [&](double x, double y) {
    if (x * y * dx < 0) return 0.0;
    const double past_end = std::hypot(x, y) >= half ? std::abs(x * dx + y * dy) - half : 0;
    return std::max(0.0, 1 - std::hypot(y * dx - x * dy, past_end));
  };
  return sampled(size, weight).normalized();
}

Kernel laplacian(double alpha) {
  if (!(alpha >= 0 && alpha <= 1)) fail<InvalidArgument>("alpha must lie from 0 to 1, not {}", alpha);
  const double corner = alpha / (alpha + 1);
  const double side = (1 - alpha) / (alpha + 1);
  return {{corner, side, corner}, {side, -4 / (alpha + 1), side}, {corner, side, corner}};
}

Kernel unsharp(double alpha) { return difference({{0, 0, 0}, {0, 1, 0}, {0, 0, 0}}, laplacian(alpha)); }

Kernel log(Widths sigma, std::optional<Size> size, Widths pixel) {
  require_positive("pixel", pixel);
  if (pixel.z == 0) pixel.z = pixel.x;
  const Kernel blur = gaussian(sigma, size);
  const auto bend = [](double place, double width, double side) {
    const double variance = width * width;
    return width == 0 ? 0 : (place * place - variance) / (variance * variance * side * side);
  };
  const Kernel curvature = sampled(blur.size(), [&](double x, double y, double z) {
    return at_offset(blur, x, y, z) *
           (bend(x, sigma.x, pixel.x) + bend(y, sigma.y, pixel.y) + bend(z, sigma.z, pixel.z));
  });
  const double mean = curvature.sum() / static_cast<double>(blur.size().volume());
  return sampled(blur.size(),
                 [&](double x, double y, double z) { return at_offset(curvature, x, y, z) - mean; });
}

Kernel dog(Widths sigma, double ratio, std::optional<Size> size) {
  require_positive("sigma", sigma);
  require_positive("ratio", ratio);
  const Size extent = gaussian_size(times(sigma, std::max(ratio, 1.0)), size);
  return difference(gaussian(sigma, extent), gaussian(times(sigma, ratio), extent));
}

Kernel unsharp_mask(Widths sigma, double amount) {
  require_finite("amount", amount);
  const Kernel blur = gaussian(sigma);
  return sampled(blur.size(), [&](double x, double y, double z) {
    return (x == 0 && y == 0 && z == 0 ? 1 + amount : 0) - amount * at_offset(blur, x, y, z);
  });
}

Kernel prewitt() { return edge_detector(1, 1); }
Kernel sobel() { return edge_detector(1, 2); }
Kernel scharr() { return edge_detector(3, 10); }

Kernel transposed(const Kernel& kernel) {
  if (kernel.is_pair()) {
    const auto column = kernel.row_factor();
    const auto row = kernel.column_factor();
    const auto pile = kernel.pile_factor();
    return Kernel::separable({column.begin(), column.end()}, {row.begin(), row.end()},
                             {pile.begin(), pile.end()});
  }
  return sampled({kernel.height(), kernel.width(), kernel.depth()},
                 [&](double x, double y, double z) { return at_offset(kernel, -y, -x, z); });
}

GaborPair gabor_pair(const Gabor& wave, std::optional<Size> size) {
  require_positive("sigma", wave.sigma);
  require_positive("wavelength", wave.wavelength);
  require_positive("aspect", wave.aspect);
  require_positive("pixel_height", wave.pixel_height);
  require_finite("angle", wave.angle);
  require_finite("phase", wave.phase);
  const double dx = std::cos(radians(wave.angle));
  const double dy = std::sin(radians(wave.angle));
  const double longest = wave.sigma / std::min(wave.aspect, 1.0);
  if (size) checked_plane(*size);
  const Size extent = gaussian_size({longest, longest / wave.pixel_height}, size);
  const Kernel envelope = sampled(extent, [&](double x, double y) {
    y *= wave.pixel_height;
    const double distance = std::hypot(x * dx + y * dy, wave.aspect * (y * dx - x * dy)) / wave.sigma;
    return std::exp(-distance * distance / 2);
  });
  const auto phase_at = [&](double x, double y) {
    return 2 * pi * (x * dx + y * wave.pixel_height * dy) / wave.wavelength + radians(wave.phase);
  };
  const Kernel cosine = sampled(extent, [&](double x, double y) { return std::cos(phase_at(x, y)); });
  const Kernel sine = sampled(extent, [&](double x, double y) { return std::sin(phase_at(x, y)); });

  // The wave's mean under the envelope, and what is left of the pair's response to the wave without it.
  const double total = envelope.sum();
  const auto mean_of = [&](const Kernel& carrier) {
    return wave.zero_mean && total > 0 ? modulated(envelope, carrier, 0, 1).sum() / total : 0;
  };
  const double real_mean = mean_of(cosine);
  const double imaginary_mean = mean_of(sine);
  const double left = 1 - real_mean * real_mean - imaginary_mean * imaginary_mean;
  if (wave.unit_gain && !(total > 0 && left > 1e-9))
    fail<InvalidArgument>("unit_gain needs an envelope wide enough to respond to the wave");
  const double gain = wave.unit_gain ? 2 / (total * left) : 1;
  return {modulated(envelope, cosine, real_mean, gain), modulated(envelope, sine, imaginary_mean, gain)};
}

Kernel gabor(const Gabor& wave, std::optional<Size> size) { return gabor_pair(wave, size).real; }

Kernel lowpass(double cutoff, std::optional<double> transition) {
  require_frequency("cutoff", cutoff);
  return windowed_sinc(cutoff, transition_or(transition, cutoff / 2, std::min(cutoff, 1 - 2 * cutoff)));
}

Kernel bandpass(double low, double high, std::optional<double> transition) {
  require_frequency("low", low);
  require_frequency("high", high);
  if (low >= high) fail<InvalidArgument>("low must be below high");
  const double width = transition_or(transition, low / 2, std::min({low, high - low, 1 - 2 * high}));
  return difference(windowed_sinc(high, width), windowed_sinc(low, width));
}

Kernel random(Size size, std::uint64_t seed) {
  Random numbers(seed);
  return sampled(checked(size), [&](double, double) { return numbers.uniform(); }).normalized();
}

}  // namespace glconv::kernels
