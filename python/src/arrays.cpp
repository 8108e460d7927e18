// Filters along any axes of NumPy arrays, for the stand-ins for SciPy.
#include <algorithm>
#include <cmath>

#include "arrays/flood.hpp"
#include "arrays/lines.hpp"
#include "binding.hpp"

namespace glconv::python {
namespace {

using namespace nb::literals;
using arrays::ArrayFilter;
using arrays::Line;

/// The buffer protocol takes a tenth of the time that nanobind's arrays do, which counts on a thumbnail.
class Buffer {
 public:
  Buffer(nb::handle array, int flags) {
    if (PyObject_GetBuffer(array.ptr(), &buffer_, flags) != 0) throw nb::python_error();
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { PyBuffer_Release(&buffer_); }

  arrays::ArrayView view() const {
    using enum PixelType;
    constexpr std::array types = {u8, u8, u16, i16, i32, i32, f16, f32, f64};
    const char letter = std::string_view(buffer_.format).back();
    arrays::ArrayView array{
        static_cast<std::byte*>(buffer_.buf), types.at(std::string_view("?BHhilefd").find(letter)), {}};
    array.axes.reserve(buffer_.ndim);
    for (int axis = 0; axis < buffer_.ndim; ++axis)
      array.axes.push_back({buffer_.shape[axis], buffer_.strides[axis]});
    return array;
  }

  template <class T>
  std::span<T> values() const {
    return {static_cast<T*>(buffer_.buf), buffer_.len / sizeof(T)};
  }

 private:
  Py_buffer buffer_{};
};

/// The package passes float64 in C order.
std::vector<double> weights_in(nb::handle array) {
  const Buffer buffer(array, PyBUF_C_CONTIGUOUS);
  const std::span<double> weights = buffer.values<double>();
  if (!arrays::are_usable_weights(weights)) throw Unsupported("a weight is huge, or not finite");
  return {weights.begin(), weights.end()};
}

Border border_for(BorderMode mode, double value) { return {mode, mode == BorderMode::constant ? value : 0}; }

Missing missing_for(bool is_masked) { return is_masked ? Missing::keep : Missing::spread; }

template <class Use>
void with_views(nb::handle input, nb::handle output, Use use) {
  const Buffer from(input, PyBUF_RECORDS_RO);
  const Buffer to(output, PyBUF_RECORDS);
  released([&] { use(from.view(), to.view()); });
}

void run_lines(ArrayFilter& filter, nb::handle input, nb::handle output, std::vector<Line> lines,
               bool is_masked) {
  with_views(input, output, [&](const auto& from, const auto& to) {
    arrays::run_lines(filter, from, std::move(lines), missing_for(is_masked), to);
  });
}

/// The commonest call of all, without the time that Python takes to make its lines.
void run_gaussian(ArrayFilter& filter, nb::handle input, nb::handle output, double sigma, double truncate,
                  BorderMode mode) {
  with_views(input, output, [&](const auto& from, const auto& to) {
    const auto radius = static_cast<std::int64_t>(std::floor(truncate * sigma + 0.5));
    std::vector lines(from.axes.size(),
                      Line{arrays::gaussian_side(0, sigma, 0, radius), border_for(mode, 0)});
    for (int axis = 0; axis < std::ssize(lines); ++axis) lines[axis].side.axis = axis;
    arrays::run_lines(filter, from, std::move(lines), Missing::spread, to);
  });
}

void run_window(ArrayFilter& filter, nb::handle input, nb::handle output, const std::vector<int>& lengths,
                const std::vector<int>& anchors, nb::handle weights, std::optional<int> rank, BorderMode mode,
                double outside, std::string_view shape, bool is_masked) {
  arrays::Window window{.sides = {},
                        .weights = weights.is_none() ? std::vector<double>() : weights_in(weights),
                        .rank = rank,
                        .border = border_for(mode, outside),
                        .shape = parse_shape(shape),
                        .missing = missing_for(is_masked)};
  for (int axis = 0; axis < std::ssize(lengths); ++axis) {
    if (lengths[axis] > 1) window.sides.push_back({axis, lengths[axis], anchors.at(axis)});
  }
  if (window.sides.size() > arrays::most_sides) throw Unsupported("the window spans more than three axes");
  with_views(input, output,
             [&](const auto& from, const auto& to) { filter.run(from, std::move(window), to); });
}

}  // namespace

void bind_arrays(nb::module_& module) {
  nb::enum_<BorderMode>(module, "BorderMode")
      .value("constant", BorderMode::constant)
      .value("replicate", BorderMode::replicate)
      .value("symmetric", BorderMode::symmetric)
      .value("reflect101", BorderMode::reflect101)
      .value("wrap", BorderMode::wrap);
  const nb::class_<Line> line(module, "Line");
  module.def("given_line", [](int axis, nb::handle weights, int anchor, BorderMode mode, double outside) {
    std::vector<double> factor = weights_in(weights);
    return Line{{axis, static_cast<int>(factor.size()), anchor, std::move(factor)},
                border_for(mode, outside)};
  });
  module.def("gaussian_line",
             [](int axis, double sigma, int order, std::int64_t radius, BorderMode mode, double outside) {
               return Line{arrays::gaussian_side(axis, sigma, order, radius), border_for(mode, outside)};
             });
  module.def("mean_line", [](int axis, int length, int anchor, BorderMode mode, double outside) {
    return Line{arrays::mean_side(axis, length, anchor), border_for(mode, outside)};
  });
  nb::class_<ArrayFilter>(module, "ArrayFilter")
      .def(nb::init<Device>())
      .def("run_lines", &run_lines)
      .def("run_gaussian", &run_gaussian)
      .def("run_window", &run_window, "input"_a, "output"_a, "lengths"_a, "anchors"_a, "weights"_a.none(),
           "rank"_a.none(), "mode"_a, "outside"_a, "shape"_a, "is_masked"_a);
  module.def("flood",
             [](nb::handle cells, const std::vector<std::ptrdiff_t>& steps, std::int64_t most_steps) {
               const Buffer buffer(cells, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE);
               released([&] { arrays::flood(buffer.values<std::uint8_t>(), steps, most_steps); });
             });
}

}  // namespace glconv::python
