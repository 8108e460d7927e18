#include "cli/command.hpp"
#include "cli/json.hpp"
#include "cli/output.hpp"
#include "cli/page_option.hpp"
#include "cli/run_options.hpp"
#include "glconv/kernel_files.hpp"
#include "glconv/kernels.hpp"

namespace glconv::cli {
namespace {

Json::Array rows_of(const Kernel& kernel) {
  Json::Array rows;
  for (int y = 0; y < kernel.height(); ++y) {
    Json::Array row;
    row.reserve(kernel.width());
    for (int x = 0; x < kernel.width(); ++x) row.emplace_back(kernel.at(x, y));
    rows.emplace_back(std::move(row));
  }
  return rows;
}

Json report(const Kernel& kernel) {
  Json::Array planes;
  for (int z = 0; z < kernel.depth() && kernel.depth() > 1; ++z)
    planes.emplace_back(rows_of(kernel.plane(z)));
  return {{"width", kernel.width()}, {"height", kernel.height()},
          {"depth", kernel.depth()}, {"sum", kernel.sum()},
          {"rank", kernel.rank()},   {"weights", planes.empty() ? rows_of(kernel) : planes}};
}

void print_generators() {
  for (const kernels::Generator& generator : kernels::generators()) {
    print(fmt::format("{:<15} {}\n", generator.name, generator.summary));
    for (const kernels::Parameter& parameter : generator.parameters) {
      const auto& value = parameter.default_value;
      print(fmt::format("  {:<14}{}{}\n", parameter.name, parameter.summary,
                        value ? fmt::format(" (default: {})", *value) : ""));
    }
  }
}

class PrintKernel : public Command {
 public:
  void define(const Arguments& arguments) override {
    arguments.option({"KERNEL", "", "A generator, a literal or a file"}, argument_);
    arguments.flag("--normalize", "Divide the kernel by its sum", normalize_);
    arguments.flag("--list", "List the generators and their parameters", list_);
    define_pixel_size(arguments, pixel_size_, "none");
    define_json(arguments, json_);
  }

  int run() override {
    if (list_) {
      if (json_ || !argument_.empty()) refuse("--list takes neither a kernel nor --json");
      print_generators();
      return exit_done;
    }
    if (argument_.empty()) refuse("name a kernel, as in gaussian:sigma=2; 'glconv kernel --list' shows more");
    Kernel kernel = load_kernel(argument_, pixel_size_);
    if (normalize_) kernel = kernel.normalized();
    if (json_) {
      report(kernel).print();
    } else {
      print(format_kernel(kernel));
    }
    return exit_done;
  }

 private:
  std::string argument_;
  PixelSize pixel_size_;
  bool normalize_ = false;
  bool list_ = false;
  bool json_ = false;
};

const Registered<CommandInfo> registered({
    .place = 40,
    .name = "kernel",
    .summary = "Print a kernel's weights, one row a line",
    .details =
        R"(A generator is NAME or NAME:PARAMETER=VALUE,...; --list shows them all. A literal has its rows between
semicolons. A file is text, .npy or an image. With --json, the sum and the rank are given too.

Examples:
  glconv kernel gaussian:size=9,sigma=2
  glconv kernel '[1 2 1; 2 4 2; 1 2 1]' --normalize
  glconv kernel weights.csv --json)",
    .create = create<PrintKernel>,
});

}  // namespace
}  // namespace glconv::cli
