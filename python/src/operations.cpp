// Pixel operations, the matrix product and stereo.
#include <nanobind/stl/complex.h>

#include "binding.hpp"
#include "glconv/gemm.hpp"
#include "glconv/stereo.hpp"

namespace glconv::python {
namespace {

using namespace nb::literals;
using SharedOps = Guarded<PixelOps>;

void merge(SharedOps& self, const Operands& planes, const Operand& to) {
  self.use([&](PixelOps& ops) { ops.merge(pixels_of<Source>(planes), to.either<Target>()); });
}

void split(SharedOps& self, const Operand& from, const Operands& planes) {
  self.use([&](PixelOps& ops) { ops.split(from.either<Source>(), pixels_of<Target>(planes)); });
}

void fill(SharedOps& self, const Operand& to, const std::vector<double>& value, const Operand* mask) {
  self.use([&](PixelOps& ops) {
    if (mask == nullptr) return ops.fill(to.either<Target>(), value);
    ops.fill(to.either<Target>(), value, mask->either<Source>());
  });
}

void copy(SharedOps& self, const Operand& from, const Operand& to, const Operand* mask) {
  self.use([&](PixelOps& ops) {
    if (mask == nullptr) return ops.copy(from.either<Source>(), to.either<Target>());
    ops.copy(from.either<Source>(), to.either<Target>(), mask->either<Source>());
  });
}

void convert(SharedOps& self, const Operand& from, const Operand& to, double scale, double offset) {
  self.use([&](PixelOps& ops) { ops.convert(from.either<Source>(), to.either<Target>(), scale, offset); });
}

nb::object multiply(Guarded<Gemm>& self, const Operand& a, const Operand& b, const Operand* c,
                    const GemmOptions& options, const Operand* out) {
  return dispatch(a, out, [&](auto pixels, const auto&... output) {
    return self.locked([&](Gemm& gemm) {
      if (c == nullptr) return gemm(pixels(a), pixels(b), std::nullopt, output..., options);
      return gemm(pixels(a), pixels(b), pixels(*c), output..., options);
    });
  });
}

nb::object match(Guarded<StereoMatcher>& self, const Operand& left, const Operand& right,
                 const Operand* out) {
  return dispatch(left.flat(), out, [&](auto pixels, const auto&... output) {
    return self.locked(
        [&](StereoMatcher& matcher) { return matcher(pixels(left), pixels(right), output...); });
  });
}

void make_stereo_options(StereoOptions* self, int min_disparity, int max_disparity, std::string_view method,
                         std::optional<int> radius, std::optional<int> step_penalty,
                         std::optional<int> jump_penalty, bool left_right_check) {
  new (self) StereoOptions{min_disparity, max_disparity, parse_stereo_method(method), radius};
  self->step_penalty = step_penalty.value_or(self->step_penalty);
  self->jump_penalty = jump_penalty.value_or(self->jump_penalty);
  self->left_right_check = left_right_check;
}

}  // namespace

void bind_operations(nb::module_& module) {
  nb::class_<SharedOps>(module, "PixelOps")
      .def(nb::init<const Device&, const PlanOptions&>())
      .def("merge", &merge)
      .def("split", &split)
      .def("fill", &fill, "to"_a, "value"_a, "mask"_a.none())
      .def("copy", &copy, "source"_a, "to"_a, "mask"_a.none())
      .def("convert", &convert);
  nb::class_<GemmOptions>(module, "GemmOptions")
      .def(nb::init<std::complex<double>, std::complex<double>, bool, bool, bool>());
  nb::class_<Guarded<Gemm>>(module, "Gemm")
      .def(nb::init<const Device&, const PlanOptions&>())
      .def("run", &multiply, "a"_a, "b"_a, "c"_a.none(), "options"_a, "out"_a.none());
  nb::class_<StereoOptions>(module, "StereoOptions").def("__init__", &make_stereo_options);
  nb::class_<Guarded<StereoMatcher>>(module, "StereoMatcher")
      .def(nb::init<const Device&, const StereoOptions&, const PlanOptions&>())
      .def("run", &match, "left"_a, "right"_a, "out"_a.none());
}

}  // namespace glconv::python
