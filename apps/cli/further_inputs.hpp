#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "cli/arguments.hpp"
#include "glconv/file_filter.hpp"

namespace glconv::cli {

/// The files that --input gives to the inputs of formulas.
class FurtherInputs {
 public:
  void define(const Arguments& arguments);

  Arguments::Values words() const;
  /// Refuses an input that has no file, and a file for no input.
  void check(const Pipeline& pipeline) const;
  /// Those of the pipeline's inputs that go with this first one. Throws if one is not there.
  FileFilter::FurtherInputs beside(const std::filesystem::path& first, const Pipeline& pipeline,
                                   const ReadOptions& read = {}) const;
  /// By the input's name. The window edits them.
  std::map<std::string, std::string>& places() { return places_; }
  const std::map<std::string, std::string>& places() const { return places_; }

  bool operator==(const FurtherInputs&) const = default;

 private:
  std::map<std::string, std::string> places_;
};

/// With the input's name, less its extension, for each {}.
std::filesystem::path filled_in(std::string pattern, const std::filesystem::path& input);

}  // namespace glconv::cli
