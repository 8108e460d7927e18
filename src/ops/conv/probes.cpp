#include "ops/conv/probes.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "ops/probe_images.hpp"

namespace glconv::conv {
namespace {

/// The brightest that a probe goes.
double glaring(PixelType type) { return std::min(1e9, highest_value(type)); }

Image painted(Size size, Format format, FunctionRef<double(int x, int y)> level) {
  Image image = Image::uninitialized(size, format);
  for (int row = 0; row < size.height * size.depth; ++row) {
    const int y = row % size.height;
    for (int x = 0; x < size.width; ++x) set_pixel(image, x, y, level(x, y), row / size.height);
  }
  return image;
}

/// Images on which an error that follows the brightest pixel, or that has no cause under the kernel, shows.
void add_uneven_images(Size size, Format format, std::vector<TestImage>& images) {
  const double bright = glaring(format.type);
  const double dim = is_integer(format.type) ? 1 : 0.01;
  Random random(1);
  const auto sparse = [&](int x, int y) {
    return x < size.width / 4 && y < size.height / 2 && random.uniform() < 0.2 ? random.uniform(1, 200) : 0;
  };
  const auto slope = [&](int x, int) {
    return dim * std::pow(bright / dim, 1.0 * x / size.width) * random.uniform(0.7, 1);
  };
  const auto halves = [&](int, int y) {
    return (y < size.height / 3 ? 5e4 : 3 * dim) * random.uniform(0.5, 1);
  };
  const auto counts = [&](int x, int y) { return x + y < size.width ? random.integer(200, 201) : 0; };
  images.push_back({"sparse dots", painted(size, format, sparse), 1e5});
  images.push_back({"a high dynamic range", painted(size, format, slope), 1e5});
  images.push_back({"a dark part beside a bright one", painted(size, format, halves), 1e5});
  images.push_back({"integer counts", painted(size, format, counts), 1e5});
}

/// With NaN for this share of the values at each place.
Image with_missing(Image image, FunctionRef<double(int x, int y)> share) {
  Random random(3);
  for (int row = 0; row < image.height() * image.depth(); ++row) {
    const int y = row % image.height();
    for (int x = 0; x < image.width(); ++x) {
      for (int channel = 0; channel < image.channels(); ++channel) {
        if (random.uniform() < share(x, y)) image.set(x, y, row / image.height(), channel, NAN);
      }
    }
  }
  return image;
}

/// Few known pixels, and those under faint weights, show a weight that was found by subtracting.
void add_images_with_gaps(Size large, Size small, Format format, std::vector<TestImage>& images) {
  const auto scattered = [&](int x, int) { return x < large.width / 8 ? 0 : 0.01; };
  const auto masked = [&](int x, int y) { return x > small.width / 4 && y > small.height / 5 ? 1 : 0.005; };
  const auto fading = [&](int x, int) { return 1.2 * x / small.width; };
  images.push_back(
      {"scattered missing pixels", with_missing(full_range_noise(large, format, 3), scattered), 3e5});
  images.push_back({"a mask", with_missing(full_range_noise(small, format, 4), masked), 2e5});
  images.push_back({"ever fewer known pixels", with_missing(flat_image(small, format, 201), fading), 2e5});
}

}  // namespace

std::vector<TestImage> test_images(Size large, Size small, Format format, bool with_gaps) {
  const auto set_middle = [&](Image& image, double value) {
    set_pixel(image, small.width / 2, small.height / 2, value, small.depth / 2);
  };
  const auto levels = awkward_levels(format.type);
  std::vector<TestImage> images;
  images.push_back({"noise", full_range_noise(large, format, 1), 5e5});
  images.push_back({"an impulse", Image(small, format), 2e5});
  set_middle(images.back().image, levels[1]);
  for (const double level : levels) images.push_back({"a flat field", flat_image(small, format, level), 2e4});
  images.push_back({"a bright pixel", flat_image(small, format, 3), 2e5});
  set_pixel(images.back().image, std::min(2, small.width - 1), std::min(2, small.height - 1),
            glaring(format.type));
  add_uneven_images(small, format, images);
  if (is_integer(format.type)) return images;
  if (with_gaps) add_images_with_gaps(large, small, format, images);

  Image non_finite = full_range_noise(small, format, 2);
  set_middle(non_finite, NAN);
  set_pixel(non_finite, 0, std::min(1, small.height - 1), INFINITY);
  set_pixel(non_finite, std::max(small.width - 2, 0), std::max(small.height - 3, 0), -INFINITY,
            small.depth - 1);
  images.push_back({"NaN and Inf", std::move(non_finite), 3e5});
  return images;
}

}  // namespace glconv::conv
