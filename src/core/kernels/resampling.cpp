// A measured point-spread function on pixels of another size.
#include <algorithm>
#include <array>

#include "core/kernels/lengths.hpp"
#include "core/kernels/sampling.hpp"

namespace glconv::kernels {
namespace {

/// The height of the curve where pixel `next` begins. It is limited so that no pixel's parabola changes sign.
double edge_height(std::span<const double> line, int next) {
  const auto at = [&](int i) { return line[std::clamp(i, 0, static_cast<int>(line.size()) - 1)]; };
  const double before = at(next - 1);
  const double after = at(next);
  const double height = (7 * (before + after) - (at(next - 2) + at(next + 1))) / 12;
  if (before > 0 && after > 0) return std::clamp(height, 0.0, 3 * std::min(before, after));
  if (before < 0 && after < 0) return std::clamp(height, 3 * std::max(before, after), 0.0);
  return 0;
}

/// Spreads each pixel's light along a parabola that joins its neighbours', and collects it in the new pixels.
/// Spreading it evenly would widen the PSF. An old pixel is `scale` new ones long.
void rebin(std::span<const double> line, double scale, std::span<double> result) {
  const auto count = static_cast<int>(line.size());
  const auto last = static_cast<int>(result.size()) - 1;
  std::ranges::fill(result, 0.0);
  for (int i = 0; i < count; ++i) {
    const double light = line[i];
    const double left = edge_height(line, i);
    const double right = edge_height(line, i + 1);
    const double start = (i - count / 2.0) * scale + (last + 1) / 2.0;
    double given = 0;
    for (int bin = std::clamp(static_cast<int>(start), 0, last);; ++bin) {
      const double t = bin == last ? 1 : std::min((bin + 1 - start) / scale, 1.0);
      const double so_far = t * (light * t * (3 - 2 * t) + (1 - t) * (left * (1 - t) - right * t));
      result[bin] += light >= 0 ? std::max(so_far - given, 0.0) : so_far - given;
      given = so_far;
      if (t == 1) break;
    }
  }
}

Kernel rebinned(const Kernel& psf, int axis, double scale) {
  const std::array<int, 3> old_sides = {psf.width(), psf.height(), psf.depth()};
  std::array<double, 3> sides = {1.0 * psf.width(), 1.0 * psf.height(), 1.0 * psf.depth()};
  sides.at(axis) = 2 * std::max(0.0, std::ceil((sides.at(axis) * scale - 1) / 2 - 1e-9)) + 1;
  const Size size = checked_size(sides[0], sides[1], sides[2]);
  const std::size_t stride = axis == 0 ? 1 : axis == 1 ? size.width : size.area();
  const std::vector<double> old_weights = psf.weights();
  std::vector<double> weights(size.volume());
  std::vector<double> line(old_sides.at(axis));
  std::vector<double> result(static_cast<std::size_t>(sides.at(axis)));
  for (std::size_t n = 0; n < weights.size() / result.size(); ++n) {
    const auto place = [&](std::size_t length, std::size_t i) {
      return (n / stride * length + i) * stride + n % stride;
    };
    for (std::size_t i = 0; i < line.size(); ++i) line[i] = old_weights[place(line.size(), i)];
    rebin(line, scale, result);
    for (std::size_t i = 0; i < result.size(); ++i) weights[place(result.size(), i)] = result[i];
  }
  return {size, std::move(weights)};
}

}  // namespace

Kernel resampled(const Kernel& psf, const PixelSize& own, const PixelSize& image) {
  constexpr std::array<std::string_view, 3> names = {"pixel", "pixel_y", "pixel_z"};
  Kernel result = psf;
  for (int axis = 0; axis < (psf.depth() > 1 ? 3 : 2); ++axis) {
    const Length& pixel = along(own, static_cast<Along>(axis));
    if (!(pixel.value > 0)) fail<InvalidArgument>("the PSF's pixel size along {} is not known", "xyz"[axis]);
    const double scale = in_pixels(names.at(axis), pixel, image, static_cast<Along>(axis));
    // Beyond this, one of the two is more likely in the wrong unit.
    constexpr double most = 100;
    if (!(scale < most && scale > 1 / most)) {
      fail<InvalidArgument>(
          "along {}, the PSF's pixels of {} are {:.3g} times the image's; is one size wrong?", "xyz"[axis],
          to_string(pixel), scale);
    }
    if (std::abs(scale - 1) > 1e-3) result = rebinned(result, axis, scale);
  }
  return result;
}

}  // namespace glconv::kernels
