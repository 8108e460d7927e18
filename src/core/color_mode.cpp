#include "core/color_mode.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"

namespace glconv {
namespace {

bool is_blur(const Kernel& kernel) {
  if (std::abs(kernel.sum() - 1) > 1e-3) return false;
  const std::vector<double> weights = kernel.weights();
  return std::ranges::min(weights) >= 0 && std::ssize(weights) - std::ranges::count(weights, 0.0) >= 2;
}

}  // namespace

ColorMode resolve_color_mode(ColorMode requested, Format format, const Kernel& kernel) {
  if (requested == ColorMode::each) return requested;
  if (requested == ColorMode::luma || requested == ColorMode::first) {
    if (format.color_channels() == 1) return format.alpha ? ColorMode::keep_alpha : ColorMode::each;
    if (requested == ColorMode::luma && format.color_channels() != 3) {
      fail<InvalidArgument>("the color mode luma needs grey, RGB or RGBA, not {} channels without alpha",
                            format.channels);
    }
    return requested;
  }
  if (!format.alpha) return ColorMode::each;
  if (requested == ColorMode::keep_alpha || (requested == ColorMode::automatic && !is_blur(kernel))) {
    return ColorMode::keep_alpha;
  }
  // Premultiplied colours are weighted already.
  return format.premultiplied ? ColorMode::each : ColorMode::weighted;
}

}  // namespace glconv
