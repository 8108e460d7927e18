#include "cli/command.hpp"
#include "cli/json.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"

namespace glconv::cli {
namespace {

std::string describe_limits(const DeviceLimits& limits) {
  std::string text = fmt::format("textures {}", limits.texture_size);
  if (limits.compute_shaders) {
    text += fmt::format(", buffers {} MiB, shared memory {} KiB", limits.buffer_bytes >> 20,
                        limits.shared_memory_bytes >> 10);
  } else {
    text += ", no compute shaders";
  }
  return limits.float64 ? text + ", float64" : text;
}

Table::Row to_row(const DeviceInfo& device) {
  return {std::to_string(device.index),
          std::string(to_string(device.kind)),
          device.platform,
          device.renderer,
          format_gl_version(device.gl_version),
          device.kind == DeviceKind::cpu ? "" : describe_limits(device.limits)};
}

class Devices : public Command {
 public:
  void define(const Arguments& arguments) override {
    arguments.option({"--device", "DEVICE", "Show only the device that this selects"}, selector_);
    define_json(arguments, json_);
  }

  int run() override {
    const auto [devices, refusals] =
        selector_.empty() ? survey_devices() : DeviceSurvey{{Device(selector_).info()}, {}};
    for (const std::string& refusal : refusals) say(refusal);
    if (selector_.empty() && devices.size() == 1)
      say("found no working OpenGL driver, so only the CPU can be used");
    if (json_) {
      Json::Array reports;
      for (const DeviceInfo& device : devices) reports.push_back(to_json(device));
      Json{{"devices", reports}}.print();
    } else {
      std::vector<Table::Row> rows(devices.size());
      std::ranges::transform(devices, rows.begin(), to_row);
      Table({{"index", true}, {"kind"}, {"platform"}, {"renderer"}, {"GL"}, {"limits"}}).print_all(rows);
    }
    return exit_done;
  }

 private:
  std::string selector_;
  bool json_ = false;
};

const Registered<CommandInfo> registered({
    .place = 800,
    .name = "devices",
    .summary = "List the devices that work can run on",
    .details =
        R"(The kind 'software' is an OpenGL driver that renders on the CPU. The kind 'cpu' uses no OpenGL.

Examples:
  glconv devices
  glconv devices --device auto --json)",
    .create = create<Devices>,
});

}  // namespace
}  // namespace glconv::cli
