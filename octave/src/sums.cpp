#include "sums.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

#include "api/default_device.hpp"
#include "core/accuracy.hpp"

namespace glconv::octave {
namespace {

using arrays::ArrayView;

arrays::Window window_for(const Weights& weights, int part, int rank) {
  arrays::Window window{.sides = {}, .border = {}};
  for (int dimension = static_cast<int>(weights.lengths.size()); dimension-- > 0;) {
    if (weights.lengths[dimension] == 1 && !weights.is_pair) continue;
    window.sides.push_back(side_along(dimension, rank, weights.lengths[dimension]));
    if (weights.is_pair) window.sides.back().factor = weights.parts[dimension];
  }
  if (!weights.is_pair) window.weights = weights.parts[part];
  return window;
}

/// The real or the imaginary parts.
ArrayView part_of(ArrayView complex, int part) {
  complex.data += part * complex.axes.back().stride;
  complex.axes.pop_back();
  return complex;
}

template <class Real>
void add_times_i(const ArrayView& from, const ArrayView& to, std::size_t count) {
  const auto* terms = reinterpret_cast<const std::complex<Real>*>(from.data);
  auto* totals = reinterpret_cast<std::complex<Real>*>(to.data);
  for (std::size_t i = 0; i < count; ++i) totals[i] += std::complex<Real>(-terms[i].imag(), terms[i].real());
}

}  // namespace

arrays::ArrayFilter& array_filter() {
  // Never destroyed, like its device.
  static auto* const filter = new arrays::ArrayFilter(default_device());
  return *filter;
}

arrays::Side side_along(int dimension, int rank, std::ptrdiff_t length) {
  if (length > INT32_MAX) fail<Unsupported>("a kernel may be {} long", INT32_MAX);
  return {rank - 1 - dimension, static_cast<int>(length), static_cast<int>((length - 1) / 2)};
}

Weights::Weights(const Value& array, Lengths sides, bool flips)
    : lengths(std::move(sides)), parts(array.is_complex() ? 2 : 1, std::vector<double>(array.count())) {
  const std::vector<double> values = array.doubles();
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (std::size_t i = 0; i < parts[part].size(); ++i) parts[part][i] = values[i * parts.size() + part];
    if (flips) std::ranges::reverse(parts[part]);
  }
}

Weights::Weights(const Value& column, const Value& row) : is_pair(true) {
  for (const Value& vector : {column, row}) {
    lengths.push_back(static_cast<std::ptrdiff_t>(vector.count()));
    std::ranges::reverse(parts.emplace_back(vector.numbers("a vector")));
  }
}

bool Weights::are_usable() const {
  return std::ranges::all_of(parts, arrays::are_usable_weights) &&
         std::ssize(lengths) - std::ranges::count(lengths, 1) <= arrays::most_sides;
}

Lengths result_lengths(Lengths image, Lengths weights, Shape shape) {
  image.resize(std::max(image.size(), weights.size()), 1);
  weights.resize(image.size(), 1);
  for (std::size_t i = 0; shape != Shape::same && i < image.size(); ++i)
    image[i] = std::max<std::ptrdiff_t>(image[i] + (shape == Shape::full ? 1 : -1) * (weights[i] - 1), 0);
  return image;
}

void with_real_border(const Value& image, const Lengths& lengths, Border border, const ArrayView& to,
                      FunctionRef<void(const ArrayView&, Border, const ArrayView&)> filter) {
  const ArrayView from = image.view(lengths);
  if (!image.is_complex() || border.value == 0) return filter(from, border, to);
  filter(part_of(from, 0), border, part_of(to, 0));
  filter(part_of(from, 1), Border::zero(), part_of(to, 1));
}

Value sums(const Value& image, const Weights& weights, Border border, Shape shape, PixelType type) {
  const Lengths lengths = result_lengths(image.lengths(), weights.lengths, shape);
  const int rank = static_cast<int>(lengths.size());
  const bool has_complex_weights = weights.parts.size() == 2 && !weights.is_pair;
  const Value result = new_array(lengths, type, image.is_complex() || has_complex_weights);
  if (result.count() == 0) return result;
  const auto run = [&](int part, const ArrayView& target) {
    with_real_border(image, image.lengths(rank), border, target,
                     [&](const ArrayView& from, Border own, const ArrayView& to) {
                       arrays::Window window = window_for(weights, part, rank);
                       window.border = own;
                       window.shape = shape;
                       // The least step up takes a tie away from zero, and hardly moves any other sum.
                       if (is_integer(type))
                         window.scale += sum_type(image.type(), type) == PixelType::f64 ? 0x1p-52 : 0x1p-23;
                       array_filter().run(from, std::move(window), to);
                     });
  };
  const ArrayView to = result.view(lengths);
  if (has_complex_weights && !image.is_complex()) {
    for (const int part : {0, 1}) run(part, part_of(to, part));
    return result;
  }
  run(0, to);
  if (!has_complex_weights) return result;
  const arrays::Array turned(to, type);
  run(1, turned.view());
  (type == PixelType::f64 ? add_times_i<double> : add_times_i<float>)(turned.view(), to, result.count());
  return result;
}

}  // namespace glconv::octave
