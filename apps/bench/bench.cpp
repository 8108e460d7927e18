#include "bench/measure.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"
#include "glconv/io.hpp"

namespace glconv::bench {
namespace {

using namespace cli;

Json describe_case(const Case& item) { return Json{{"name", item.name}}.append(item.problem); }

Json report(const Case& item, const Result& result) {
  return describe_case(item).append({{"status", to_string(result.status)},
                                     {"reason", result.reason},
                                     {"variant", text_or_null(result.on_device.variant)},
                                     {"device_ms", result.on_device.ms},
                                     {"host_variant", text_or_null(result.host_to_host.variant)},
                                     {"host_ms", result.host_to_host.ms},
                                     {"copy_ms", result.copy_ms},
                                     {"floor_ms", result.floor_ms},
                                     {"times_floor", result.times_floor()}});
}

std::string variant_cell(const Result& result) {
  if (result.status != VariantStatus::passed)
    return fmt::format("{}: {}", to_string(result.status), result.reason);
  const std::string& on_device = result.on_device.variant;
  const std::string& host = result.host_to_host.variant;
  return host == on_device ? host : fmt::format("{} (host to host: {})", on_device, host);
}

Table::Row to_row(const Case& item, const Result& result) {
  const auto ratio = result.times_floor();
  return {item.name,
          format_time(result.on_device.ms),
          format_time(result.host_to_host.ms),
          format_time(result.floor_ms),
          ratio ? fmt::format("{:.2f}", *ratio) : "-",
          variant_cell(result)};
}

Table make_table(const std::vector<Case>& cases) {
  std::size_t longest = 0;
  for (const Case& item : cases) longest = std::max(longest, item.name.size());
  return Table({{"case", false, longest},
                {"on device", true},
                {"host to host", true},
                {"floor", true, 8},
                {"x floor", true},
                {"variant"}});
}

class RunBench : public Command {
 public:
  void define(const Arguments& arguments) override {
    arguments.list("NAMES", "Cases, by name or glob (default: a quick selection)", patterns_);
    arguments.flag("--list", "Name the matching cases, or all, and run nothing", list_);
    arguments.option({"--time", "S", "Seconds for each timing (default: 0.2)"}, seconds_, to_positive_real);
    arguments.option({"--save-input", "FILE", "Write the first case's input, and run nothing"}, input_file_);
    define_json(arguments, json_);
    run_.define(arguments);
  }

  int run() override {
    if (list_ && patterns_.empty()) patterns_ = {"*"};
    const std::vector<Case> cases = select_cases(patterns_);
    if (!input_file_.empty()) return save_input(cases.front());
    return list_ ? list(cases) : measure(cases);
  }

 private:
  int save_input(const Case& item) const {
    if (!item.input) refuse("{} has no image of its own to save", item.name);
    write_image(input_file_, item.input());
    return exit_done;
  }

  int list(const std::vector<Case>& cases) const {
    Json::Array reports;
    for (const Case& item : cases) {
      reports.push_back(describe_case(item).append({{"default", item.by_default}}));
      if (!json_) print(item.name + '\n');
    }
    if (json_) Json{{"cases", reports}}.print();
    return exit_done;
  }

  int measure(const std::vector<Case>& cases) {
    const Device device = run_.open_device();
    const DeviceInfo& info = device.info();
    const PlanOptions plan = run_.plan();
    Table table = make_table(cases);
    if (!json_) {
      print(fmt::format("Kind:     {}\nPlatform: {}\nDevice:   {}\nEffort:   {}\n\n", to_string(info.kind),
                        info.platform, to_string(info), to_string(plan.effort)));
      table.print_all({});
    }

    Bench bench(device, plan, seconds_);
    Json::Array reports;
    int failures = 0;
    for (const Case& item : cases) {
      show_progress(item.name);
      const Result result = bench.measure(item);
      reports.push_back(report(item, result));
      if (!json_) table.print_row(to_row(item, result));
      if (result.status != VariantStatus::passed) ++failures;
    }
    if (json_)
      Json{{"device", to_json(info)}, {"effort", to_string(plan.effort)}, {"cases", reports}}.print();
    if (failures > 0) throw Error(fmt::format("{} of {} cases did not pass", failures, cases.size()));
    return exit_done;
  }

  RunOptions run_;
  Arguments::Values patterns_;
  std::string input_file_;
  double seconds_ = 0.2;
  bool list_ = false;
  bool json_ = false;
};

const Registered<CommandInfo> registered({
    .place = 900,
    .name = "bench",
    .summary = "Validate and time named cases on the chosen device",
    .details =
        R"(The floor is the longer of two times measured on the device: a copy of as many bytes, and as many
multiply-adds as the plain method needs. A method that needs fewer, such as the FFT, can go below it.

Examples:
  glconv bench
  glconv bench --list
  glconv bench 'conv/dense*/4096x4096/f32' --device gpu --effort measure
  glconv bench 'conv/gauss*/512x512/*' --device gl --variant 'fragment/*' --json)",
    .create = create<RunBench>,
});

}  // namespace
}  // namespace glconv::bench
