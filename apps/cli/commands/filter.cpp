#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "cli/command.hpp"
#include "cli/file_jobs.hpp"
#include "cli/json.hpp"
#include "cli/output.hpp"
#include "cli/page_option.hpp"
#include "cli/progress.hpp"
#include "cli/run_options.hpp"
#include "cli/steps.hpp"
#include "glconv/file_filter.hpp"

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

class Filter : public Command {
 public:
  void define(const Arguments& arguments) override {
    files_.define(arguments);
    define_page(arguments, read_);
    define_raw(arguments, read_);
    destination_.define(arguments);
    define_verify(arguments, verify_);
    define_json(arguments, json_);
    steps_.define(arguments);
    run_.define(arguments);
  }

  int run() override {
    std::vector<FileJob> jobs = files_.list(destination_);
    for (const FileJob& job : jobs) check_report_has_room(json_, job.output);
    Pipeline pipeline(run_.open_device(), run_.plan());
    const Steps::Findings findings = steps_.append_to(pipeline);
    steps_.inputs().check(pipeline);
    std::map<std::string, FileFilter> filters = filters_for(pipeline.verify(verify_), jobs);
    check_further_inputs(jobs, findings.files);
    files_.create_folder();

    Json::Array reports(jobs.size());
    ProgressBar bar(jobs.size());
    int failures = 0;
    const auto run_job = [&](std::size_t i) {
      const FileJob& job = jobs[i];
      try {
        FileFilter& filter = filters.at(job.output_name);
        const FileReport report =
            filter(job.input, job.further, job.output, [&](double done, std::int64_t pages) {
              const std::lock_guard lock(mutex_);
              bar.show_pages(done, pages);
            });
        const std::lock_guard lock(mutex_);
        reports[i] = report_success(job, report);
        bar.count_file();
      } catch (const std::exception& error) {
        if (!files_.is_batch()) throw;
        const std::lock_guard lock(mutex_);
        reports[i] = report_failure(job, error.what());
        ++failures;
        bar.count_file();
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

 private:
  /// One for each output that is written. Also gives each job the further inputs that its output needs.
  std::map<std::string, FileFilter> filters_for(const Pipeline& pipeline, std::vector<FileJob>& jobs) const {
    const std::vector<std::string> names = pipeline.outputs();
    std::map<std::string, Pipeline> kept;
    for (FileJob& job : jobs) {
      if (job.output_name.empty() && names.size() > 1) {
        refuse(
            "the formula has the outputs {}; in place of OUT, name a file for each, as in --output {}=FILE",
            fmt::join(names, ", "), names.front());
      }
      const auto [place, is_new] = kept.try_emplace(job.output_name, pipeline);
      if (is_new && !job.output_name.empty()) place->second.keep_output(job.output_name);
      job.further = steps_.inputs().beside(job.input, place->second, read_);
    }
    std::map<std::string, FileFilter> filters;
    for (auto& [name, steps] : kept) {
      WriteOptions write = destination_.options();
      write.result_of = results_of(jobs, name);
      filters.try_emplace(name, std::move(steps), FileFilter::Options{read_, std::move(write)});
    }
    return filters;
  }

  Json report_success(const FileJob& job, const FileReport& report) {
    const std::string name = output_name(job.output);
    for (const StepReport& step : report.run.steps) run_.announce_fallback(step);
    say(fmt::format(
        "{}: {}{} {}{}{}", name, report.pages > 1 ? fmt::format("{} images of ", report.pages) : "",
        to_string(report.size), to_string(report.format),
        report.run.steps.empty() ? "" : ", by " + describe(report.run), verify_ ? verdict(report.run) : ""));
    for (const std::string& note : report.notes) say(fmt::format("{}: {}", name, note));
    return paths_of(job)
        .append(to_json(report.size, report.format))
        .append({{"pages", report.pages}, {"notes", Json::Array(report.notes.begin(), report.notes.end())}})
        .append(to_json(report.run));
  }

  static Json report_failure(const FileJob& job, const std::string& cause) {
    const std::string name = job.input.string();
    say(cause.find(name) == std::string::npos ? name + ": " + cause : cause);
    return paths_of(job).append({{"error", cause}});
  }

  FileJobs files_;
  ReadOptions read_;
  Destination destination_;
  Steps steps_;
  RunOptions run_;
  bool verify_ = false;
  bool json_ = false;
  /// Files end on many threads, and one reports at a time.
  std::mutex mutex_;
};

const Registered<CommandInfo> registered({
    .place = 10,
    .name = "filter",
    .summary = "Filter a file, or many",
    .details = R"(Examples:
  glconv filter in.png out.png -k gaussian:sigma=3
  glconv filter in.png edges.npy -k gaussian:sigma=1 -k sobel
  glconv filter in.png edges.png -k sobel --scale 0.5 --offset 128
  glconv filter in.npy out.npy --separable '[1 2 1]' '[1 0 -1]' --border zero --shape full
  glconv filter in.png detail.npy -e 'in - gaussian(in, sigma=3)'
  glconv filter in.png map.npy --pipeline ssim.txt --input other=copy.jpg
  glconv filter photos/*.png --out-dir blurred -k box:size=5
  glconv filter stack.ome.tif smooth.ome.tif -k gaussian:sigma=1
  ffmpeg -i in.mp4 -f yuv4mpegpipe - | glconv filter - - -k unsharp | ffmpeg -i - out.mp4
  cat in.png | glconv filter - - -k weights.txt --format png > out.png)",
    .create = create<Filter>,
});

}  // namespace
}  // namespace glconv::cli
