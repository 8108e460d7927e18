#include "support/hard_data.hpp"

#include <cfloat>
#include <functional>

#include "glconv/scenes.hpp"

namespace glconv::test {

using Pattern = std::function<double(int x, int y)>;

Image hard_image(int kind, Size size, Format format, Random& random) {
  if (kind < std::ssize(all_scenes))
    return scene_image(all_scenes[kind], size, format, random.integer(1, 1000));
  const auto in_disc = [&](int x, int y) {
    return std::hypot(x - size.width / 2, y - size.height / 2) < size.height / 4.0;
  };
  const std::array<Pattern, hard_image_kinds - all_scenes.size()> patterns = {
      [&](int, int) { return random.normal(); },
      [&](int, int) { return random.uniform() < 1e-3 ? std::pow(random.uniform(0.01, 1), -4) : 0; },
      [&](int x, int) { return std::pow(10, 50.0 * x / size.width - 25) * random.uniform(1, 2); },
      [&](int x, int) { return x < 20 ? -FLT_MAX / 1e5 : random.uniform(1990, 2010); },
      [&](int x, int y) { return in_disc(x, y) ? 6e4 : 0.01; },
      [&](int x, int y) { return in_disc(x, y)             ? NAN
                                 : random.uniform() < 2e-3 ? 1e7
                                                           : random.normal(); },
      [&](int x, int y) { return in_disc(x, y) ? random.uniform(0, 255) : random.integer(0, 255); },
      [&](int x, int) { return random.integer(0, x < size.width / 2 ? 65535 : 3); }};
  Image image = Image::uninitialized(size, format);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      for (int channel = 0; channel < format.channels; ++channel)
        image.set(x, y, channel, patterns[kind - all_scenes.size()](x, y));
    }
  }
  return image;
}

Kernel hard_kernel(int kind, int radius, Random& random) {
  const int side = 2 * radius + 1;
  const double area = 1.0 * side * side;
  const auto bell = [&](int squared, double width) {
    return std::exp(-squared / std::pow(width * radius, 2));
  };
  const std::array<Pattern, hard_kernel_kinds> patterns = {
      [&](int x, int y) { return x * x + y * y <= radius * radius ? 1 : 0; },
      [&](int x, int y) { return bell(x * x + x * y + y * y, 0.3) / area; },
      [&](int, int) { return random.normal(); },
      [&](int, int) { return random.uniform() < 0.3 ? random.uniform() / area : 0; },
      [&](int, int) { return random.integer(-9, 9); },
      [&](int x, int y) { return bell(x * x + y * y, 0.2) / area; },
      [&](int x, int y) { return (bell(x * x + y * y, 0.2) + 1e-4 * bell(x * x + y * y, 0.6)) / area; }};
  std::vector<double> weights;
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) weights.push_back(patterns[kind](x, y));
  }
  return {{side, side}, weights};
}

}  // namespace glconv::test
