#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "glconv/step.hpp"

namespace glconv::cli {

/// A formula as a step, and the files that went into it.
struct Formula {
  using LiveKernels = std::map<std::string, LiveKernel>;

  /// The files that it names are relative to the current folder. It may name `live` as it would such files.
  static Formula from_text(const std::string& text, const LiveKernels& live = {});
  /// The files that it names are relative to this one.
  static Formula from_file(const std::filesystem::path& file);

  std::string text;
  Step step;
  std::vector<std::filesystem::path> files;
};

std::string read_formula_text(const std::filesystem::path& file);

}  // namespace glconv::cli
