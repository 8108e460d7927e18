#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/destination.hpp"
#include "glconv/file_filter.hpp"

namespace glconv::cli {

struct FileJob {
  std::filesystem::path input;
  std::filesystem::path output;
  /// Which of the pipeline's outputs it is, if --output says.
  std::string output_name = {};
  FileFilter::FurtherInputs further = {};
};

/// Which file goes where: IN OUT, or IN... with --out-dir, --in-place or --output.
class FileJobs {
 public:
  void define(const Arguments& arguments);

  bool is_batch() const { return !folder_.empty() || in_place_ || (!outputs_.empty() && files_.size() > 1); }
  /// Refuses, before anything is written, a batch in which one file would overwrite another.
  std::vector<FileJob> list(const Destination& destination) const;
  void create_folder() const;

 private:
  std::filesystem::path output_for(const std::filesystem::path& input, const Destination& destination) const;
  std::vector<FileJob> named_outputs() const;
  void check_overwrites(const std::vector<FileJob>& jobs) const;

  Arguments::Values files_;
  /// From --output: names, and the patterns of their files.
  std::vector<std::pair<std::string, std::string>> outputs_;
  std::string folder_;
  bool in_place_ = false;
};

/// Refuses a result that would replace a further input or one of `others`, and a pipe that has to be read
/// twice.
void check_further_inputs(const std::vector<FileJob>& jobs, const std::vector<std::filesystem::path>& others);

/// For WriteOptions::result_of.
decltype(WriteOptions::result_of) results_of(const std::vector<FileJob>& jobs,
                                             const std::string& output_name);

/// Runs task(0) to task(count - 1), several at once, so that one file is decoded or encoded while another is
/// filtered. Only a lone task may throw.
void run_side_by_side(std::size_t count, const std::function<void(std::size_t)>& task);

}  // namespace glconv::cli
