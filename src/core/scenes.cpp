#include "glconv/scenes.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/random.hpp"

namespace glconv {
namespace {

class Plane {
 public:
  Plane(Size size, double level) : size_(size), values_(size.area(), static_cast<float>(level)) {}

  float& at(int x, int y) { return values_[static_cast<std::size_t>(y) * size_.width + x]; }

  /// Calls paint(value, squared distance) for the pixels of a disc at a random place.
  template <class Paint>
  void paint_disc(Random& random, double radius, const Paint& paint) {
    const double centre_x = random.uniform(0, size_.width);
    const double centre_y = random.uniform(0, size_.height);
    const auto span = [&](double centre, int length) {
      return std::pair(std::max(static_cast<int>(centre - radius), 0),
                       std::min(static_cast<int>(centre + radius) + 1, length));
    };
    const auto [left, right] = span(centre_x, size_.width);
    const auto [top, bottom] = span(centre_y, size_.height);
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) {
        const double squared = (x - centre_x) * (x - centre_x) + (y - centre_y) * (y - centre_y);
        if (squared <= radius * radius) paint(at(x, y), squared);
      }
    }
  }

  /// Covers the plane about twice with discs of every size, each of one level(). Such "dead leaves" have much
  /// the statistics of photographs.
  template <class Level>
  void scatter_discs(Random& random, double smallest, const Level& level) {
    constexpr double largest = 300;
    for (double covered = 0; covered < 2.0 * static_cast<double>(size_.area());) {
      const double radius = std::min(smallest / std::sqrt(1 - random.uniform()), largest);
      paint_disc(random, radius, [own = level()](float& value, double) { value = own; });
      covered += 3 * radius * radius;
    }
  }

 private:
  Size size_;
  std::vector<float> values_;
};

Plane light_plane(Size size, Random& random) {
  Plane light(size, 0.18);
  light.scatter_discs(random, 6, [&] { return 0.9 * std::exp2(random.uniform(-4.5, 0)); });
  Plane sun(size, 1);
  sun.scatter_discs(random, 90, [&] { return std::exp2(std::min(random.uniform(-5, 3), 0.0)); });
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) light.at(x, y) *= sun.at(x, y) * random.uniform(0.9, 1.1);
  }
  for (std::int64_t lamp = 0; lamp <= size.area() / 100'000; ++lamp)
    light.paint_disc(random, random.uniform(2, 10), [](float& value, double) { value = 30; });
  return light;
}

Plane star_plane(Size size, Random& random) {
  constexpr double sigma = 1.5;
  Plane stars(size, 0);
  for (std::int64_t star = 0; star <= size.area() / 2000; ++star) {
    const double peak = std::min(50 / std::pow(1 - random.uniform(), 1.5), 6e4);
    stars.paint_disc(random, 4 * sigma, [&](float& value, double squared) {
      value += peak * std::exp(-squared / (2 * sigma * sigma));
    });
  }
  return stars;
}

Plane plane_of(Scene scene, Size size, Random& random) {
  if (scene == Scene::sky || scene == Scene::stars) return star_plane(size, random);
  if (scene != Scene::mask) return light_plane(size, random);
  Plane mask(size, 0);
  mask.scatter_discs(random, 15, [&] { return random.uniform() < 0.3 ? 1 : 0; });
  return mask;
}

}  // namespace

std::string_view to_string(Scene scene) {
  constexpr std::array<std::string_view, 6> names = {"noise", "photograph", "light", "sky", "stars", "mask"};
  return names[static_cast<std::size_t>(scene)];
}

Image scene_image(Scene scene, Size size, Format format, std::uint64_t seed) {
  if (scene == Scene::noise) return noise_image(size, format, seed);
  Image image = Image::uninitialized(size, format);
  Random random(seed);
  Plane plane = plane_of(scene, size, random);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      for (int channel = 0; channel < format.channels; ++channel) {
        double value = plane.at(x, y) * (scene == Scene::mask ? 1 : 1 - 0.2 * (channel % 3));
        if (scene == Scene::photograph) value = std::rint(255 * std::pow(std::min(value, 1.0), 1 / 2.2));
        if (scene == Scene::sky) value += 100 + 10 * random.normal();
        image.set(x, y, channel, value);
      }
    }
  }
  return image;
}

}  // namespace glconv
