// Pipelines, and their calls.
#include <algorithm>
#include <functional>

#include <nanobind/stl/tuple.h>

#include "binding.hpp"
#include "glconv/error.hpp"

namespace glconv::python {
namespace {

using namespace nb::literals;
using Values = ParameterSettings;

/// Ctrl-C stops it between iterations.
class CalledPipeline : public Pipeline {
 public:
  CalledPipeline(const Device& device, const PlanOptions& plan) : Pipeline(device, plan) {
    on_progress([this](double done) {
      const Regained gil;
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (watcher) watcher(done);
    });
  }
  CalledPipeline(const CalledPipeline&) = delete;
  CalledPipeline& operator=(const CalledPipeline&) = delete;
  ~CalledPipeline() = default;

  /// Unless told otherwise, what a mask hides stays missing.
  void expect_masks(bool on) { missing(on && own_mode == Missing::automatic ? Missing::keep : own_mode); }

  Missing own_mode = Missing::automatic;
  /// Of the call that is running, if it has one.
  nb::handle watcher;
};

using SharedPipeline = Guarded<CalledPipeline>;

void configure(SharedPipeline& self, std::optional<std::string_view> output,
               std::optional<std::string_view> between, std::string_view missing, const PixelSize& pixel_size,
               bool linear_light, bool count_clipped, bool verify) {
  self.use([&](CalledPipeline& pipeline) {
    if (output) pipeline.output_type(parse_pixel_type(*output));
    if (between) pipeline.intermediate_type(parse_pixel_type(*between));
    pipeline.pixel_size(pixel_size);
    pipeline.own_mode = parse_missing(missing);
    pipeline.missing(pipeline.own_mode)
        .linear_light(linear_light)
        .count_clipped(count_clipped)
        .verify(verify);
  });
}

/// Sets parameters for as long as it lives.
class Assignment {
 public:
  Assignment(Pipeline& pipeline, const Values& values)
      : pipeline_(pipeline), undoing_(pipeline.exchange(values)) {}
  Assignment(const Assignment&) = delete;
  Assignment& operator=(const Assignment&) = delete;
  ~Assignment() { pipeline_.exchange(std::move(undoing_)); }

