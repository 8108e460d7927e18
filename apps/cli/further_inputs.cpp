#include "cli/further_inputs.hpp"

#include <algorithm>

#include "cli/output.hpp"

namespace glconv::cli {

namespace fs = std::filesystem;

void FurtherInputs::define(const Arguments& arguments) {
  arguments.repeated({"--input", "NAME=FILE",
                      "The file for NAME = input() in a formula. For many inputs: a folder with\n"
                      "files of the same names, or a pattern in which {} is each input's stem"},
                     [this](const Arguments::Values& values) {
                       const auto [name, place] = to_assignment(values[0], "--input takes NAME=FILE");
                       if (!places_.emplace(name, place).second) refuse("--input gives '{}' twice", name);
                     });
}

Arguments::Values FurtherInputs::words() const {
  Arguments::Values words;
  for (const auto& [name, place] : places_)
    words.insert(words.end(), {"--input", fmt::format("{}={}", name, place)});
  return words;
}

void FurtherInputs::check(const Pipeline& pipeline) const {
  std::vector<std::string> names = pipeline.inputs();
  names.erase(names.begin());
  for (const auto& [name, place] : places_) {
    if (std::ranges::count(names, name) == 0)
      refuse("--input {0}: no step has such a further input; a formula declares it as {0} = input()", name);
  }
  for (const std::string& name : names) {
    if (!places_.contains(name)) refuse("the input '{0}' needs a file; add --input {0}=FILE", name);
  }
}

FileFilter::FurtherInputs FurtherInputs::beside(const fs::path& first, const Pipeline& pipeline,
                                                const ReadOptions& read) const {
  FileFilter::FurtherInputs files;
  for (const std::string& name : pipeline.inputs()) {
    if (!places_.contains(name)) continue;
    fs::path file = filled_in(places_.at(name), first);
    std::error_code missing;
    if (fs::is_directory(file, missing)) file /= first.filename();
    if (file != "-" && !fs::exists(file, missing)) {
      throw Error(fmt::format("there is no file {} to be the input '{}' for {}", file.string(), name,
                              first.string()));
    }
    const fs::path extension = file.extension();
    const bool is_raw = extension == ".raw" || extension == ".yuv" || extension == ".rgb";
    files[name] = {file, {.raw = is_raw ? read.raw : "", .axes = extension == ".npy" ? read.axes : ""}};
  }
  return files;
}

fs::path filled_in(std::string pattern, const fs::path& input) {
  const std::string stem = input.stem();
  for (std::size_t at = pattern.find("{}"); at != pattern.npos; at = pattern.find("{}", at + stem.size())) {
    if (input == "-") refuse("a pipe has no name to put into {}", pattern);
    pattern.replace(at, 2, stem);
  }
  return pattern;
}

}  // namespace glconv::cli
