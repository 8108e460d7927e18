#include "tune/expectation.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <fmt/core.h>

#include "core/numbers.hpp"
#include "core/random.hpp"

namespace glconv::tuner {
namespace {

/// A coordinate near an edge, beside a likely tile seam, or anywhere, with equal chances.
int sample_coordinate(Random& random, int length) {
  const int anywhere = random.integer(0, length - 1);
  switch (random.integer(0, 2)) {
    case 0: {
      const int depth = std::min(random.integer(0, 1 << random.integer(0, 4)), length - 1);
      return random.integer(0, 1) == 0 ? depth : length - 1 - depth;
    }
    case 1: {
      const int tile = 4 << random.integer(0, 6);
      return std::max(anywhere / tile * tile - random.integer(0, 1), 0);
    }
    default: return anywhere;
  }
}

std::vector<glm::ivec3> choose_pixels(Size size, std::int64_t most) {
  std::vector<glm::ivec3> pixels;
  if (size.volume() <= most) {
    for (int row = 0; row < size.height * size.depth; ++row) {
      for (int x = 0; x < size.width; ++x) pixels.emplace_back(x, row % size.height, row / size.height);
    }
    return pixels;
  }
  const glm::ivec3 last(size.width - 1, size.height - 1, size.depth - 1);
  pixels = {{0, 0, 0}, {last.x, 0, last.z}, {0, last.y, 0}, last, last / 2};
  Random random(1);
  while (std::ssize(pixels) < most) {
    const int x = sample_coordinate(random, size.width);
    const int y = sample_coordinate(random, size.height);
    pixels.emplace_back(x, y, size.depth > 1 ? sample_coordinate(random, size.depth) : 0);
  }
  return pixels;
}

/// The value as an output of this type would hold it, but for rounding.
double saturated(double value, PixelType type) {
  if (!is_integer(type)) return value;
  return std::isnan(value) ? 0 : std::clamp(value, lowest_value(type), highest_value(type));
}

double rounding(double value, PixelType type) {
  switch (type) {
    case PixelType::f16: return std::max(std::abs(value) * 0x1p-11, 0x1p-25);
    // GPUs may flush what lies below the normal range.
    case PixelType::f32: return std::max(std::abs(value) * 0x1p-23, 0x1p-126);
    case PixelType::f64: return std::max(std::abs(value) * 0x1p-52, 0x1p-1022);
    default: return 0.5;
  }
}

/// Whether the value is an integer that a float of this type holds with no rounding.
bool is_exact_in(PixelType type, double value) {
  const double largest = type == PixelType::f16 ? 0x1p11 : type == PixelType::f32 ? 0x1p24 : 0x1p53;
  return value == std::rint(value) && std::abs(value) <= largest;
}

bool agrees(double got, reference::Answer answer, PixelType type) {
  if (answer.is_open) return true;
  const double expected = saturated(answer.value, type);
  if (std::isnan(expected)) return std::isnan(got);
  if (!std::isfinite(answer.value)) return got == expected;
  const double tolerance = std::isnan(answer.tolerance) ? 0 : answer.tolerance;
  if (std::isinf(got)) return (got > 0 ? expected : -expected) + tolerance > highest_value(type);
  if (tolerance == 0 && is_integer(type)) return got == std::rint(expected);
  if (tolerance == 0 && is_exact_in(type, expected)) return got == expected;
  return std::abs(got - expected) <= tolerance + rounding(std::abs(expected) + tolerance, type);
}

}  // namespace

std::string disagreement(double got, reference::Answer answer, PixelType type, glm::ivec3 pixel,
                         int channel) {
  if (agrees(got, answer, type)) return {};
  return fmt::format("{:.9g} instead of {:.9g} at {},{}{} in channel {}", got, saturated(answer.value, type),
                     pixel.x, pixel.y, pixel.z != 0 ? fmt::format(",{}", pixel.z) : "", channel);
}

Expectation::Expectation(Size size, Format format, std::int64_t most_pixels, Reference reference)
    : Expectation(for_volume(size, format, most_pixels,
                             [&](glm::ivec3 pixel) { return reference(pixel.x, pixel.y); })) {}

Expectation Expectation::for_volume(Size size, Format format, std::int64_t most_pixels,
                                    VolumeReference reference) {
  constexpr int pixels_per_task = 16;
  Expectation made(size, format);
  made.pixels_ = choose_pixels(size, most_pixels);
  const int count = static_cast<int>(made.pixels_.size());
  made.answers_.resize(made.pixels_.size() * format.channels);
  parallel_for(ceil_div(count, pixels_per_task), [&](int task) {
    for (int i = task * pixels_per_task; i < std::min(count, (task + 1) * pixels_per_task); ++i)
      std::ranges::copy(reference(made.pixels_[i]),
                        made.answers_.begin() + std::ptrdiff_t{i} * format.channels);
  });
  return made;
}

Verdict Expectation::check(ImageView result) const {
  Verdict verdict;
  auto answer = answers_.begin();
  for (const glm::ivec3 pixel : pixels_) {
    for (int channel = 0; channel < format_.channels; ++channel, ++answer) {
      const double got = result.plane(pixel.z).at(pixel.x, pixel.y, channel);
      const double error = std::abs(got - saturated(answer->value, format_.type));
      if (std::isfinite(error) && !answer->is_open) verdict.max_error = std::max(verdict.max_error, error);
      if (verdict.passed()) verdict.fault = disagreement(got, *answer, format_.type, pixel, channel);
    }
  }
  return verdict;
}

Image Expectation::poison() const {
  Image image = Image::uninitialized(size_, format_);
  std::memset(image.view().data(), 0xff, image.view().row_bytes() * size_.height * size_.depth);
  const double low = lowest_value(format_.type);
  const double high = highest_value(format_.type);
  auto answer = answers_.begin();
  for (const glm::ivec3 pixel : pixels_) {
    for (int channel = 0; channel < format_.channels; ++channel, ++answer) {
      const double farthest = saturated(answer->value, format_.type) > low / 2 + high / 2 ? low : high;
      image.set(pixel.x, pixel.y, pixel.z, channel, farthest);
    }
  }
  return image;
}

}  // namespace glconv::tuner
