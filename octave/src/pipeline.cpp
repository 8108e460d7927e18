// The methods of glconv.Pipeline.
#include <algorithm>

#include "api/default_device.hpp"
#include "functions.hpp"
#include "held_pipeline.hpp"
#include "pictures.hpp"
#include "screen.hpp"

namespace glconv::octave {
namespace {

/// A call's images in the order of the pipeline's inputs. Its other pairs set parameters.
Values inputs_for(HeldPipeline& held, const Value& first, Arguments pairs) {
  const std::vector<std::string> names = held.steps().inputs();
  std::vector<std::optional<Value>> given(names.size());
  ParameterSettings values;
  for (const auto& [key, value] : pairs_in(pairs)) {
    const std::string name = key.text("a name");
    const auto input = std::find(names.begin() + 1, names.end(), name);
    if (input != names.end()) {
      given[input - names.begin()] = value;
    } else {
      values.emplace_back(name, value.number(fmt::format("'{}' is no further input, so it", name)));
    }
  }
  Values inputs{first};
  for (std::size_t i = 1; i < names.size(); ++i) {
    if (!given[i]) fail<InvalidArgument>("the call lacks the input '{}'", names[i]);
    inputs.push_back(*given[i]);
  }
  held.set(values);
  return inputs;
}

Dimensions dimensions_for(const HeldPipeline& held) {
  return {held.steps().spans_planes(), held.has_alpha.value_or(false)};
}

int channels_in(const Value& value) {
  const double count = value.number("Channels");
  if (count != 1 && count != 2 && count != 3 && count != 4) fail<InvalidArgument>("Channels is 1, 2, 3 or 4");
  return static_cast<int>(count);
}

Argument argument_for(const Value& value, const std::string& name) {
  if (value.is_text()) return value.text(name);
  return value.count() == 1 ? Argument(value.number(name)) : value.kernel(name);
}

Fields step_fields(const StepReport& step) {
  return {{"variant", text(step.variant)},
          {"device", text(step.variant.empty() ? "" : to_string(step.device))},
          {"fallback", text(step.fallback)}};
}

/// Calls `use` with a call's textures: (window, source, [targets], pairs...). Returns the targets.
Values with_textures(HeldPipeline& held, Arguments arguments,
                     FunctionRef<void(Pipeline&, std::span<const Source>, std::span<const Target>)> use) {
  const bool names_targets = arguments.size() > 2 && !arguments[2].is_text();
  const std::vector<double> given =
      names_targets ? arguments[2].numbers("the target") : std::vector<double>();
  const Screen screen(arguments[0]);
  const Values inputs = inputs_for(held, arguments[1], arguments.subspan(names_targets ? 3 : 2));
  Pipeline& pipeline = held.on(screen.device());
  const std::size_t outputs = pipeline.outputs().size();
  if (given.size() > outputs)
    fail<InvalidArgument>("it has {} outputs, but {} targets", outputs, given.size());

  // Screen may give a target new storage, and the target may be a source too.
  std::vector<std::optional<DeviceImage>> known(outputs);
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (given[i] != 0) known[i] = screen.target(number(given[i]));
  }
  std::vector<Source> sources;
  std::vector<Layout> layouts;
  for (const Value& input : inputs) {
    const DeviceImage image =
        screen.source(input, sources.empty() ? held.channels : 0, held.has_alpha.value_or(true));
    sources.emplace_back(image);
    layouts.push_back({image.size(), image.format()});
  }
  Values handles;
  Values opened;
  try {
    std::vector<Target> targets;
    for (const Layout& layout : pipeline.output_layouts(layouts)) {
      const std::size_t i = handles.size();
      if (!known[i])
        opened.push_back(screen.open_offscreen(layout.size, held.output_type.value_or(PixelType::f32)));
      handles.push_back(known[i] ? number(given[i]) : opened.back());
      targets.emplace_back(known[i] ? *known[i] : screen.target(handles.back()));
    }
    use(pipeline, sources, targets);
  } catch (...) {
    std::ranges::for_each(opened, Screen::close);
    throw;
  }
  return handles;
}

}  // namespace

