// Devices, the arrays on them, and the reports that name them.
#include "binding.hpp"

namespace glconv::python {
namespace {

nb::dict to_dict(const VariantReport& variant) {
  nb::dict fields;
  fields["name"] = variant.name;
  fields["status"] = to_string(variant.status);
  fields["max_error"] = variant.max_error;
  fields["ms"] = variant.ms;
  fields["speedup"] = variant.speedup;
  fields["reason"] = variant.reason;
  return fields;
}

void bind_operand(nb::module_& module) {
  nb::class_<Operand>(module, "Operand")
      .def(nb::init<Operand::Array, bool, bool>(), nb::arg("array").noconvert(), nb::arg("alpha"),
           nb::arg("is_volume"))
      .def_prop_ro("axes", &Operand::axes)
      .def_prop_ro("is_volume", &Operand::is_volume)
      .def_prop_ro("shape",
                   [](const Operand& self) { return shape_along(self.axes(), self.size(), self.format()); })
      .def_prop_ro("type", [](const Operand& self) { return to_string(self.format().type); })
      .def_prop_ro("alpha", [](const Operand& self) { return self.format().alpha; })
      .def_prop_ro("is_complex", &Operand::is_complex)
      .def("region",
           [](const Operand& self, Place place) { return self.alike(self.device().region(to_rect(place))); })
      .def("download", [](const Operand& self,
                          const Operand& to) { released([&] { self.device().download(to.host()); }); })
      .def("upload", [](const Operand& self, const Operand& from) {
        released([&] { self.device().upload(from.host()); });
      });
}

}  // namespace

nb::dict to_dict(const DeviceInfo& info) {
  nb::dict fields;
  fields["index"] = info.index;
  fields["kind"] = to_string(info.kind);
  fields["platform"] = info.platform;
  fields["renderer"] = info.renderer;
  fields["driver"] = info.driver;
  fields["gl_version"] = info.gl_version;
  fields["description"] = to_string(info);
  return fields;
}

nb::dict to_dict(const StepReport& report) {
  nb::dict fields;
  fields["variant"] = report.variant;
  fields["device"] = to_dict(report.device);
  fields["remembered"] = report.remembered;
  fields["validated"] = report.validated;
  fields["fallback"] = report.fallback;
  return fields;
}

nb::dict to_dict(const TuneReport& report) {
  nb::list variants;
  for (const VariantReport& variant : report.variants) variants.append(to_dict(variant));
  nb::dict fields;
  fields["device"] = to_dict(report.device);
  fields["variants"] = variants;
  fields["best"] = report.best;
  fields["best_cpu"] = report.best_cpu;
  fields["cpu_ms"] = report.cpu_ms;
  fields["transfer_ms"] = report.transfer_ms;
  return fields;
}

void bind_devices(nb::module_& module) {
  bind_operand(module);
  nb::class_<Device>(module, "Device")
      .def("__init__",
           [](Device* self, std::string_view selector) { released([&] { new (self) Device(selector); }); })
      .def_static("adopt_current_context",
                  [] { return released([] { return Device::adopt_current_context(); }); })
      .def_prop_ro("identity",
                   [](const Device& self) { return reinterpret_cast<std::uintptr_t>(&self.state()); })
      .def("counters",
           [](const Device& self) {
             const DeviceCounters counters = released([&] { return self.counters(); });
             return std::array{counters.programs_built, counters.validations, counters.allocations};
           })
      .def("wrap_texture",
           [](const Device& self, unsigned texture, std::string_view orientation, int channels, bool alpha) {
             return Operand(released([&] {
               return self.wrap_texture(texture, parse_orientation(orientation), channels, alpha);
             }));
           })
      .def("info", [](const Device& self) { return to_dict(released([&] { return self.info(); })); })
      .def("finish", [](const Device& self) { released([&] { self.finish(); }); })
      .def("create",
           [](const Device& self, const Operand& like) {
             return like.alike(released([&] { return self.create(like.size(), like.format()); }));
           })
      .def("upload", [](const Device& self, const Operand& array) {
        return array.alike(released([&] { return self.upload(array.host()); }));
      });
  module.def("list_devices", [] {
    std::vector<nb::dict> devices;
    for (const DeviceInfo& info : released(list_devices)) devices.push_back(to_dict(info));
    return devices;
  });
  nb::class_<PlanOptions>(module, "PlanOptions")
      .def("__init__", [](PlanOptions* self, std::string_view effort, std::string variants,
                          std::optional<double> seconds) {
        new (self) PlanOptions{parse_effort(effort), std::move(variants), seconds};
      });
}

}  // namespace glconv::python
