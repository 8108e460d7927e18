#include "arrays/long_weights.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/accuracy.hpp"
#include "core/numbers.hpp"
#include "core/program.hpp"

namespace glconv::arrays {
namespace {

const std::vector<double>& weights_of(const Window& window) {
  return window.weights.empty() ? window.sides.front().factor : window.weights;
}

std::ptrdiff_t lines_along(const ArrayView& array, int axis) {
  std::ptrdiff_t values = 1;
  for (const Axis one : array.axes) values *= one.length;
  return values / array.axes[axis].length;
}

ArrayView line_of(const ArrayView& array, int axis, std::ptrdiff_t index) {
  ArrayView line{array.data, array.type, {array.axes[axis]}};
  for (int other = 0; other < std::ssize(array.axes); ++other) {
    if (other == axis) continue;
    line.data += index % array.axes[other].length * array.axes[other].stride;
    index /= array.axes[other].length;
  }
  return line;
}

/// Fills in the border around values[first] to values[first + length - 1].
template <class T>
void surround(const ArrayView& line, int first, int length, Border border) {
  const std::span values(reinterpret_cast<T*>(line.data), line.axes[0].length);
  const auto fill = [&](int from, int end) {
    if (border.mode == BorderMode::constant) {
      std::ranges::fill(values.subspan(from, end - from), static_cast<T>(border.value));
      return;
    }
    for (int i = from; i < end; ++i)
      values[i] = values[first + program::bordered(i - first, length, border.mode)];
  };
  fill(0, first);
  fill(first + length, static_cast<int>(values.size()));
}

}  // namespace

bool gains_by_cutting(const Window& window, const ArrayView& output) {
  if (window.sides.size() != 1 || window.rank || window.missing != Missing::spread) return false;
  const Side& side = window.sides.front();
  const std::ptrdiff_t length = output.axes[side.axis].length;
  if (side.length < 2048 || length < 256 || lines_along(output, side.axis) * (length / side.length + 1) > 24)
    return false;
  const std::vector<double>& weights = weights_of(window);
  return std::ranges::count(weights, weights.front()) < side.length;
}

void run_cut_into_rows(ArrayFilter& filter, const ArrayView& input, const Window& window,
                       const ArrayView& output) {
  const Side& side = window.sides.front();
  const int width = std::clamp<int>(std::bit_floor(static_cast<unsigned>(std::sqrt(side.length))), 64, 256);
  const int rows_of_weights = ceil_div(side.length, width);
  Window cut{.sides = {{0, rows_of_weights}, {1, width}},
             .weights = weights_of(window),
             .border = {},
             .shape = Shape::valid,
             .scale = window.scale};
  cut.weights.resize(std::size_t{1} * rows_of_weights * width);

  const auto length = static_cast<int>(input.axes[side.axis].length);
  const std::ptrdiff_t rows = ceil_div<std::ptrdiff_t>(output.axes[side.axis].length, width);
  const int first = window.shape == Shape::same   ? side.anchor
                    : window.shape == Shape::full ? side.length - 1
                                                  : 0;
  const PixelType arithmetic = sum_type(input.type, output.type);
  const Array bordered({.axes = {{(rows + rows_of_weights) * width}}}, arithmetic);
  const Array sums({.axes = {{rows}, {width}}}, output.type);
  const std::ptrdiff_t stride = bordered.view().axes[0].stride;
  const ArrayView inside{bordered.view().data + first * stride, arithmetic, {{length, stride}}};
  const ArrayView overlapping{bordered.view().data,
                              arithmetic,
                              {{rows + rows_of_weights - 1, width * stride}, {2 * width - 1, stride}}};
  const ArrayView wanted{
      sums.view().data, output.type, {{output.axes[side.axis].length, sums.view().axes[1].stride}}};
  for (std::ptrdiff_t line = 0; line < lines_along(input, side.axis); ++line) {
    filter.run(line_of(input, side.axis, line), {}, inside);
    (arithmetic == PixelType::f64 ? surround<double> : surround<float>)(bordered.view(), first, length,
                                                                        window.border);
    filter.run(overlapping, cut, sums.view());
    copy(wanted, line_of(output, side.axis, line));
  }
}

}  // namespace glconv::arrays