Values open_pipeline(Arguments arguments) {
  Device device = default_device();
  PlanOptions plan;
  std::optional<PixelType> output_type;
  std::optional<bool> has_alpha;
  int channels = 0;
  Missing missing = Missing::automatic;
  bool linear_light = false;
  bool verify = false;
  for (const auto& [name, value] : pairs_in(arguments)) {
    const std::string_view option =
        name.choice("an option", {"Device", "Effort", "Variants", "OutputClass", "Alpha", "Channels",
                                  "Missing", "LinearLight", "Verify"});
    if (option == "Device") device = device_named(value);
    if (option == "Effort") plan.effort = parse_effort(value.text(option));
    if (option == "Variants") plan.variants = value.text(option);
    if (option == "OutputClass") output_type = type_named(value);
    if (option == "Alpha") has_alpha = value.number(option) != 0;
    if (option == "Channels") channels = channels_in(value);
    if (option == "Missing") missing = parse_missing(value.text(option));
    if (option == "LinearLight") linear_light = value.number(option) != 0;
    if (option == "Verify") verify = value.number(option) != 0;
  }
  HeldPipeline held(device, plan);
  held.for_arrays().missing(missing).linear_light(linear_light).verify(verify);
  if (output_type) held.for_arrays().output_type(*output_type);
  held.output_type = output_type;
  held.has_alpha = has_alpha;
  held.channels = channels;
  return {number(HeldPipeline::keep(std::move(held)))};
}

Values close_pipeline(Arguments arguments) {
  HeldPipeline::drop(arguments[0]);
  return {};
}

Values then(Arguments arguments) {
  HeldPipeline::with_handle(arguments[0]).then(Step::parse(arguments[1].text("the formula")));
  return {};
}

Values then_convolve(Arguments arguments) {
  NamedArguments options;
  for (const auto& [key, value] : pairs_in(arguments.subspan(2))) {
    const std::string name = key.text("a name");
    options.emplace_back(name, argument_for(value, name));
  }
  HeldPipeline::with_handle(arguments[0])
      .then(call("convolve", {Node::input(), argument_for(arguments[1], "the kernel")}, options));
  return {};
}

Values set(Arguments arguments) {
  ParameterSettings values;
  for (const auto& [key, value] : pairs_in(arguments.subspan(1))) {
    const std::string name = key.text("a name");
    values.emplace_back(name, value.number(name));
  }
  HeldPipeline::with_handle(arguments[0]).set(values);
  return {};
}

Values get(Arguments arguments) {
  const HeldPipeline& held = HeldPipeline::with_handle(arguments[0]);
  const std::string_view property =
      arguments[1].choice("a property", {"text", "inputs", "outputs", "parameters", "lastRun", "counters"});
  if (property == "text") return {text(held.steps().text())};
  if (property == "inputs") return {texts(held.steps().inputs())};
  if (property == "outputs") return {texts(held.steps().outputs())};
  if (property == "parameters") {
    Fields values;
    for (const PipelineParameter& one : held.steps().parameters())
      values.emplace_back(one.name, number(one.value));
    return {record(values)};
  }
  if (property == "lastRun") {
    std::vector<Fields> steps;
    for (const StepReport& step : held.last_run().steps) steps.push_back(step_fields(step));
    return {structs(step_fields({}), steps)};
  }
  const DeviceCounters counters = held.counters();
  return {record({{"programsBuilt", number(static_cast<double>(counters.programs_built))},
                  {"validations", number(static_cast<double>(counters.validations))},
                  {"allocations", number(static_cast<double>(counters.allocations))}})};
}

Values apply(Arguments arguments) {
  HeldPipeline& held = HeldPipeline::with_handle(arguments[0]);
  const Values inputs = inputs_for(held, arguments[1], arguments.subspan(2));
  const Dimensions dimensions = dimensions_for(held);
  std::vector<Source> sources;
  std::vector<Layout> layouts;
  for (const Value& input : inputs) {
    const ImageView pixels = dimensions.view_of(input.real("an image").readable());
    sources.emplace_back(pixels);
    layouts.push_back({pixels.size(), pixels.format()});
  }
  Values results;
  std::vector<Target> targets;
  for (const Layout& layout : held.steps().output_layouts(layouts)) {
    const auto [array, pixels] = new_picture(layout, inputs.front().rank() == 4);
    results.push_back(array);
    targets.emplace_back(pixels);
  }
  held.for_arrays().run(sources, targets);
  return results;
}

Values prepare(Arguments arguments) {
  HeldPipeline& held = HeldPipeline::with_handle(arguments[0]);
  if (arguments[1].count() == 1 && arguments.size() > 2) {
    return with_textures(held, arguments.subspan(1), [](Pipeline& pipeline, auto sources, auto targets) {
      pipeline.prepare(sources, targets);
    });
  }
  if (arguments.size() > 3) fail<InvalidArgument>("it takes a size and a class, or a window and a texture");
  const Layout layout =
      dimensions_for(held).layout_of(arguments[1].whole_numbers("the size"),
                                     arguments.size() > 2 ? type_read_for(arguments[2]) : PixelType::f64);
  held.for_arrays().prepare(layout.size, layout.format);
  return {};
}

Values transform(Arguments arguments) {
  return with_textures(
      HeldPipeline::with_handle(arguments[0]), arguments.subspan(1),
      [](Pipeline& pipeline, auto sources, auto targets) { pipeline.run(sources, targets); });
}

}  // namespace glconv::octave
