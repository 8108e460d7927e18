// Every proof of accuracy rests on TransformError, whose factors are measured.
#include <doctest/doctest.h>

#include <cmath>
#include <functional>

#include "core/random.hpp"
#include "glconv/kernels.hpp"
#include "ops/conv/cpu/fft/fine_filter.hpp"
#include "support/rounds.hpp"

namespace glconv::conv {
namespace {

using Pattern = std::function<double(int x, int y)>;

/// Their rounding errors repeat, or gather in a few places.
Pattern hostile_pattern(Random& random, Size tile) {
  const double level = random.uniform(1, 2);
  const double floor = random.integer(0, 2) == 0 ? -level : random.integer(0, 1) * random.uniform();
  const Size period{1 << random.integer(0, 5), random.integer(1, 24)};
  const Rect box{random.integer(0, tile.width - 1), random.integer(0, tile.height - 1),
                 1 << random.integer(0, 7), 1 << random.integer(0, 7)};
  const double turns = random.integer(0, tile.width / 2) / static_cast<double>(tile.width);
  const std::array<Pattern, 8> patterns = {
      [=](int, int) { return level; },
      [](int, int) { return 0.0; },
      [=, &random](int, int) { return random.uniform(floor, level); },
      [=](int x, int y) { return (x / period.width + y / period.height) % 2 == 0 ? level : floor; },
      [=](int x, int y) { return x % period.width == 0 && y % period.height == 0 ? level : 0; },
      [=](int x, int y) { return level * std::cos(2 * std::numbers::pi * turns * (x + y * period.width)); },
      [=](int x, int y) {
        return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height ? level : 0;
      },
      [&random](int, int) { return std::pow(random.uniform(1e-3, 1), -3); }};
  return patterns[random.integer(0, patterns.size() - 1)];
}

Kernel hostile_kernel(Random& random, Size tile) {
  const Size size{random.integer(1, tile.width * 2 / 3), random.integer(1, tile.height * 2 / 3)};
  const double sigma = random.uniform(0.3, size.width / 4.0 + 1);
  const double gain = random.uniform(1, 2);
  const std::array<Pattern, 6> patterns = {
      [](int, int) { return 1.0; },
      [&](int, int) { return random.uniform(); },
      [&](int, int) { return random.uniform(-1, 1); },
      [](int x, int y) { return (x + y) % 2 == 0 ? 1.0 : -1.0; },
      [&](int x, int y) {
        return std::exp(-std::pow(std::hypot(x - size.width / 2, y - size.height / 2) / sigma, 2));
      },
      [&](int x, int y) { return x == size.width / 2 && y == size.height / 3 ? size.area() : -1; }};
  const Pattern& weight = patterns[random.integer(0, patterns.size() - 1)];
  std::vector<double> weights(size.area());
  for (int i = 0; i < std::ssize(weights); ++i) weights[i] = gain * weight(i % size.width, i / size.width);
  return {size, weights};
}

/// The largest error in one random pair of tiles, over its bound.
template <class T>
double error_share(Random& random) {
  constexpr std::array sides = {16, 32, 48, 64, 80, 96, 128, 160, 192, 256, 320, 384, 512};
  const auto side = [&] { return sides[random.integer(0, random.integer(4, sides.size() - 1))]; };
  const Size tile{side(), side()};
  const Kernel taps = hostile_kernel(random, tile);
  TilePair<T> tiles;
  TilePair<double> truth;
  tiles.reshape(tile, 1);
  truth.reshape(tile, 1);
  for (const int part : {0, 1}) {
    const Pattern pattern = hostile_pattern(random, tile);
    for (int y = 0; y < tile.height; ++y) {
      for (int x = 0; x < tile.width; ++x) truth.row(part, y)[x] = tiles.row(part, y)[x] = pattern(x, y);
    }
  }
  Gauge<T> gauge;
  gauge.measure(tiles);
  const double bound = TileFilter<T>(taps, tile).apply(tiles, gauge.levels())[0];
  Gauge<double> true_gauge;
  true_gauge.measure(truth);
  TilePair<double> scratch;
  const double true_bound = FineFilter<double>(taps, tile).apply(truth, true_gauge, truth, scratch)[0];
  CHECK(true_bound <= bound / 20);
  double error = 0;
  for (int line = 0; line < tiles.lines(); ++line) {
    for (int x = 0; x < tile.width; ++x)
      error = std::max(error, std::abs(tiles.line(line)[x] - truth.line(line)[x]));
  }
  return error == 0 ? 0 : error / bound;
}

TEST_CASE_TEMPLATE("a transform's error stays well within its bound on hostile tiles", T, float, double) {
  Random random(test::rounds());
  for (int i = 0; i < 100 * test::rounds(); ++i) CHECK(error_share<T>(random) < 0.85);
}

}  // namespace
}  // namespace glconv::conv
