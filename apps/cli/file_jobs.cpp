#include "cli/file_jobs.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <set>
#include <thread>

#include "cli/further_inputs.hpp"
#include "cli/output.hpp"

namespace glconv::cli {
namespace {

namespace fs = std::filesystem;

/// The same for every spelling of a path, through links too.
fs::path identity(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  return error ? path : resolved;
}

bool names_writable_format(const fs::path& path) {
  try {
    storable_type(path, PixelType::u8);
    return true;
  } catch (const InvalidArgument&) {
    return false;
  }
}

/// For a format that is only read: one that holds as much.
std::string stand_in_for(const fs::path& path) {
  const fs::path extension = path.extension();
  if (extension == ".fz") return path.stem().extension() == ".fits" ? "" : "fits";
  if (extension == ".hdr") return "exr";
  return extension == ".lsm" || extension == ".stk" || extension == ".svs" ? "tif" : "png";
}

std::string title_of(const FileJob& job) {
  return job.input.string() + (job.output_name.empty() ? "" : fmt::format(" ({})", job.output_name));
}

}  // namespace

void FileJobs::define(const Arguments& arguments) {
  arguments.list("FILES", "IN OUT, where - is a pipe; or IN... with --out-dir or --in-place", files_);
  arguments.option({"--out-dir", "DIR", "Write each result into this folder, under its input's name"},
                   folder_);
  arguments.flag("--in-place", "Let each result replace its input", in_place_);
  arguments.repeated(
      {"--output", "NAME=FILE", "Write this output of a formula, in place of OUT; {} is the input's stem"},
      [this](const Arguments::Values& values) {
        outputs_.push_back(to_assignment(values[0], "--output takes NAME=FILE"));
      });
}

std::vector<FileJob> FileJobs::list(const Destination& destination) const {
  if (files_.empty()) refuse("name an input file");
  std::vector<FileJob> jobs;
  if (!outputs_.empty()) {
    jobs = named_outputs();
    check_overwrites(jobs);
  } else if (is_batch()) {
    for (const std::string& input : files_) jobs.push_back({input, output_for(input, destination)});
    check_overwrites(jobs);
  } else if (files_.size() == 2) {
    jobs.push_back({files_[0], files_[1]});
  } else if (files_.size() == 1) {
    refuse("name an output file after '{}', or a folder with --out-dir", files_[0]);
  } else {
    refuse("{} files are named; for more than IN and OUT, use --out-dir DIR", files_.size());
  }
  for (const FileJob& job : jobs) destination.check(job.output);
  return jobs;
}

std::vector<FileJob> FileJobs::named_outputs() const {
  if (!folder_.empty() || in_place_)
    refuse("--output names each file itself, as in NAME=DIR/{{}}.png; leave out --out-dir and --in-place");
  std::vector<FileJob> jobs;
  for (const std::string& input : files_) {
    for (const auto& [name, pattern] : outputs_) {
      if (files_.size() > 1 && pattern.find("{}") == pattern.npos)
        refuse("with --output, all {} files are inputs, so {} needs {{}} for their names", files_.size(),
               pattern);
      jobs.push_back({input, filled_in(pattern, input), name});
    }
  }
  return jobs;
}

void FileJobs::create_folder() const {
  std::error_code error;
  if (!folder_.empty()) fs::create_directories(folder_, error);
  if (error) throw Error(fmt::format("cannot create the folder {}: {}", folder_, error.message()));
}

fs::path FileJobs::output_for(const fs::path& input, const Destination& destination) const {
  if (input.empty()) refuse("an input's name is empty");
  if (input == "-") refuse("a pipe has no name to save its result under; write - OUT");
  fs::path output = folder_.empty() ? input : folder_ / input.filename();
  if (!destination.format().empty()) return output.replace_extension(destination.format());
  return folder_.empty() || names_writable_format(output) ? output
                                                          : output.replace_extension(stand_in_for(output));
}

void FileJobs::check_overwrites(const std::vector<FileJob>& jobs) const {
  std::map<fs::path, const FileJob*> readers;
  std::map<fs::path, const FileJob*> writers;
  for (const FileJob& job : jobs) {
    if (job.input != "-") readers.emplace(identity(job.input), &job);
  }
  for (const FileJob& job : jobs) {
    const fs::path output = identity(job.output);
    if (const auto [earlier, is_new] = writers.emplace(output, &job); !is_new) {
      refuse("{} and {} would both be written to {}", title_of(*earlier->second), title_of(job),
             job.output.string());
    }
    const auto reader = readers.find(output);
    if (reader == readers.end()) continue;
    if (reader->second != &job || !outputs_.empty()) {
      refuse("the result of {} would replace the input {}", job.input.string(),
             reader->second->input.string());
    }
    if (!in_place_) {
      refuse("{} would be replaced by its result; choose another folder, or add --in-place",
             job.input.string());
    }
  }
}

void check_further_inputs(const std::vector<FileJob>& jobs, const std::vector<fs::path>& others) {
  std::set<fs::path> kept;
  std::set<fs::path> pipes;
  const auto read = [&](const fs::path& input) {
    std::error_code missing;
    if ((input == "-" || fs::is_fifo(input, missing)) && !pipes.insert(input).second)
      refuse("the pipe {} would have to be read twice; save it to a file", input.string());
  };
  for (const fs::path& file : others) kept.insert(identity(file));
  for (const FileJob& job : jobs) {
    read(job.input);
    for (const auto& [name, input] : job.further) {
      read(input.path);
      if (input.path != "-") kept.insert(identity(input.path));
    }
  }
  for (const FileJob& job : jobs) {
    if (!kept.empty() && kept.contains(identity(job.output)))
      refuse("the result of {} would replace {}, which the steps read", job.input.string(),
             job.output.string());
  }
}

decltype(WriteOptions::result_of) results_of(const std::vector<FileJob>& jobs,
                                             const std::string& output_name) {
  // Shared, since every file gets a copy of the options.
  auto outputs = std::make_shared<std::map<fs::path, fs::path>>();
  for (const FileJob& job : jobs) {
    if (job.output_name == output_name) outputs->emplace(identity(job.input), job.output);
  }
  return [outputs](const fs::path& input) {
    const auto found = outputs->find(identity(input));
    return found == outputs->end() ? std::nullopt : std::optional(found->second);
  };
}

void run_side_by_side(std::size_t count, const std::function<void(std::size_t)>& task) {
  // Each file takes memory, and more than these would only queue for the pipeline.
  constexpr std::size_t most_threads = 8;
  const std::size_t threads =
      std::min({count, most_threads, std::size_t{std::thread::hardware_concurrency()} + 1});
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < count; i = next++) task(i);
  };
  std::vector<std::jthread> others;
  while (others.size() + 1 < threads) others.emplace_back(work);
  work();
}

}  // namespace glconv::cli
