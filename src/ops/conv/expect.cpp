#include "ops/conv/expect.hpp"

#include <algorithm>
#include <cmath>

#include "core/accuracy.hpp"
#include "reference/conv.hpp"
#include "reference/pixel.hpp"

namespace glconv::conv {

tuner::Expectation expect(ImageView input, const Kernel& kernel, const ConvOptions& options, PixelType output,
                          double most_products, const FusedTones& fused) {
  constexpr double fewest_pixels = 8;
  // Asking for a pixel costs about as much as this many products.
  constexpr double pixel_overhead = 16;
  const PixelType arithmetic = sum_type(input.type(), output);
  const Image loaded = fused.load.is_identity() ? Image() : reference::toned(fused.load, input);
  // A conversion may be off by 2^-22 of its offset, however little is left of that.
  std::optional<double> least_magnitude;
  if (!fused.load.is_identity()) least_magnitude = std::abs(reference::toned(fused.load, 0.0)) / 16;
  const reference::Convolution convolution(fused.load.is_identity() ? input : loaded.view(), kernel, options,
                                           arithmetic, least_magnitude);
  const double per_pixel = static_cast<double>(kernel.size().area()) * input.channels() + pixel_overhead;
  const auto pixels = static_cast<std::int64_t>(std::max(most_products / per_pixel, fewest_pixels));
  return {convolution.size(), input.format().with(output), pixels, [&](int x, int y) {
            std::vector<reference::Answer> pixel = convolution.at(x, y);
            for (int channel = 0; !fused.store.is_identity() && channel < input.channels(); ++channel) {
              // Unfused, the result would have been rounded to float32 in between.
              pixel[channel].tolerance += 0x1p-23 * std::abs(pixel[channel].value);
              pixel[channel] = reference::toned(fused.store, pixel[channel],
                                                channel == input.format().color_channels(), arithmetic);
            }
            for (reference::Answer& answer : pixel) {
              if (is_integer(output) && answer.tolerance > 0) answer.tolerance += integer_slack;
            }
            return pixel;
          }};
}

}  // namespace glconv::conv
