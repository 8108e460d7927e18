#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include <glm/ext/vector_int2.hpp>

#include "glconv/image.hpp"

namespace glconv::viewer {

/// Of the finite values, apart from the count of the others.
struct Summary {
  double min = INFINITY;
  double max = -INFINITY;
  double sum = 0;
  std::int64_t finite = 0;
  std::int64_t non_finite = 0;
  /// These three come from a sample. The first two are the percentiles 0.5 and 99.5.
  double dark = 0;
  double bright = 0;
  /// Of the total magnitude.
  double negative_share = 0;

  double mean() const { return sum / static_cast<double>(finite); }
  double peak() const { return finite > 0 ? std::max(-min, max) : 0; }
  /// Whether the values swing about zero, as edges do, and do not merely undershoot, as a sharpened
  /// picture's.
  bool is_signed() const { return negative_share > 0.2; }
};

struct Statistics {
  Format format;
  std::vector<Summary> channels = {};
  /// Of all channels but alpha.
  Summary colors = {};
  /// For each channel, its finite values at pixels that are spread over the image.
  std::vector<std::vector<double>> samples = {};
  /// False while the summaries are those of the samples.
  bool is_exact = false;

  /// Of one channel, or of all but alpha.
  const Summary& summary(std::optional<int> channel) const {
    return channel && *channel < format.channels ? channels[*channel] : colors;
  }
};

/// It takes the same short time for any image, and is exact for small ones.
Statistics estimate(ImageView image);
/// Goes through all pixels.
Statistics made_exact(Statistics estimated, ImageView image);
inline Statistics measure(ImageView image) { return made_exact(estimate(image), image); }

struct Histogram {
  double low = 0;
  double bin_width = 1;
  std::vector<int> counts = {};
};
/// Of the sample, from about `low` to `high`.
Histogram histogram_of(const Statistics& statistics, int channel, double low, double high);

/// The values along a line, a pixel apart: of one channel, or the mean of the colours. NaN outside the image.
std::vector<double> profile(ImageView image, glm::ivec2 from, glm::ivec2 to, std::optional<int> channel);

/// Where the first pixel of a result lies in the original, since `full` and `valid` change the size.
glm::ivec2 result_origin(Size original, Size result);

/// result - original as f64, of the result's size. The original is zero beyond its edges.
Image subtract_original(ImageView result, ImageView original);

struct Discrepancy {
  /// As f32. Equal NaNs and infinities give 0; a non-finite value on one side alone gives a non-finite error.
  Image error;
  glm::ivec2 worst_pixel{0};
  double worst_error = 0;
};

Discrepancy compare(ImageView result, ImageView reference);

}  // namespace glconv::viewer
