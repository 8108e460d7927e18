// Nodes, the table of their functions, and the steps that they make.
#include "binding.hpp"
#include "glconv/step.hpp"

namespace glconv::python {
namespace {

void bind_live_values(nb::module_& module) {
  nb::class_<LiveKernel>(module, "LiveKernel")
      .def("__init__", [](LiveKernel* self, const Kernel& kernel,
                          Extent room) { new (self) LiveKernel(kernel, to_size(room)); })
      .def("set", &LiveKernel::set);
  nb::class_<Gaze>(module, "Gaze").def(nb::init<float, float, float, float, float>());
  nb::class_<LiveGaze>(module, "LiveGaze").def(nb::init<Gaze>()).def("set", &LiveGaze::set);
  module.attr("largest_variable_sigma") = largest_variable_sigma;
  nb::class_<UserShader>(module, "UserShader")
      .def(nb::init<std::string_view, std::string>())
      .def("set", [](UserShader& self, std::string_view name,
                     std::vector<double> value) { self.set(name, std::move(value)); })
      .def("parameters", [](const UserShader& self) {
        std::vector<std::pair<std::string, std::vector<double>>> values;
        for (const ShaderParameter& parameter : self.parameters())
          values.emplace_back(parameter.name, parameter.value);
        return values;
      });
}

Argument to_argument(nb::handle value) {
  if (nb::isinstance<nb::float_>(value)) return nb::cast<double>(value);
  if (nb::isinstance<nb::str>(value)) return nb::cast<std::string>(value);
  if (nb::isinstance<Kernel>(value)) return nb::cast<const Kernel&>(value);
  if (nb::isinstance<LiveKernel>(value)) return nb::cast<const LiveKernel&>(value);
  if (nb::isinstance<LiveGaze>(value)) return nb::cast<const LiveGaze&>(value);
  if (nb::isinstance<UserShader>(value)) return nb::cast<const UserShader&>(value);
  return nb::cast<const Node&>(value);
}

Node call_function(std::string_view function, const nb::list& positional, const nb::dict& named) {
  std::vector<Argument> in_order;
  NamedArguments by_name;
  for (const nb::handle value : positional) in_order.push_back(to_argument(value));
  for (const auto [name, value] : named)
    by_name.emplace_back(nb::cast<std::string>(name), to_argument(value));
  return released([&] { return call(function, in_order, by_name); });
}

void bind_table(nb::module_& module) {
  using Kind = ParameterInfo::Kind;
  nb::enum_<Kind>(module, "Kind")
      .value("image", Kind::image)
      .value("images", Kind::images)
      .value("number", Kind::number)
      .value("integer", Kind::integer)
      .value("flag", Kind::flag)
      .value("word", Kind::word)
      .value("kernel", Kind::kernel)
      .value("numbers", Kind::numbers)
      .value("shader", Kind::shader);
  nb::class_<ParameterInfo>(module, "ParameterInfo")
      .def_ro("name", &ParameterInfo::name)
      .def_ro("kind", &ParameterInfo::kind)
      .def_ro("default", &ParameterInfo::default_value)
      .def_ro("summary", &ParameterInfo::summary);
  nb::class_<FunctionInfo>(module, "FunctionInfo")
      .def_ro("name", &FunctionInfo::name)
      .def_ro("summary", &FunctionInfo::summary)
      .def_ro("parameters", &FunctionInfo::parameters)
      .def("signature", &FunctionInfo::signature);
  module.def("functions", &functions);
}

}  // namespace

void bind_nodes(nb::module_& module) {
  bind_live_values(module);
  bind_table(module);
  nb::class_<Node>(module, "Node")
      .def_static("number", [](double value) { return Node(value); })
      .def_static("image", [](const Operand& image) { return Node(image.held()); })
      .def_static("input", &Node::input)
      .def_static("parameter", &Node::parameter)
      .def_static("call", &call_function);
  nb::class_<Step>(module, "Step")
      .def("__init__",
           [](Step* self, const std::vector<std::pair<std::string, Node>>& nodes) {
             std::vector<Step::Output> outputs;
             outputs.reserve(nodes.size());
             for (const auto& [name, node] : nodes) outputs.push_back({name, node});
             new (self) Step(std::move(outputs));
           })
      .def_static("parse", [](std::string_view text) { return released([&] { return Step::parse(text); }); });
}

}  // namespace glconv::python
