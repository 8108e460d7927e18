#pragma once

#include <map>
#include <mutex>

#include "cli/command.hpp"
#include "cli/file_jobs.hpp"
#include "cli/further_inputs.hpp"
#include "cli/json.hpp"
#include "cli/run_options.hpp"

namespace glconv::cli {

/// A command that takes files through a pipeline: their options, batches, progress and reports.
class FileCommand : public Command {
 public:
  void define(const Arguments& arguments) final;
  int run() final;

 protected:
  struct Work {
    /// Those that the steps read, which no result may replace.
    std::vector<std::filesystem::path> files = {};
    FurtherInputs inputs = {};
    /// Its `read` and `write` are filled in.
    FileFilter::Options options = {};
    /// Its progress shows in logs too, and not only on a terminal.
    bool is_long = false;
  };

  virtual void define_steps(const Arguments& arguments) = 0;
  /// Takes an empty pipeline.
  virtual Work add_steps(Pipeline& pipeline) = 0;
  /// May add to a file's notes before they are shown.
  virtual void comment_on(FileReport& report) const = 0;

 private:
  std::map<std::string, FileFilter> filters_for(const Pipeline& pipeline, const Work& work,
                                                std::vector<FileJob>& jobs) const;
  Json report_success(const FileJob& job, const FileReport& report);

  FileJobs files_;
  ReadOptions read_;
  PixelSize pixel_size_;
  Destination destination_;
  RunOptions run_;
  bool verify_ = false;
  bool json_ = false;
  /// Files end on many threads, and one reports at a time.
  std::mutex mutex_;
};

}  // namespace glconv::cli
