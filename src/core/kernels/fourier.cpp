#include "core/kernels/fourier.hpp"

#include <algorithm>

#include <unsupported/Eigen/FFT>

#include "core/numbers.hpp"
#include "core/parallel.hpp"

namespace glconv::kernels {
namespace {

using Complex = std::complex<double>;

struct Transform : Eigen::FFT<double> {
  Transform() { SetFlag(HalfSpectrum); }
};

/// Runs task(i, transform) on all threads. A transform keeps its tables, and cannot be shared.
template <class Task>
void for_each_line(std::size_t count, const Task& task) {
  std::vector<Transform> transforms(thread_count());
  const std::size_t bands = std::min(count, 4 * transforms.size());
  parallel_tasks(static_cast<int>(bands), thread_count(), [&](int band, int worker) {
    for (std::size_t i = count * band / bands; i < count * (band + 1) / bands; ++i)
      task(i, transforms[worker]);
  });
}

/// Transforms the lines whose values lie `stride` apart, a few neighbours at a time for the cache's sake.
void transform_lines(Spectrum& values, std::size_t length, std::size_t stride, bool inverse) {
  if (length == 1) return;
  constexpr std::size_t together = 8;
  const std::size_t groups = ceil_div(stride, together);
  for_each_line(values.size() / (length * stride) * groups, [&](std::size_t n, Transform& transform) {
    const std::size_t column = n % groups * together;
    const std::size_t count = std::min(together, stride - column);
    Complex* const first = &values[n / groups * length * stride + column];
    Spectrum lines(count * length);
    for (std::size_t i = 0; i < length; ++i) {
      for (std::size_t line = 0; line < count; ++line) lines[line * length + i] = first[i * stride + line];
    }
    if (std::ranges::all_of(lines, [](Complex value) { return value == 0.0; })) return;
    Spectrum results(lines.size());
    for (std::size_t start = 0; start < lines.size(); start += length) {
      const auto size = static_cast<Eigen::Index>(length);
      inverse ? transform.inv(&results[start], &lines[start], size)
              : transform.fwd(&results[start], &lines[start], size);
    }
    for (std::size_t i = 0; i < length; ++i) {
      for (std::size_t line = 0; line < count; ++line) first[i * stride + line] = results[line * length + i];
    }
  });
}

std::size_t columns_of(Size period) { return period.width / 2 + 1; }

void transform_columns_and_piles(Spectrum& values, Size period, bool inverse) {
  transform_lines(values, period.height, columns_of(period), inverse);
  transform_lines(values, period.depth, columns_of(period) * period.height, inverse);
}

}  // namespace

int period_from(int least) {
  for (int period = round_up(least, 4);; period += 4) {
    int rest = period;
    for (const int factor : {2, 3, 5}) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return period;
  }
}

Spectrum spectrum_of(const Kernel& kernel, Size period) {
  Spectrum spectrum(columns_of(period) * period.height * period.depth);
  const auto wrapped = [](int i, int side, int length) -> std::size_t {
    return floor_mod(i - side / 2, length);
  };
  for_each_line(kernel.size().volume() / kernel.width(), [&](std::size_t n, Transform& transform) {
    const int y = static_cast<int>(n) % kernel.height();
    const int z = static_cast<int>(n) / kernel.height();
    std::vector<double> row(period.width);
    for (int x = 0; x < kernel.width(); ++x)
      row[wrapped(x, kernel.width(), period.width)] = kernel.at(x, y, z);
    const std::size_t line =
        wrapped(z, kernel.depth(), period.depth) * period.height + wrapped(y, kernel.height(), period.height);
    transform.fwd(&spectrum[line * columns_of(period)], row.data(), period.width);
  });
  transform_columns_and_piles(spectrum, period, false);
  return spectrum;
}

std::vector<double> weights_of(Spectrum spectrum, Size period) {
  transform_columns_and_piles(spectrum, period, true);
  std::vector<double> weights(period.volume());
  for_each_line(weights.size() / period.width, [&](std::size_t line, Transform& transform) {
    transform.inv(&weights[line * period.width], &spectrum[line * columns_of(period)], period.width);
  });
  return weights;
}

}  // namespace glconv::kernels
