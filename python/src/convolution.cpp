// Kernels, and single convolutions by them.
#include <nanobind/stl/function.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>

#include "binding.hpp"
#include "glconv/convolver.hpp"
#include "glconv/error.hpp"
#include "glconv/kernels.hpp"

namespace glconv::python {
namespace {

using namespace nb::literals;
using Weights = nb::ndarray<const double, nb::ndim<3>, nb::c_contig, nb::device::cpu>;

template <class Gain>
Kernel from_gain(const Gain& gain, double tolerance, std::optional<Extent> size) {
  return kernels::from_gain(gain, {tolerance, size ? std::optional(to_size(*size)) : std::nullopt});
}

Kernel from_gain_samples(const std::vector<std::pair<double, double>>& pairs, double tolerance,
                         std::optional<Extent> size) {
  std::vector<kernels::GainSample> samples;
  samples.reserve(pairs.size());
  for (const auto& [frequency, gain] : pairs) samples.push_back({frequency, gain});
  return released([&] { return from_gain(samples, tolerance, size); });
}

/// An empty text is a length that is not known.
void make_pixel_size(PixelSize* self, std::string_view z, std::string_view y, std::string_view x,
                     bool needs_unit) {
  const auto length = [&](std::string_view text) {
    if (text.empty()) return Length();
    Length side = parse_length(text);
    if ((needs_unit && side.unit.empty()) || !(side.value > 0))
      throw InvalidArgument("a pixel size is above 0 and has a unit, as in 0.1um, not " + std::string(text));
    return side;
  };
  new (self) PixelSize{length(x), length(y), length(z)};
}

void bind_kernel(nb::module_& module) {
  nb::class_<Kernel>(module, "Kernel")
      .def("__init__",
           [](Kernel* self, const Weights& weights) {
             const auto length = [&](std::size_t axis) { return static_cast<int>(weights.shape(axis)); };
             new (self)
                 Kernel({length(2), length(1), length(0)}, {weights.data(), weights.data() + weights.size()});
           })
      .def_static("separable", &Kernel::separable)
      .def_static("parse",
                  [](std::string_view text, const PixelSize& size) { return parse_kernel(text, size); })
      .def_static("parse_text",
                  [](const nb::bytes& text) {
                    return parse_kernel_text({text.c_str(), text.size()});
                  })
      .def_static("from_gain", &from_gain<std::function<double(double)>>, "gain"_a, "tolerance"_a,
                  "size"_a.none())
      .def_static("from_gain_2d", &from_gain<std::function<double(double, double)>>, "gain"_a, "tolerance"_a,
                  "size"_a.none())
      .def_static("from_gain_samples", &from_gain_samples, "samples"_a, "tolerance"_a, "size"_a.none())
      .def("shape", [](const Kernel& self) { return std::tuple(self.depth(), self.height(), self.width()); })
      .def_prop_ro("depth", &Kernel::depth)
      .def("weights", &Kernel::weights)
      .def("factors",
           [](const Kernel& self) {
             const auto copy = [](std::span<const double> part) {
               return std::vector(part.begin(), part.end());
             };
             return std::tuple(copy(self.column_factor()), copy(self.row_factor()), copy(self.pile_factor()));
           })
      .def("equals", [](const Kernel& self, const Kernel& other) { return self == other; })
      .def("sum", &Kernel::sum)
      .def("rank", [](const Kernel& self) { return released([&] { return self.rank(); }); })
      .def("flipped", &Kernel::flipped)
      .def("normalized", &Kernel::normalized)
      .def("resampled", &kernels::resampled)
      .def("transposed", &kernels::transposed);
}

/// The anchor is a row and a column, perhaps after a plane.
void make_options(ConvOptions* self, std::variant<std::string_view, double> outside, std::string_view shape,
                  std::string_view color, bool correlate, const std::vector<int>& anchor, bool normalize,
                  double scale, double offset, std::string_view missing) {
  const auto* name = std::get_if<std::string_view>(&outside);
  new (self) ConvOptions{
      .border = name != nullptr ? parse_border(*name) : Border::constant(std::get<double>(outside)),
      .shape = parse_shape(shape),
      .color = parse_color_mode(color),
      .correlate = correlate,
      .normalize = normalize,
      .scale = scale,
      .offset = offset,
      .missing = parse_missing(missing)};
  if (anchor.size() >= 2) self->anchor = glm::ivec2(anchor.back(), anchor[anchor.size() - 2]);
  if (anchor.size() == 3) self->anchor_plane = anchor.front();
}

nb::object convolve_operand(const Convolver& convolver, const Operand& image, const Kernel& kernel,
                            const ConvOptions& options, std::optional<std::string_view> type_name,
                            const Operand* out) {
  const auto type = type_name ? std::optional(parse_pixel_type(*type_name)) : std::nullopt;
  return dispatch(image, out, [&](auto pixels, const auto&... output) {
    if constexpr (sizeof...(output) == 0) {
      return convolver(pixels(image), kernel, options, type);
    } else {
      convolver(pixels(image), kernel, options, output...);
    }
  });
}

}  // namespace

void bind_convolution(nb::module_& module) {
  nb::class_<PixelSize>(module, "PixelSize")
      .def("__init__", &make_pixel_size, "z"_a, "y"_a, "x"_a, "needs_unit"_a = true);
  bind_kernel(module);
  nb::class_<ConvOptions>(module, "ConvOptions").def("__init__", &make_options);
  nb::class_<Convolver>(module, "Convolver")
      .def(nb::init<Device, PlanOptions>())
      .def("run", &convolve_operand, "image"_a, "kernel"_a, "options"_a, "type"_a.none(), "out"_a.none());
  module.def("tune", [](const Device& device, const Operand& sample, const Kernel& kernel,
                        const ConvOptions& options, const PlanOptions& plan) {
    return to_dict(released([&] { return tune(device, sample.host(), kernel, options, plan); }));
  });
  module.def("noise",
             [](const Operand& like) { return like.alike(noise_image(like.size(), like.format())); });
}

}  // namespace glconv::python
