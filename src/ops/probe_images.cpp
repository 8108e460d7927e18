#include "ops/probe_images.hpp"

#include "core/random.hpp"

namespace glconv {

Image full_range_noise(Size size, Format format, std::uint64_t seed) {
  const double high = is_integer(format.type) ? highest_value(format.type) : 255;
  const double low = format.alpha ? 0 : is_integer(format.type) ? lowest_value(format.type) : -100;
  Image image = Image::uninitialized(size, format);
  Random random(seed);
  for (int row = 0; row < size.height * size.depth; ++row) {
    for (int x = 0; x < size.width; ++x) {
      for (int channel = 0; channel < format.channels; ++channel)
        image.set(x, row % size.height, row / size.height, channel, random.uniform(low, high));
    }
  }
  return image;
}

Image flat_image(Size size, Format format, double level) {
  Image pixel({1, 1}, format);
  set_pixel(pixel, 0, 0, level);
  return Image(ImageView(pixel.view().data(), size, format, {0, 0, pixel.view().strides().channel}));
}

std::array<double, 3> awkward_levels(PixelType type) {
  if (!is_integer(type)) return {0.1, 201.3, 33333};
  return {77, 0.79 * highest_value(type), highest_value(type)};
}

void set_pixel(Image& image, int x, int y, double value, int z) {
  for (int channel = 0; channel < image.channels(); ++channel) image.set(x, y, z, channel, value);
}

}  // namespace glconv
