#include "viewer/model/filter_job.hpp"

#include "cli/output.hpp"
#include "glconv/file_filter.hpp"

namespace glconv::viewer {
namespace {

/// So that it is not taken for an option.
std::string as_argument(const std::filesystem::path& path) {
  return path.string().starts_with('-') ? "." / path : path;
}

}  // namespace

PixelType full_precision(PixelType input) {
  return input == PixelType::f64 || input == PixelType::i32 ? PixelType::f64 : PixelType::f32;
}

std::optional<PixelType> FilterJob::output_type() const {
  const PixelType stored = storable_type(output, full_precision(type));
  return is_integer(stored) ? std::nullopt : std::optional(stored);
}

std::string FilterJob::command_line() const {
  Words words = {"glconv", "filter", as_argument(input), as_argument(output)};
  std::ranges::copy(design.words(), std::back_inserter(words));
  if (page) words.insert(words.end(), {"--page", std::to_string(*page)});
  if (device != "auto") words.insert(words.end(), {"--device", device});
  if (const auto stored = output_type())
    words.insert(words.end(), {"--out-type", std::string(to_string(*stored))});
  return shell_line(words);
}

std::string FilterJob::run() const {
  std::error_code missing;
  if (std::filesystem::equivalent(input, output, missing)) {
    cli::refuse("{} is the original; save under another name", output.string());
  }
  Pipeline pipeline(Device(device), {.variants = design.variant});
  design.steps.append_to(pipeline);
  const FileFilter::FurtherInputs further = design.steps.inputs().beside(input, pipeline);
  FileFilter filter(std::move(pipeline), {.read = {.page = page}, .write = {.type = output_type()}});
  const FileReport report = filter(as_argument(input), further, as_argument(output));
  std::string message =
      fmt::format("Saved {}: {} {}", output.string(), to_string(report.size), to_string(report.format));
  for (const std::string& note : report.notes) message += "\n" + note;
  return message;
}

std::filesystem::path unused_output_name(const std::filesystem::path& input) {
  const std::string stem = input.stem();
  for (int number = 1;; ++number) {
    std::string name = fmt::format("{}-filtered{}.tif", stem, number > 1 ? fmt::format("-{}", number) : "");
    std::error_code unreadable;
    if (!std::filesystem::exists(name, unreadable)) return name;
  }
}

}  // namespace glconv::viewer
