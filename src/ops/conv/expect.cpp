#include "ops/conv/expect.hpp"

#include <algorithm>
#include <cmath>

#include "core/accuracy.hpp"
#include "reference/conv.hpp"
#include "reference/pixel.hpp"

namespace glconv::conv {
namespace {

/// The reference, between the conversions that are fused with the convolution.
class Answers {
 public:
  Answers(ImageView input, const Kernel& kernel, const ConvOptions& options, PixelType output,
          const FusedTones& fused)
      : format_(input.format().with(output)),
        arithmetic_(sum_type(input.type(), output)),
        store_(fused.store),
        loaded_(fused.load.is_identity() ? Image() : reference::toned(fused.load, input)),
        convolution_(fused.load.is_identity() ? input : loaded_.view(), kernel, options, arithmetic_,
                     least_magnitude(fused.load)) {}

  Size size() const { return convolution_.size(); }

  std::vector<reference::Answer> at(glm::ivec3 place) const {
    std::vector<reference::Answer> pixel = convolution_.at(place.x, place.y, place.z);
    for (int channel = 0; !store_.is_identity() && channel < format_.channels; ++channel) {
      // Unfused, the result would have been rounded to float32 in between.
      pixel[channel].tolerance += 0x1p-23 * std::abs(pixel[channel].value);
      pixel[channel] =
          reference::toned(store_, pixel[channel], channel == format_.color_channels(), arithmetic_);
    }
    for (reference::Answer& answer : pixel) {
      if (is_integer(format_.type) && answer.tolerance > 0) answer.tolerance += integer_slack;
    }
    return pixel;
  }

 private:
  /// A conversion may be off by 2^-22 of its offset, however little is left of that.
  static std::optional<double> least_magnitude(const Tone& load) {
    return load.is_identity() ? std::nullopt : std::optional(std::abs(reference::toned(load, 0.0)) / 16);
  }

  Format format_;
  PixelType arithmetic_;
  Tone store_;
  Image loaded_;
  reference::Convolution convolution_;
};

}  // namespace

tuner::Expectation expect(ImageView input, const Kernel& kernel, const ConvOptions& options, PixelType output,
                          double most_products, const FusedTones& fused, std::optional<Planes> planes) {
  constexpr double fewest_pixels = 8;
  // Asking for a pixel costs about as much as this many products.
  constexpr double pixel_overhead = 16;
  const Answers answers(input, kernel, options, output, fused);
  const double per_pixel = static_cast<double>(kernel.size().volume()) * input.channels() + pixel_overhead;
  const auto pixels = static_cast<std::int64_t>(std::max(most_products / per_pixel, fewest_pixels));
  Size size = answers.size();
  if (planes) size.depth = planes->count;
  const glm::ivec3 skipped(0, 0, planes ? planes->first : 0);
  return tuner::Expectation::for_volume(size, input.format().with(output), pixels,
                                        [&](glm::ivec3 pixel) { return answers.at(pixel + skipped); });
}

std::vector<reference::Answer> answers_at(glm::ivec3 pixel, ImageView input, const Kernel& kernel,
                                          const ConvOptions& options, PixelType output,
                                          const FusedTones& fused) {
  return Answers(input, kernel, options, output, fused).at(pixel);
}

}  // namespace glconv::conv
