#include "cli/file_command.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/output.hpp"
#include "cli/page_option.hpp"
#include "cli/progress.hpp"

namespace glconv::cli {
namespace {

const char* verdict(const RunReport& run) {
  if (run.steps.empty()) return "";
  if (std::ranges::all_of(run.steps, &StepReport::validated)) return "; matches the reference";
  return std::ranges::any_of(run.steps, &StepReport::validated)
             ? "; a --shader has no reference, but the other steps match theirs"
             : "; not verified, since a --shader has no reference";
}

Json paths_of(const FileJob& job) { return {{"input", job.input.string()}, {"output", job.output.string()}}; }

Json report_failure(const FileJob& job, const std::string& cause) {
  const std::string name = job.input.string();
  say(cause.find(name) == std::string::npos ? name + ": " + cause : cause);
  return paths_of(job).append({{"error", cause}});
}

}  // namespace

void FileCommand::define(const Arguments& arguments) {
  files_.define(arguments);
  define_page(arguments, read_);
  define_axes(arguments, read_);
  define_raw(arguments, read_);
  define_pixel_size(arguments, pixel_size_);
  destination_.define(arguments);
  define_verify(arguments, verify_);
  define_json(arguments, json_);
  define_steps(arguments);
  run_.define(arguments);
}

int FileCommand::run() {
  std::vector<FileJob> jobs = files_.list(destination_);
  for (const FileJob& job : jobs) check_report_has_room(json_, job.output);
  Pipeline pipeline(run_.open_device(), run_.plan());
  const Work work = add_steps(pipeline.pixel_size(pixel_size_));
  std::map<std::string, FileFilter> filters = filters_for(pipeline.verify(verify_), work, jobs);
  check_further_inputs(jobs, work.files);
  files_.create_folder();

  Json::Array reports(jobs.size());
  ProgressBar bar(jobs.size(), work.is_long);
  int failures = 0;
  const auto run_job = [&](std::size_t i) {
    const FileJob& job = jobs[i];
    try {
      FileFilter& filter = filters.at(job.output_name);
      FileReport report = filter(job.input, job.further, job.output, [&](double done, std::int64_t pages) {
        const std::lock_guard lock(mutex_);
        bar.show_pages(i, done, pages);
      });
      comment_on(report);
      const std::lock_guard lock(mutex_);
      reports[i] = report_success(job, report);
      bar.count_file(i);
    } catch (const std::exception& error) {
      if (!files_.is_batch()) throw;
      const std::lock_guard lock(mutex_);
      reports[i] = report_failure(job, message_for(error));
      ++failures;
      bar.count_file(i);
    }
  };
  if (files_.is_batch()) {
    run_side_by_side(jobs.size(), run_job);
  } else {
    for (std::size_t i = 0; i < jobs.size(); ++i) run_job(i);
  }
  if (failures > 0 && jobs.size() > 1) say(fmt::format("{} of {} files failed", failures, jobs.size()));
  if (json_) Json{{"files", reports}, {"failed", failures}}.print();
  return failures == 0 ? exit_done : exit_failed;
}

/// One for each output that is written. Also gives each job the further inputs that its output needs.
std::map<std::string, FileFilter> FileCommand::filters_for(const Pipeline& pipeline, const Work& work,
                                                           std::vector<FileJob>& jobs) const {
  const std::vector<std::string> names = pipeline.outputs();
  std::map<std::string, Pipeline> kept;
  for (FileJob& job : jobs) {
    if (job.output_name.empty() && names.size() > 1) {
      refuse("the formula has the outputs {}; in place of OUT, name a file for each, as in --output {}=FILE",
             fmt::join(names, ", "), names.front());
    }
    const auto [place, is_new] = kept.try_emplace(job.output_name, pipeline);
    if (is_new && !job.output_name.empty()) place->second.keep_output(job.output_name);
    job.further = work.inputs.beside(job.input, place->second, read_);
  }
  std::map<std::string, FileFilter> filters;
  for (auto& [name, steps] : kept) {
    FileFilter::Options options = work.options;
    options.read = read_;
    options.write = destination_.options();
    options.write.result_of = results_of(jobs, name);
    filters.try_emplace(name, std::move(steps), std::move(options));
  }
  return filters;
}

Json FileCommand::report_success(const FileJob& job, const FileReport& report) {
  const std::string name = output_name(job.output);
  for (const StepReport& step : report.run.steps) run_.announce_fallback(step);
  say(fmt::format("{}: {}{} {}{}{}", name, report.pages > 1 ? fmt::format("{} images of ", report.pages) : "",
                  to_string(report.size), to_string(report.format),
                  report.run.steps.empty() ? "" : ", by " + describe(report.run),
                  verify_ ? verdict(report.run) : ""));
  for (const std::string& note : report.notes) say(fmt::format("{}: {}", name, note));
  return paths_of(job)
      .append(to_json(report.size, report.format))
      .append({{"pages", report.pages},
               {"missing", report.missing},
               {"notes", Json::Array(report.notes.begin(), report.notes.end())}})
      .append(to_json(report.run));
}

}  // namespace glconv::cli
