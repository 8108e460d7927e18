#include <set>

#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/json.hpp"
#include "cli/output.hpp"
#include "cli/page_option.hpp"
#include "cli/run_options.hpp"
#include "cli/steps.hpp"

namespace glconv::cli {
namespace {

/// With the digits of its own type.
std::string digits_of(const Image& value, int channel) {
  const double number = value.at(0, 0, channel);
  return value.type() == PixelType::f32 ? fmt::format("{}", static_cast<float>(number))
                                        : fmt::format("{}", number);
}

std::string line_for(const Measurement& measurement) {
  std::vector<std::string> numbers;
  for (const Image& value : measurement.values) {
    for (int channel = 0; channel < value.channels(); ++channel) numbers.push_back(digits_of(value, channel));
  }
  return fmt::format("{}\n", fmt::join(numbers, " "));
}

Json report_on(const Measurement& measurement, const std::vector<std::string>& names) {
  Json::Array outputs;
  for (const Image& value : measurement.values) {
    Json::Array channels;
    for (int channel = 0; channel < value.channels(); ++channel)
      channels.emplace_back(value.at(0, 0, channel));
    outputs.push_back({{"name", names[outputs.size()]}, {"values", channels}});
  }
  return {{"page", measurement.page}, {"outputs", outputs}};
}

class Measure : public Command {
 public:
  void define(const Arguments& arguments) override {
    arguments.list("FILES", "The images; - is a pipe", files_);
    define_page(arguments, read_);
    define_axes(arguments, read_);
    define_raw(arguments, read_);
    define_pixel_size(arguments, pixel_size_);
    define_verify(arguments, verify_);
    define_json(arguments, json_);
    steps_.define(arguments);
    run_.define(arguments);
  }

  int run() override {
    if (files_.empty()) refuse("name an input file");
    if (steps_.empty()) refuse("name a statistic, as in -e 'mean(in)'");
    Pipeline pipeline(run_.open_device(), run_.plan());
    steps_.append_to(pipeline.pixel_size(pixel_size_));
    steps_.inputs().check(pipeline);
    FileFilter filter(pipeline.verify(verify_), {read_});
    Json::Array reports;
    for (const std::string& file : files_) {
      Json::Array pictures;
      std::set<std::string> said;
      const auto take = [&](const Measurement& measurement) {
        for (const StepReport& step : measurement.steps) run_.announce_fallback(step);
        for (const std::string& note : measurement.notes) {
          if (said.insert(note).second) say(fmt::format("{}: {}", file, note));
        }
        if (json_) pictures.push_back(report_on(measurement, pipeline.outputs()));
        if (!json_) print((files_.size() > 1 ? file + ": " : "") + line_for(measurement));
      };
      filter.measure(file, steps_.inputs().beside(file, pipeline, read_), take);
      reports.push_back({{"input", file}, {"pictures", pictures}});
    }
    if (json_) Json{{"files", reports}}.print();
    return exit_done;
  }

 private:
  Arguments::Values files_;
  ReadOptions read_;
  PixelSize pixel_size_;
  Steps steps_;
  RunOptions run_;
  bool verify_ = false;
  bool json_ = false;
};

const Registered<CommandInfo> registered({
    .place = 15,
    .name = "measure",
    .summary = "Print statistics of images, such as a formula's mean",
    .details = R"(Each picture of a file gets one line, with the values of each output in turn.

Examples:
  glconv measure in.png -e 'mean(in)'
  glconv measure stack.tif -e 'min(in), max(in)'
  glconv measure a.png --pipeline ssim.txt --input other=b.png -e 'mean(in)')",
    .create = create<Measure>,
});

}  // namespace
}  // namespace glconv::cli