 private:
  Pipeline& pipeline_;
  Values undoing_;
};

/// What goes for one call alone.
struct Terms {
  const Values& values;
  bool has_masks = false;
  nb::handle watcher = {};
  int first_plane = 0;
};

template <class Call>
void use_with(SharedPipeline& self, const Terms& terms, Call call) {
  self.use([&](CalledPipeline& pipeline) {
    pipeline.expect_masks(terms.has_masks);
    pipeline.watcher = terms.watcher;
    pipeline.first_plane(terms.first_plane);
    const Assignment assignment(pipeline, terms.values);
    call(pipeline);
  });
}

bool spans_planes(SharedPipeline& self, const Values& values) {
  return self.use([&](Pipeline& pipeline) {
    const Assignment assignment(pipeline, values);
    return pipeline.spans_planes();
  });
}

std::string text(SharedPipeline& self) {
  std::string formula;
  use_with(self, {{}}, [&](const Pipeline& pipeline) { formula = pipeline.text(); });
  return formula;
}

void set(SharedPipeline& self, const Values& values) {
  self.use([&](Pipeline& pipeline) { pipeline.exchange(values); });
}

std::vector<Layout> layouts_of(const Operands& operands) {
  std::vector<Layout> layouts;
  layouts.reserve(operands.size());
  for (const Operand* operand : operands) layouts.push_back({operand->size(), operand->format()});
  return layouts;
}

/// A statistic has no rows and columns, and channels only if they are several.
std::string axes_of(const Pipeline& pipeline, std::size_t output, Layout layout, const Operand& first) {
  std::string axes = first.axes_of(layout.size, layout.format);
  if (layout.size.area() != 1 || !pipeline.is_statistic(output)) return axes;
  return std::string(axes.front() == 'z' ? "z" : "") + (layout.format.channels > 1 ? "c" : "");
}

std::vector<std::size_t> shape_of(const Pipeline& pipeline, std::size_t output, Layout layout,
                                  const Operand& first) {
  return shape_along(axes_of(pipeline, output, layout, first), layout.size, layout.format);
}

struct Result {
  Image host;
  std::optional<DeviceImage> device = {};
  std::vector<std::size_t> shape = {};
};

std::vector<Result> results_on_host(Pipeline& pipeline, const Operands& inputs) {
  std::vector<Result> results;
  for (Image& image : pipeline.run(pixels_of<Source>(inputs))) {
    auto shape = shape_of(pipeline, results.size(), {image.size(), image.format()}, *inputs.front());
    results.push_back({std::move(image), {}, std::move(shape)});
  }
  return results;
}

/// Statistics come to the host.
std::vector<Result> results_on_device(Pipeline& pipeline, const Device& device, const Operands& inputs) {
  const std::vector<Layout> layouts = pipeline.output_layouts(layouts_of(inputs));
  std::vector<Result> results(layouts.size());
  if (inputs.size() == 1 && layouts.size() == 1) {
    results.front().device = pipeline(inputs.front()->device());  // This way spares filling it with zeros.
  } else {
    std::vector<Target> targets;
    for (std::size_t i = 0; i < layouts.size(); ++i)
      targets.emplace_back(results[i].device.emplace(device.create(layouts[i].size, layouts[i].format)));
    pipeline.run(pixels_of<Source>(inputs), targets);
  }
  for (std::size_t i = 0; i < layouts.size(); ++i) {
    if (layouts[i].size.area() == 1 && pipeline.is_statistic(i))
      results[i] = {results[i].device->download(), {}, shape_of(pipeline, i, layouts[i], *inputs.front())};
  }
  return results;
}

/// New results, where the first input is.
nb::list run(SharedPipeline& self, const Device& device, const Operands& inputs, const Values& values) {
  const Operand& first = *inputs.at(0);
  std::vector<Result> results;
  use_with(self, {values}, [&](Pipeline& pipeline) {
    results =
        first.on_device() ? results_on_device(pipeline, device, inputs) : results_on_host(pipeline, inputs);
  });
  nb::list arrays;
  for (Result& result : results) {
    const nb::object array = result.device ? nb::cast(first.alike(*result.device))
                                           : nb::cast(to_array(std::move(result.host), result.shape));
    arrays.append(result.device || !result.shape.empty() ? array : nb::object(array[nb::tuple()]));
  }
  return arrays;
}

void run_into(SharedPipeline& self, const Operands& inputs, const Values& values, const Operands& outputs,
              bool has_masks, const std::optional<nb::callable>& watcher, int first_plane) {
  use_with(self, {values, has_masks, watcher ? nb::handle(*watcher) : nb::handle(), first_plane},
           [&](Pipeline& pipeline) { pipeline.run(pixels_of<Source>(inputs), pixels_of<Target>(outputs)); });
}

void prepare_on(SharedPipeline& self, const Operands& inputs, const Operands& outputs) {
  use_with(self, {{}}, [&](Pipeline& pipeline) {
    pipeline.prepare(pixels_of<Source>(inputs), pixels_of<Target>(outputs));
  });
}

// The next four read only the sizes and formats of `inputs`.

void prepare_for(SharedPipeline& self, const Operand& input) {
  use_with(self, {{}}, [&](Pipeline& pipeline) { pipeline.prepare(input.size(), input.format()); });
}

/// The axes of each result, its lengths along them, its type, and whether it has alpha.
auto result_layouts(SharedPipeline& self, const Operands& inputs, const Values& values, bool has_masks) {
  std::vector<std::tuple<std::string, std::vector<std::size_t>, std::string, bool>> results;
  use_with(self, {values, has_masks}, [&](const Pipeline& pipeline) {
    for (const Layout& layout : pipeline.output_layouts(layouts_of(inputs))) {
      const std::string axes = axes_of(pipeline, results.size(), layout, *inputs.front());
      results.emplace_back(axes, shape_along(axes, layout.size, layout.format), to_string(layout.format.type),
                           layout.format.alpha);
    }
  });
  return results;
}

auto needs(SharedPipeline& self, Place region, const Operands& inputs) {
  std::vector<std::pair<int, Place>> places;
  self.use([&](const Pipeline& pipeline) {
    for (const auto& [input, rect] : pipeline.needs(to_rect(region), layouts_of(inputs)))
      places.emplace_back(input, Place{rect.z, rect.y, rect.x, rect.depth, rect.height, rect.width});
  });
  return places;
}

void run_region(SharedPipeline& self, Place region, const Operands& inputs, const Operands& needed,
                const Operands& outputs, int first_plane) {
  std::vector<ImageView> sources;
  std::vector<MutableView> targets;
  for (const Operand* operand : needed) sources.emplace_back(operand->host());
  for (const Operand* operand : outputs) targets.push_back(operand->host());
  use_with(self, {.values = {}, .first_plane = first_plane}, [&](Pipeline& pipeline) {
    pipeline.run_region(to_rect(region), layouts_of(inputs), sources, targets);
  });
}

Values parameters(SharedPipeline& self) {
  Values values;
  for (const PipelineParameter& parameter : self.use(std::mem_fn(&Pipeline::parameters)))
    values.emplace_back(parameter.name, parameter.value);
  return values;
}

std::optional<std::tuple<int, int, int, int, bool, int, int>> reach_of(SharedPipeline& self) {
  const auto reach = self.use([](const Pipeline& pipeline) { return pipeline.reach(); });
  if (!reach) return std::nullopt;
  return std::tuple(reach->above, reach->below, reach->left, reach->right, reach->wraps, reach->front,
                    reach->back);
}

auto last_run(SharedPipeline& self) {
  const RunReport report = self.use([](const Pipeline& pipeline) { return pipeline.last_run(); });
  std::vector<nb::dict> steps;
  steps.reserve(report.steps.size());
  for (const StepReport& step : report.steps) steps.push_back(to_dict(step));
  return std::pair(steps, report.clipped);
}

}  // namespace

void bind_pipeline(nb::module_& module) {
  nb::class_<SharedPipeline>(module, "Pipeline")
      .def(nb::init<const Device&, const PlanOptions&>())
      .def("configure", &configure)
      .def("then", [](SharedPipeline& self,
                      const Step& step) { self.use([&](Pipeline& pipeline) { pipeline.then(step); }); })
      .def("bind",
           [](SharedPipeline& self, std::string_view input, const Operand& image) {
             self.use([&](Pipeline& pipeline) { pipeline.bind(input, image.held()); });
           })
      .def("keep_output",
           [](SharedPipeline& self, std::string_view name) {
             self.use([&](Pipeline& pipeline) { pipeline.keep_output(name); });
           })
      .def("set", &set)
      .def("text", &text)
      .def("spans_planes", &spans_planes)
      .def("inputs", [](SharedPipeline& self) { return self.use(std::mem_fn(&Pipeline::inputs)); })
      .def("outputs", [](SharedPipeline& self) { return self.use(std::mem_fn(&Pipeline::outputs)); })
      .def("parameters", &parameters)
      .def("is_statistic",
           [](SharedPipeline& self, std::size_t output) {
             return self.use([&](const Pipeline& pipeline) { return pipeline.is_statistic(output); });
           })
      .def("run", &run)
      .def("run_into", &run_into, "inputs"_a, "values"_a, "outputs"_a, "has_masks"_a, "watcher"_a.none(),
           "first_plane"_a = 0)
      .def("prepare_on", &prepare_on)
      .def("prepare_for", &prepare_for)
      .def("result_layouts", &result_layouts)
      .def("needs", &needs)
      .def("run_region", &run_region)
      .def("reach", &reach_of)
      .def("last_run", &last_run);
}

}  // namespace glconv::python
