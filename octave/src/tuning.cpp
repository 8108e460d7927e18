// glconv.devices and glconv.tune.
#include <cmath>

#include "api/default_device.hpp"
#include "functions.hpp"
#include "pictures.hpp"

namespace glconv::octave {
namespace {

Fields variant_fields(const VariantReport& variant) {
  return {{"name", text(variant.name)},
          {"status", text(to_string(variant.status))},
          {"ms", number(variant.ms.value_or(NAN))},
          {"speedup", number(variant.speedup.value_or(NAN))},
          {"maxError", number(variant.max_error.value_or(NAN))},
          {"reason", text(variant.reason)}};
}

}  // namespace

Values devices(Arguments /*arguments*/) {
  std::vector<Fields> all;
  for (const DeviceInfo& info : list_devices()) all.push_back(fields_of(info));
  return {structs(all.front(), all)};
}

Values tune(Arguments arguments) {
  Device device = default_device();
  PlanOptions plan{.effort = Effort::measure};
  ConvOptions options{.border = Border::zero(), .color = ColorMode::each};
  for (const auto& [name, value] : pairs_in(arguments.subspan(2))) {
    const std::string_view option =
        name.choice("an option", {"Device", "Effort", "Variants", "Seconds", "Border"});
    if (option == "Device") device = device_named(value);
    if (option == "Effort") plan.effort = parse_effort(value.text(option));
    if (option == "Variants") plan.variants = value.text(option);
    if (option == "Seconds") plan.seconds = value.number(option);
    if (option == "Border") options.border = parse_border(value.text(option));
  }
  // Image and kernel are taken as they lie, with columns for rows, since conv2 takes them so.
  const auto size_as_it_lies = [](const Value& array, std::string_view what) {
    if (array.real(what).rank() > 3 || array.count() == 0 || array.count() > INT32_MAX)
      fail<InvalidArgument>("{} has to be a matrix, or a stack of them", what);
    const Lengths lengths = array.lengths(3);
    return Size{static_cast<int>(lengths[0]), static_cast<int>(lengths[1]), static_cast<int>(lengths[2])};
  };
  const Size size = size_as_it_lies(arguments[0], "the image");
  const Value image = arguments[0].readable();
  const Kernel kernel(size_as_it_lies(arguments[1], "the kernel"), arguments[1].numbers("the kernel"));
  const TuneReport report =
      glconv::tune(device, ImageView(mxGetData(image.array()), size, {image.type()}), kernel, options, plan);
  std::vector<Fields> variants;
  for (const VariantReport& variant : report.variants) variants.push_back(variant_fields(variant));
  return {record({{"device", record(fields_of(report.device))},
                  {"variants", structs(variant_fields({}), variants)},
                  {"best", text(report.best)},
                  {"bestCpu", text(report.best_cpu)},
                  {"cpuMs", number(report.cpu_ms.value_or(NAN))},
                  {"transferMs", number(report.transfer_ms.value_or(NAN))}})};
}

}  // namespace glconv::octave
