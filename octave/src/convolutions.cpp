// conv2, convn and filter2.
#include <algorithm>

#include "functions.hpp"
#include "sums.hpp"

namespace glconv::octave {
namespace {

struct Call {
  Call(Arguments given, Shape usual) : arrays(given), shape(usual) {
    if (given.back().is_text()) {
      shape = parse_shape(given.back().choice("the shape", {"same", "full", "valid"}));
      arrays = given.first(given.size() - 1);
    }
    for (const Value& array : arrays) {
      if (array.numeric("each array").class_id() == mxSINGLE_CLASS) type = PixelType::f32;
    }
  }

  void expect(std::size_t most_arrays, int most_dimensions) const {
    if (arrays.size() < 2 || arrays.size() > most_arrays)
      fail<InvalidArgument>("it takes two arrays{}, and then perhaps a shape",
                            most_arrays > 2 ? " or three" : "");
    if (std::ranges::any_of(arrays, [&](const Value& array) { return array.rank() > most_dimensions; }))
      fail<InvalidArgument>("it takes matrices; for more dimensions, use glconv.convn or glconv.imfilter");
  }
  bool has_empty_array() const { return std::ranges::count(arrays, 0, &Value::count) > 0; }
  /// For what glconv cannot do, such as weights that are not finite.
  Values by_builtin(const char* name) const {
    Values all(arrays.begin(), arrays.end());
    all.push_back(text(to_string(shape)));
    return call_function(name, all);
  }
  Value run(const Value& image, const Weights& weights) const {
    return sums(image.readable(), weights, Border::zero(), shape, type);
  }

  Arguments arrays;
  Shape shape;
  PixelType type = PixelType::f64;
};

Values convolve(const Call& call, const char* builtin) {
  // The full result is the same either way round.
  const bool swaps = call.shape == Shape::full && call.arrays[1].count() > call.arrays[0].count();
  const Value& kernel = call.arrays[swaps ? 0 : 1];
  if (call.has_empty_array()) return call.by_builtin(builtin);
  const Weights weights(kernel, kernel.lengths(), true);
  return weights.are_usable() ? Values{call.run(call.arrays[swaps ? 1 : 0], weights)}
                              : call.by_builtin(builtin);
}

Values convolve_by_pair(const Call& call) {
  if (call.has_empty_array()) return call.by_builtin("conv2");
  const Value& column = call.arrays[0];
  const Value& row = call.arrays[1];
  for (const Value& vector : {column, row}) {
    if (std::ranges::count(vector.lengths(), 1) == 0)
      fail<InvalidArgument>("of three arrays, the first two have to be vectors");
  }
  if (!column.is_complex() && !row.is_complex()) {
    const Weights pair(column, row);
    return pair.are_usable() ? Values{call.run(call.arrays[2], pair)} : call.by_builtin("conv2");
  }
  const Weights down(column, {static_cast<std::ptrdiff_t>(column.count()), 1}, true);
  const Weights along(row, {1, static_cast<std::ptrdiff_t>(row.count())}, true);
  if (!down.are_usable() || !along.are_usable()) return call.by_builtin("conv2");
  return {call.run(call.run(call.arrays[2], down), along)};
}

}  // namespace

Values conv2(Arguments arguments) {
  const Call call(arguments, Shape::full);
  call.expect(3, 2);
  return call.arrays.size() == 3 ? convolve_by_pair(call) : convolve(call, "conv2");
}

Values convn(Arguments arguments) {
  const Call call(arguments, Shape::full);
  call.expect(2, INT32_MAX);
  return convolve(call, "convn");
}

Values filter2(Arguments arguments) {
  const Call call(arguments, Shape::same);
  call.expect(2, 2);
  if (call.has_empty_array()) return call.by_builtin("filter2");
  const Weights weights(call.arrays[0], call.arrays[0].lengths(), false);
  return weights.are_usable() ? Values{call.run(call.arrays[1], weights)} : call.by_builtin("filter2");
}

}  // namespace glconv::octave
