#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/further_inputs.hpp"

namespace glconv::viewer {

using Words = std::vector<std::string>;

/// The filter being designed. Every control edits its formula.
struct Design {
  /// Its files are named from the current folder.
  std::string formula;
  cli::FurtherInputs inputs = {};
  bool linear_light = false;
  /// Empty for the tuner's choice.
  std::string variant = {};

  bool operator==(const Design&) const = default;
};

/// The designs that undo and redo go through.
class History {
 public:
  explicit History(Design first) : designs_{std::move(first)} {}

  /// Unless it is the present one, it takes the place of all that could be redone.
  void record(const Design& design);
  bool can_move(int direction) const { return present_ + direction < designs_.size(); }
  /// By -1 to undo and by 1 to redo, if it can.
  const Design& move(int direction);

 private:
  std::vector<Design> designs_;
  std::size_t present_ = 0;
};

enum class FileKind : std::uint8_t { image, formula, kernel, shader };
FileKind kind_of_file(const std::filesystem::path& file);
/// With its dot, in lower case.
std::string extension_of(const std::filesystem::path& file);

/// With plain line ends, and its files named from the current folder.
std::string read_formula(const std::filesystem::path& file);
/// A file that `filter --pipeline` runs from any folder. `white` is for linear light.
void write_formula(const std::filesystem::path& file, const Design& design, std::optional<double> white);

}  // namespace glconv::viewer
