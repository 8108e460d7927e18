// The point-spread functions of telescopes and lenses.
#include <algorithm>
#include <array>
#include <numbers>

#include "core/kernels/sampling.hpp"

namespace glconv::kernels {
namespace {

/// A place within a pixel, and its share of the pixel's mean.
struct Tap {
  double offset;
  double share;
};

/// Gauss and Legendre's rule of four points, on each of several panels.
std::vector<Tap> taps_across_pixel(int panels) {
  constexpr std::array<Tap, 2> half = {
      {{0.1699905217924281, 0.3260725774312731}, {0.4305681557970263, 0.1739274225687269}}};
  std::vector<Tap> taps;
  for (int panel = 0; panel < panels; ++panel) {
    for (const Tap& tap : half) {
      for (const double side : {-1, 1})
        taps.push_back({(panel + 0.5 + side * tap.offset) / panels - 0.5, tap.share / panels});
    }
  }
  return taps;
}

/// `profile` takes the distance from the centre in units of `scale`. The other two are in those units too.
template <class Profile>
Kernel spot(Widths scale, double fwhm, double usual_side, const Spot& options, Profile profile) {
  if (scale.z != 0) fail<InvalidArgument>("it has one plane, and no width along z");
  const auto reach = [&](double width) { return std::floor(std::ceil(usual_side * width) / 2); };
  const Size size = options.size ? checked_plane(*options.size) : reaching(reach(scale.x), reach(scale.y));
  const double core = fwhm * std::min(scale.x, scale.y);
  const double affordable = std::sqrt(0x1p20 / static_cast<double>(size.area()));
  const auto panels = static_cast<int>(std::clamp(std::min(std::ceil(3 / core), affordable), 1.0, 64.0));
  const std::vector<Tap> taps =
      options.integrate.value_or(core < 2 - 1e-9) ? taps_across_pixel(panels) : std::vector<Tap>{{0, 1}};
  const auto weight = [&](double x, double y) {
    // Folding makes the weights exactly symmetric.
    x = std::abs(x);
    y = std::abs(y);
    if (scale.x == scale.y && x > y) std::swap(x, y);
    double sum = 0;
    for (const Tap& across : taps) {
      for (const Tap& down : taps)
        sum += across.share * down.share *
               profile(std::hypot((x + across.offset) / scale.x, (y + down.offset) / scale.y));
    }
    return sum;
  };
  return sampled(size, weight).normalized();
}

}  // namespace

double moffat_fwhm(double beta) {
  require_positive("beta", beta);
  return 2 * std::sqrt(std::expm1(std::numbers::ln2 / beta));
}

Kernel moffat(Widths gamma, double beta, const Spot& options) {
  require_positive("gamma", gamma);
  const double fwhm = moffat_fwhm(beta);
  return spot(gamma, fwhm, 4 * fwhm, options, [&](double r) { return std::exp(-beta * std::log1p(r * r)); });
}

Kernel airy(Widths radius, const Spot& options) {
  require_positive("radius", radius);
  return spot(radius, airy_fwhm, 8, options, [](double r) {
    constexpr double first_zero = 3.8317059702075125;
    const double amplitude = r == 0 ? 1 : 2 * j1(first_zero * r) / (first_zero * r);
    return amplitude * amplitude;
  });
}

}  // namespace glconv::kernels
