#include "reference/neighbourhood.hpp"

#include <algorithm>

#include "core/program.hpp"
#include "reference/interval.hpp"

namespace glconv::reference {
namespace {

/// One channel's values under the footprint, in the order of its places.
std::vector<double> values_around(ImageView image, const Neighbourhood& around, glm::ivec3 pixel,
                                  int channel) {
  const BorderMode mode = around.border.mode;
  std::vector<double> values;
  values.reserve(around.footprint.count());
  for (const auto& [first, length] : around.footprint.chords()) {
    const glm::ivec3 at = pixel + first - around.footprint.anchor();
    const int y = program::bordered(at.y, image.height(), mode);
    const int z = program::bordered(at.z, image.depth(), mode);
    for (int i = 0; i < length; ++i) {
      const int x = program::bordered(at.x + i, image.width(), mode);
      values.push_back(x < 0 || y < 0 || z < 0 ? around.border.value : image.plane(z).at(x, y, channel));
    }
  }
  return values;
}

/// Σ w·x / Σ w and the same of |x|, over the weights that are not zero.
std::pair<double, double> means_of(const std::vector<double>& values, const std::vector<double>& weights) {
  long double sum = 0;
  long double magnitude = 0;
  long double total = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (weights[i] == 0) continue;
    sum += static_cast<long double>(weights[i]) * values[i];
    magnitude += static_cast<long double>(weights[i]) * std::abs(values[i]);
    total += weights[i];
  }
  return {static_cast<double>(sum / total), static_cast<double>(magnitude / total)};
}

}  // namespace

std::vector<Answer> ranked_at(ImageView image, const Neighbourhood& around, int rank, glm::ivec3 pixel) {
  const std::int64_t all = around.footprint.count();
  std::vector<Answer> answers;
  for (int channel = 0; channel < image.channels(); ++channel) {
    std::vector<double> known = values_around(image, around, pixel, channel);
    std::erase_if(known, [](double value) { return std::isnan(value); });
    const bool stays_missing =
        around.missing == Missing::keep && std::isnan(image.plane(pixel.z).at(pixel.x, pixel.y, channel));
    if (known.empty() || stays_missing || (around.missing == Missing::spread && std::ssize(known) < all)) {
      answers.push_back({NAN});
      continue;
    }
    const auto wanted = known.begin() + (2 * rank + 1) * std::ssize(known) / (2 * all);
    std::nth_element(known.begin(), wanted, known.end());
    answers.push_back({*wanted});
  }
  return answers;
}

std::vector<Answer> bilateral_at(ImageView image, const Neighbourhood& around, BilateralWidths sigma,
                                 PixelType arithmetic, glm::ivec3 pixel) {
  const double share = arithmetic == PixelType::f64 ? 1e-12 : 1e-4;
  const auto square = [](double value) { return value * value; };
  std::vector<Answer> answers(image.channels());
  for (int channel = 0; channel < image.channels(); ++channel)
    answers[channel] = {image.plane(pixel.z).at(pixel.x, pixel.y, channel)};
  const std::span colors = std::span(answers).first(image.channels() - (image.format().alpha ? 1 : 0));
  std::vector<std::vector<double>> values(colors.size());
  for (int channel = 0; channel < std::ssize(colors); ++channel)
    values[channel] = values_around(image, around, pixel, channel);

  std::vector<double> by_place;
  std::vector<double> by_both;
  bool meets_gap = false;
  for (const glm::ivec3 place : around.footprint.places()) {
    const glm::ivec3 step = place - around.footprint.anchor();
    double distance = 0;
    bool is_finite = true;
    for (std::size_t channel = 0; channel < colors.size(); ++channel) {
      const double value = values[channel][by_place.size()];
      distance += square((value - colors[channel].value) / sigma.range);
      is_finite = is_finite && std::isfinite(value);
      meets_gap = meets_gap || std::isnan(value);
    }
    const double away =
        square(step.x / sigma.space) + square(step.y / sigma.space) + square(step.z / sigma.space_z);
    by_place.push_back(is_finite ? std::exp(-away / 2) : 0);
    by_both.push_back(std::isfinite(distance) ? std::exp(-(away + distance) / 2) : 0);
  }

  const bool has_own_weight =
      std::ranges::all_of(colors, [](Answer own) { return std::isfinite(own.value); });
  for (std::size_t channel = 0; channel < colors.size(); ++channel) {
    Answer& answer = colors[channel];
    if (meets_gap && around.missing == Missing::spread) {
      answer = {NAN};
    } else if (std::isnan(answer.value) && around.missing == Missing::interpolate) {
      const auto [mean, magnitude] = means_of(values[channel], by_place);
      answer = {mean, share * magnitude};
    } else if (has_own_weight) {
      for (double& value : values[channel]) value -= answer.value;
      const auto [change, magnitude] = means_of(values[channel], by_both);
      answer = {answer.value + change, share * magnitude + 1e-20 * sigma.range +
                                           2 * unit_roundoff(arithmetic) * std::abs(answer.value)};
    }
  }
  return answers;
}

}  // namespace glconv::reference
